"""Generates the plan of a built-in house.

Rooms lie side by side along x, and the doors between them along y = 0. Each room's furniture stands
in one row against its far wall, so that one frame from the room's pose shows all of it and nothing
of the next room.
"""

import math
import random
from collections import Counter
from collections.abc import Mapping, Sequence

from sbench_ros.contract._catalogue import RECEPTACLE_KINDS
from sbench_ros.contract._perception import Pose
from sbench_ros.world._layout import Box, Layout, Receptacle, Room

BACK = -0.9  # The wall behind the robot.
WALL_GAP = 0.06
_FACING_FURNITURE = math.pi / 2
_GAP = 0.3
_MARGIN = 0.7
_NEAREST_ROW = 1.25
_DISTANCE_PER_WIDTH = 0.47  # Keeps the row inside the exo camera's field.
_STAND_OFF = 0.75
_BASE_RADIUS = 0.36
_DOOR_SWEEP = 0.62


def plan_house(seed: int, rooms: Mapping[str, Sequence[str]]) -> Layout:
    """Lay out rooms in the order given. The seed shuffles the furniture within each."""
    planned: list[Room] = []
    receptacles: list[Receptacle] = []
    for name, kinds in rooms.items():
        row = list(zip(_names(name, kinds), kinds, strict=True))
        random.Random(f"{seed}:{name}").shuffle(row)
        room, furniture = _plan_room(name, row, planned[-1].bounds.x_max if planned else 0.0)
        planned.append(room)
        receptacles += sorted(furniture, key=lambda receptacle: receptacle.name)
    return Layout(seed, tuple(planned), tuple(receptacles))


def _names(room: str, kinds: Sequence[str]) -> list[str]:
    """`desk in study`, then `desk 2 in study`."""
    seen: Counter[str] = Counter()
    names = []
    for kind in kinds:
        seen[kind] += 1
        names.append(f"{kind} {seen[kind]} in {room}" if seen[kind] > 1 else f"{kind} in {room}")
    return names


def _plan_room(
    name: str, row: Sequence[tuple[str, str]], left: float
) -> tuple[Room, list[Receptacle]]:
    kinds = [RECEPTACLE_KINDS[kind] for _, kind in row]
    span = max(sum(kind.width + _GAP for kind in kinds) - _GAP, 1.0)
    deepest = max((kind.depth for kind in kinds), default=0.5)
    wall = max(_NEAREST_ROW, span * _DISTANCE_PER_WIDTH) + deepest + WALL_GAP
    bounds = Box(left, left + span + 2 * _MARGIN, BACK, wall)
    pose = Pose(bounds.centre[0], 0.0, _FACING_FURNITURE)

    furniture = []
    keep_clear = [Box(bounds.x_min, bounds.x_max, BACK, _BASE_RADIUS)]
    edge = left + _MARGIN
    for (piece, _), kind in zip(row, kinds, strict=True):
        x, front = edge + kind.width / 2, wall - WALL_GAP - kind.depth
        reach = _DOOR_SWEEP if kind.door else 0.0
        stand = Pose(x, front - max(_STAND_OFF, reach + _BASE_RADIUS), _FACING_FURNITURE)
        where = Pose(x, front + kind.depth / 2)
        furniture.append(Receptacle(piece, kind.name, kind.color, name, where, stand))
        keep_clear += [
            Box(edge - 0.1, edge + kind.width + 0.1, front - reach, wall),
            Box.around(stand.x, stand.y, _BASE_RADIUS, _BASE_RADIUS),
        ]
        edge += kind.width + _GAP
    return Room(name, bounds, pose, tuple(keep_clear)), furniture
