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
    from sbench_ros.episodes.resolved import Context, Task

Rules = dict[str, tuple[str, ...]]  # For each group, the names of its receptacles.


@dataclass(frozen=True)
class Stay:
    """An object at a receptacle, or on the floor of a room."""

    at: str
    room: str
    by_robot: bool = False


@dataclass(frozen=True)
class Biography:
    kind: str
    color: str
    stays: tuple[Stay, ...]


@dataclass(frozen=True)
class Past:
    """`rules` is None where they are not known."""

    said: tuple[str, ...] = ()
    objects: dict[str, Biography] = field(default_factory=dict)
    rules: Rules | None = None


def past_of(context: "Context", layout: Layout, rules: Rules | None = None) -> Past:
    objects = {
        n.prop.name: Biography(n.prop.kind, n.prop.color, (Stay(n.support, n.room),))
        for n in layout.natives
    }
    for edit in context.start:
        if edit.op == "add":
            objects[edit.item] = Biography(edit.kind, edit.color, ())
        if edit.op == "remove":
            objects.pop(edit.item, None)
        elif edit.item in objects:
            objects[edit.item] = replace(objects[edit.item], stays=(_stay(edit, layout),))
    for name, stay in _moves(context, layout, objects):
        objects[name] = replace(objects[name], stays=(*objects[name].stays, stay))
    said = tuple(dict.fromkeys(cue.text for cue in context.cues if cue.text))
    return Past(said, objects, rules)


def rules_in(tasks: Iterable["Task"]) -> Rules:
    """For an episode that states none: where its queries want each group of the catalogue."""
    rules: Rules = {}
    for task in tasks:
        kinds = {edit.item: edit.kind for edit in task.start if edit.op == "add"}
        for name, right in task.expect.placed.items():
            if group := object_kind(kinds.get(name, "")).group:
                rules.setdefault(group, right)
    return rules


def _stay(edit: Edit, layout: Layout) -> Stay:
    return Stay(edit.receptacle, layout.receptacle_named[edit.receptacle].room)


def _moves(
    context: "Context", layout: Layout, objects: dict[str, Biography]
) -> Iterator[tuple[str, Stay]]:
    names = {layout.object_id(name): name for name in objects}
    pieces = {layout.receptacle_id(piece.name): piece for piece in layout.receptacles}
    carried = ""
    for cue in context.cues:
        if cue.edit:
            yield cue.edit.item, _stay(cue.edit, layout)
        elif cue.skill.name == "pick":
            carried = names[cue.skill.target]
            if cue.mishap == DROPPED:
                yield carried, Stay(FLOOR, objects[carried].stays[-1].room)
        elif cue.skill.name == "place" and not cue.mishap:
            piece = pieces[cue.skill.target]
            yield carried, Stay(piece.name, piece.room, by_robot=True)
