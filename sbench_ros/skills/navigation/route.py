"""The way to a pose: where the robot looks round as it goes, and how long each leg takes."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from sbench_ros.core.clock import steps_in
from sbench_ros.core.perception import Pose
from sbench_ros.world.layout import Layout, Room
from sbench_ros.world.settings import PassingViews

_SPEED = 1.0  # m/s
_TURNING = 0.5  # s


@dataclass(frozen=True)
class Leg:
    """A straight drive. Every leg but the last ends with a passing view."""

    pose: Pose
    metres: float

    @property
    def steps(self) -> int:
        return steps_in(_TURNING + self.metres / _SPEED)


def plan_route(layout: Layout, start: Pose, goal: Pose, views: PassingViews) -> list[Leg] | None:
    """The legs from start to goal. None when the goal is outside the house."""
    first, last = layout.room_at(start.x, start.y), layout.room_at(goal.x, goal.y)
    if first is None or last is None:
        return None
    poses = [start]
    for room in layout.rooms_between(first.name, last.name):
        poses += sorted(_viewpoints(layout, room, views), key=partial(_metres, poses[-1]))
    poses.append(goal)
    return [Leg(b, _metres(a, b)) for a, b in pairwise(poses)]


def _metres(start: Pose, end: Pose) -> float:
    return math.dist((start.x, start.y), (end.x, end.y))


def _viewpoints(layout: Layout, room: Room, views: PassingViews) -> list[Pose]:
    pieces = {p.body: p for p in layout.receptacles if p.room == room.name}.values()
    stands = [stand.pose for piece in pieces for stand in piece.all_stands]
    return stands if views == "furniture" and stands else [room.pose]
