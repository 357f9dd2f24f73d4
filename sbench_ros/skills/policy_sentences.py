"""The templates that turn a skill into the policy's sentence."""

from string import Formatter
from typing import Annotated

from pydantic import AfterValidator

from sbench_ros.core.file_models import FileModel, Text
from sbench_ros.core.name_matching import unknown
from sbench_ros.world.layout import ObjectSpec
from sbench_ros.world.state import ObjectState, ReceptacleState

_OBJECT = ("object", "object_kind", "object_color")
_RECEPTACLE = ("receptacle", "receptacle_kind", "receptacle_color", "relation")


def _with_fields(*valid: str) -> AfterValidator:
    def check(template: str) -> str:
        try:
            parts = list(Formatter().parse(template))
        except ValueError:
            raise ValueError("a brace has no partner; write {{ or }} for a plain one") from None
        for _, name, spec, conversion in parts:
            if name is not None and name not in valid:
                raise ValueError(unknown("field", name, valid))
            if spec or conversion:
                raise ValueError(f"write {{{name}}}, with nothing after the name")
        return template

    return AfterValidator(check)


class Sentences(FileModel):
    pick: Annotated[Text, _with_fields(*_OBJECT)] = "pick up the {object}"
    place: Annotated[Text, _with_fields(*_OBJECT, *_RECEPTACLE)] = (
        "place the {object} {relation} the {receptacle}"
    )
    pick_and_place: Annotated[Text, _with_fields(*_OBJECT, *_RECEPTACLE)] = (
        "pick up the {object} and place it {relation} the {receptacle}"
    )
    open: Annotated[Text, _with_fields(*_RECEPTACLE)] = "open the {receptacle}"
    close: Annotated[Text, _with_fields(*_RECEPTACLE)] = "close the {receptacle}"


def fill(
    template: str, item: ObjectState | ObjectSpec | None, place: ReceptacleState | None
) -> str:
    """Fill in a template. There is no item when `place` is asked of an empty gripper."""
    fields = {"relation": place.relation if place else ""}
    for role, thing in (("object", item), ("receptacle", place)):
        kind, color = (thing.kind, thing.color) if thing else (role, "")
        fields |= {role: f"{color} {kind}", f"{role}_kind": kind, f"{role}_color": color}
    return " ".join(template.format_map(fields).split())
