"""A house without physics. The compiler, the generators, estimates and tests all use it.

It applies the same edits as the `instant` executor does to the simulator.
"""

import copy
from collections.abc import Iterable
from dataclasses import replace
from typing import Self

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.perception import FLOOR, Pose
from sbench_ros.episodes.history import GroupHomes, History, ObjectHistory, Placement
from sbench_ros.episodes.resolved import Context
from sbench_ros.skills.executors.instant import Motion, motions
from sbench_ros.skills.targets import Targets, resolve
from sbench_ros.world.layout import Layout, Room
from sbench_ros.world.state import (
    CLOSED,
    GRIPPER,
    OPEN,
    Edit,
    ObjectState,
    ReceptacleState,
    WorldState,
)


class SymbolicWorld:
    """Where the robot and each object are, and which doors are open."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.room, self.pose = layout.rooms[0].name, layout.rooms[0].pose
        self.receptacles = {
            r.name: ReceptacleState(
                *(r.name, layout.receptacle_id(r.name), r.kind, r.color, r.room, r.position),
                relation=r.relation,
                door=(OPEN if r.starts_open else CLOSED) if r.doors else "",
            )
            for r in layout.receptacles
        }
        self.objects: dict[str, ObjectState] = {}
        self._rooms: dict[Pose, Room | None] = {}  # By the poses so far. Forks share it.
        for native in layout.natives:
            spec = native.prop
            self._add(spec.name, spec.kind, spec.color, native.support, native.room)

    def fork(self) -> Self:
        """A copy that changes independently."""
        other = copy.copy(self)
        other.objects, other.receptacles = dict(self.objects), dict(self.receptacles)
        return other

    @property
    def closed(self) -> set[str]:
        return {name for name, piece in self.receptacles.items() if piece.door == CLOSED}

    def in_view(self, name: str) -> bool:
        """Whether an object is in the robot's room, and not shut away."""
        return self.objects[name].room == self.room and not self.objects[name].hidden

    def state(self) -> WorldState:
        objects, receptacles = tuple(self.objects.values()), tuple(self.receptacles.values())
        return WorldState(0, self.room, self.pose, objects, receptacles)

    def apply(self, edits: Iterable[Edit]) -> None:
        for edit in edits:
            match edit.op:
                case "drive":
                    if edit.pose not in self._rooms:
                        self._rooms[edit.pose] = self.layout.room_at(edit.pose.x, edit.pose.y)
                    room = self._rooms[edit.pose]
                    self.room, self.pose = room.name if room else self.room, edit.pose
                    self._move_all(GRIPPER, GRIPPER)
                case "open" | "close":
                    piece = self.receptacles[edit.receptacle]
                    door = OPEN if edit.op == "open" else CLOSED
                    self.receptacles[piece.name] = replace(piece, door=door)
                    self._move_all(piece.name, piece.name)
                case "add":
                    self._add(edit.item, edit.kind, edit.color, edit.receptacle, self.room)
                case "remove":
                    del self.objects[edit.item]
                case "slip":
                    self._move_all(GRIPPER, FLOOR)
                case _:
                    self._move(edit.item, GRIPPER if edit.op == "hold" else edit.receptacle)

    def run(self, skill: Skill, mishap: str = "") -> tuple[Targets, list[Motion]]:
        """Carry out a skill, unless it is refused. A drive between rooms takes no time here."""
        state = self.state()
        targets, done = resolve(skill, state, self.layout), []
        if targets.room:
            done = [Motion(0, (Edit("drive", pose=self.layout.room_named[targets.room].pose),))]
        elif not targets.refusal:
            done = motions(skill, targets, state, self.layout, mishap)
        self.apply(edit for motion in done for edit in motion.edits)
        return targets, done

    def _add(self, name: str, kind: str, color: str, support: str, room: str) -> None:
        opaque = self.layout.object_id(name)
        self.objects[name] = ObjectState(name, opaque, kind, color, room, (0, 0, 0), support)
        if support in self.receptacles:
            self._move(name, support)

    def _move(self, name: str, support: str) -> None:
        item = replace(self.objects[name], support=support, room=self.room, hidden=False)
        if piece := self.receptacles.get(support):
            is_shut = piece.door == CLOSED
            item = replace(item, room=piece.room, position=piece.position, hidden=is_shut)
        self.objects[name] = item

    def _move_all(self, source: str, support: str) -> None:
        for name in [name for name, item in self.objects.items() if item.support == source]:
            self._move(name, support)


def history_of(context: Context, layout: Layout, rules: GroupHomes | None = None) -> History:
    """Play a context, and note every place that each object came to."""
    world = SymbolicWorld(layout)
    world.apply(context.start)
    stays = {name: [Placement(item.support, item.room)] for name, item in world.objects.items()}
    things = dict(world.objects)  # Also those that someone brings in, or takes away.
    for step in context.steps:
        edits = [step.edit] if step.edit else []
        world.apply(edits)
        if step.skill.name:
            _, done = world.run(step.skill, step.mishap)
            edits = [edit for motion in done for edit in motion.edits]
        for name in {edit.item for edit in edits if edit.item in world.objects}:
            things[name] = item = world.objects[name]
            if item.support != GRIPPER:
                by_robot = not step.edit and item.support != FLOOR
                stays.setdefault(name, []).append(Placement(item.support, item.room, by_robot))
    objects = {n: ObjectHistory(o.kind, o.color, tuple(stays[n])) for n, o in things.items()}
    said = tuple(dict.fromkeys(step.text for step in context.steps if step.text))
    return History(said, objects, rules)
