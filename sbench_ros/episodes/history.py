"""What really happened in a context, against which a memory of it is judged."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from sbench_ros.core.catalogue import object_kind
from sbench_ros.core.perception import FLOOR
from sbench_ros.skills.executors.instant import DROPPED
from sbench_ros.world.layout import Layout
from sbench_ros.world.state import Edit

if TYPE_CHECKING:
    from sbench_ros.episodes.resolved import Context, ResolvedQuery

Rules = dict[str, tuple[str, ...]]  # For each group, the names of its receptacles.


@dataclass(frozen=True)
class Placement:
    """An object at a receptacle, or on the floor of a room."""

    at: str
    room: str
    by_robot: bool = False


@dataclass(frozen=True)
class ObjectHistory:
    kind: str
    color: str
    stays: tuple[Placement, ...]


@dataclass(frozen=True)
class History:
    """`rules` is None where they are not known."""

    said: tuple[str, ...] = ()
    objects: dict[str, ObjectHistory] = field(default_factory=dict)
    rules: Rules | None = None


def history_of(context: "Context", layout: Layout, rules: Rules | None = None) -> History:
    objects = {
        n.prop.name: ObjectHistory(n.prop.kind, n.prop.color, (Placement(n.support, n.room),))
        for n in layout.natives
    }
    for edit in context.start:
        if edit.op == "add":
            objects[edit.item] = ObjectHistory(edit.kind, edit.color, ())
        if edit.op == "remove":
            objects.pop(edit.item, None)
        elif edit.item in objects:
            objects[edit.item] = replace(objects[edit.item], stays=(_stay(edit, layout),))
    for name, stay in _moves(context, layout, objects):
        objects[name] = replace(objects[name], stays=(*objects[name].stays, stay))
    said = tuple(dict.fromkeys(step.text for step in context.steps if step.text))
    return History(said, objects, rules)


def rules_in(queries: Iterable["ResolvedQuery"]) -> Rules:
    """For an episode that states none: where its queries want each group of the catalogue."""
    rules: Rules = {}
    for query in queries:
        kinds = {edit.item: edit.kind for edit in query.start if edit.op == "add"}
        for name, right in query.expect.placed.items():
            if group := object_kind(kinds.get(name, "")).group:
                rules.setdefault(group, right)
    return rules


def _stay(edit: Edit, layout: Layout) -> Placement:
    return Placement(edit.receptacle, layout.receptacle_named[edit.receptacle].room)


def _moves(
    context: "Context", layout: Layout, objects: dict[str, ObjectHistory]
) -> Iterator[tuple[str, Placement]]:
    names = {layout.object_id(name): name for name in objects}
    pieces = {layout.receptacle_id(piece.name): piece for piece in layout.receptacles}
    carried = ""
    for step in context.steps:
        if step.edit:
            yield step.edit.item, _stay(step.edit, layout)
        elif step.skill.name == "pick":
            carried = names[step.skill.target]
            if step.mishap == DROPPED:
                yield carried, Placement(FLOOR, objects[carried].stays[-1].room)
        elif step.skill.name == "place" and not step.mishap:
            piece = pieces[step.skill.target]
            yield carried, Placement(piece.name, piece.room, by_robot=True)
