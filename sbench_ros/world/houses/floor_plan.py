"""Generates the plan of a built-in house.

Rooms lie side by side along x, and the doors between them along y = 0. Each room's furniture stands
in one row against its far wall, so that one frame from the room's pose shows all of it and nothing
of the next room.
"""

import hashlib
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from itertools import pairwise
from typing import NamedTuple

from sbench_ros.core.catalogue import ReceptacleKind, receptacle_kind
from sbench_ros.core.perception import Pose
from sbench_ros.world.box import Box
from sbench_ros.world.layout import OPEN_SKY, UNTURNED, Layout, Receptacle, Region, Room, numbered

BACK = -0.9  # The wall behind the robot.
WALL = 0.05
DOOR_HALF = 0.55
_WALL_GAP = 0.06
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
    for index, (name, kinds) in enumerate(rooms.items()):
        bodies = [body_name(kind, n, index) for n, kind in enumerate(kinds, len(receptacles) + 1)]
        names = numbered([*kinds], name)
        pieces = list(map(PlannedFurniture, names, map(receptacle_kind, kinds), bodies))
        random.Random(f"{seed}:{name}").shuffle(pieces)
        left = planned[-1].bounds.x_max if planned else 0.0
        room, furniture = _plan_room(name, f"room_{index}", pieces, left)
        planned.append(room)
        receptacles += sorted(furniture, key=lambda receptacle: receptacle.name)
    walls = tuple(wall for room in planned for wall in _walls(room, planned))
    passages = tuple(pairwise(rooms))
    return Layout(seed, tuple(planned), tuple(receptacles), passages, obstacles=walls)


def _walls(room: Room, rooms: Sequence[Room]) -> Iterator[Box]:
    left, right, back, far = astuple(room.bounds)
    yield from (Box(left, right, far, far + WALL), Box(left, right, back - WALL, back))
    for x, has_door in ((left, room is not rooms[0]), (right - WALL, room is not rooms[-1])):
        spans = [(back, -DOOR_HALF), (DOOR_HALF, far)] if has_door else [(back, far)]
        yield from (Box(x, x + WALL, *span) for span in spans)


class PlannedFurniture(NamedTuple):
    name: str
    kind: ReceptacleKind
    body: str


def body_name(kind: str, count: int, room: int) -> str:
    """A body's name in MolmoSpaces' format."""
    digest = hashlib.sha256(kind.encode()).hexdigest()[:32]
    return f"{kind.replace(' ', '')}_{digest}_{count}_0_{room}"


def _plan_room(
    name: str, body: str, row: Sequence[PlannedFurniture], left: float
) -> tuple[Room, list[Receptacle]]:
    span = max(sum(piece.kind.width + _GAP for piece in row) - _GAP, 1.0)
    deepest = max((piece.kind.depth for piece in row), default=0.5)
    wall = max(_NEAREST_ROW, span * _DISTANCE_PER_WIDTH) + deepest + _WALL_GAP
    bounds = Box(left, left + span + 2 * _MARGIN, BACK, wall)
    pose = Pose(bounds.centre[0], 0.0, _FACING_FURNITURE)

    furniture = []
    keep_clear = [Box(bounds.x_min, bounds.x_max, BACK, _BASE_RADIUS)]
    edge = left + _MARGIN
    for piece in row:
        front = wall - _WALL_GAP - piece.kind.depth
        footprint = Box(edge, edge + piece.kind.width, front, wall - _WALL_GAP)
        reach = _DOOR_SWEEP if piece.kind.door else 0.0
        stand_off = max(_STAND_OFF, reach + _BASE_RADIUS)
        stand = Pose(footprint.centre[0], front - stand_off, _FACING_FURNITURE)
        furniture.append(receptacle_of(piece, name, footprint, stand))
        keep_clear += [
            Box(edge - 0.1, footprint.x_max + 0.1, front - reach, wall),
            Box.around(stand.x, stand.y, _BASE_RADIUS, _BASE_RADIUS),
        ]
        edge = footprint.x_max + _GAP
    return Room(name, body, (bounds,), pose, tuple(keep_clear)), furniture


def receptacle_of(piece: PlannedFurniture, room: str, footprint: Box, stand: Pose) -> Receptacle:
    kind, door = piece.kind, f"{piece.body}_door"
    area = Box(*kind.region)
    region = Region(
        body=door if kind.door == "slide" else piece.body,
        origin=(*area.centre, kind.surface),
        rotation=UNTURNED,
        area=Box.around(0.0, 0.0, *area.half_size),
        clearance=min(kind.clearance, OPEN_SKY),
    )
    return Receptacle(
        name=piece.name,
        kind=kind.name,
        color=kind.color,
        room=room,
        body=piece.body,
        relation=kind.relation,
        position=(*footprint.centre, kind.surface),
        footprint=footprint,
        top=kind.height,
        stand=stand,
        regions=(region,),
        doors=(door,) if kind.door else (),
    )
