"""The tools of the planner. The model reads their docstrings and descriptions."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.name_matching import fold
from sbench_ros.core.perception import Observation
from sbench_ros.core.skills import PLACING, SKILLS, TARGETED, grouped
from sbench_ros.core.tool import Tool

_MOST_TARGET = 200
_MOST_WORDS = 500
_ARGUMENTS = {
    None: "",
    "room": "a room.",
    "object": "an object's id.",
    "receptacle": "a receptacle's id.",
}


def _one_line(text: str) -> str:
    words = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if not 0 < len(words) <= _MOST_WORDS:
        raise ValueError(f"needs some words, of {_MOST_WORDS} characters at most")
    return words


Words = Annotated[str, AfterValidator(_one_line)]


class ExecuteRskill(Tool):
    """Run one skill to its end."""

    skill: Literal[TARGETED]  # type: ignore[valid-type]
    target: str = Field(description=" ".join(grouped(lambda s: _ARGUMENTS[s.target])))
    destination: str = Field(
        default="",
        description=" ".join([*grouped(lambda s: _ARGUMENTS[s.destination]), "Otherwise empty."]),
    )

    @field_validator("skill", "target", "destination", mode="before")
    @classmethod
    def _plain(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return "" if value is None else value
        words = " ".join(value.split())
        if len(words) > _MOST_TARGET or not words.isprintable():
            raise ValueError("must be one short name")
        return words

    @model_validator(mode="after")
    def _has_targets(self) -> Self:
        if not (self.target or (self.skill == "place" and self.destination)):
            raise ValueError(f"{self.skill} needs a target")
        if SKILLS[self.skill].destination and not self.destination:
            raise ValueError(f"{self.skill} needs a destination")
        return self

    @property
    def command(self) -> Skill:
        destination = self.destination if self.skill in PLACING else ""
        return Skill(self.skill, self.target, destination)


class Wait(Tool):
    """Do nothing for a moment, and look again."""

    @property
    def command(self) -> Skill:
        return Skill("wait")


class Done(Tool):
    """The request is fulfilled."""


class Abort(Tool):
    """Give up, because you cannot tell what the user wants or cannot do it."""

    reason: str = Field(default="", description="Why, in a few words.")


def aimed(skill: Skill, now: Observation, receptacle_kinds: Collection[str]) -> Skill:
    """Normalise a `place`: models put its receptacle in either argument, junk in the other."""
    if skill.name != "place":
        return skill
    here = [item for item in now.inventory if item.is_receptacle]
    known = {*receptacle_kinds, *(item.id for item in here)}
    objects = {word for i in now.inventory if i not in here for word in (i.id, i.kind)}
    target, other = fold(skill.target), fold(skill.destination)
    is_swapped = other and target not in known and (other in known or target in {*objects, ""})
    return Skill("place", skill.destination if is_swapped else skill.target)
