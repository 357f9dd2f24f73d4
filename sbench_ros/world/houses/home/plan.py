"""Generates the layout of a home from a seed and its rooms' furniture."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from sbench_ros.core.catalogue import receptacle_kind
from sbench_ros.core.perception import Pose
from sbench_ros.world.box import Box
from sbench_ros.world.houses.floor_plan import PlannedFurniture, body_name, receptacle_of
from sbench_ros.world.houses.home.arrangement import (
    FRONT_DOOR,
    arrange,
    keep_clear_of,
    stand_of,
    swept_by,
)
from sbench_ros.world.houses.home.room_plan import Sited, fit_together
from sbench_ros.world.houses.home.styles import furniture_color, is_wet_room
from sbench_ros.world.houses.home.walls import walls_of
from sbench_ros.world.layout import HOME, Layout, Ornament, Receptacle, Room, numbered

_ORNAMENT_HALF = 0.22
_ORNAMENT_FROM_CORNER = 0.32
_WAY_THROUGH = 0.75  # Around a doorway.


def plan_home(seed: int, rooms: Mapping[str, Sequence[str]]) -> Layout:
    """Lay out rooms around each other. Raises `ValueError` if they cannot all be joined."""
    return _plan(seed, tuple((name, tuple(kinds)) for name, kinds in rooms.items()))


@lru_cache(maxsize=64)
def _plan(seed: int, rooms: tuple[tuple[str, tuple[str, ...]], ...]) -> Layout:
    rng = random.Random(f"{seed}:home")
    furniture = {name: [*map(receptacle_kind, kinds)] for name, kinds in rooms}
    if len(first := furniture[rooms[0][0]]) < 4:
        first.append(FRONT_DOOR)
    arranged = {name: arrange(kinds, rng) for name, kinds in furniture.items()}
    sited, doorways = fit_together(arranged, rng)
    planned: list[Room] = []
    receptacles: list[Receptacle] = []
    ornaments: list[Ornament] = []
    colors: Counter[tuple[str, str]] = Counter()
    for index, (name, kinds) in enumerate(rooms):
        site, pieces = sited[name], []
        for piece in sorted(site.room.pieces, key=lambda piece: piece.number):
            footprint = site.box(piece.footprint)
            if piece.kind is FRONT_DOOR:
                ornaments.append(Ornament(FRONT_DOOR.name, name, footprint))
                continue
            body = body_name(piece.kind.name, len(receptacles) + piece.number + 1, index)
            named = PlannedFurniture(numbered([*kinds], name)[piece.number], piece.kind, body)
            quarters = site.quarters + piece.quarters
            stand = _pose(site.point(stand_of(piece)), quarters)
            color = furniture_color(piece.kind, name, colors, rng)
            unturned = receptacle_of(named, name, footprint, stand)
            pieces.append(replace(unturned, color=color, yaw=_yaw(quarters)))
        receptacles += sorted(pieces, key=lambda piece: piece.name)
        own = [*_ornaments(name, site, [*doorways.values()], rng)]
        ornaments += own
        keep_clear = (*map(site.box, keep_clear_of(site.room)), *(each.footprint for each in own))
        pose = _pose(site.origin, site.quarters)
        planned.append(Room(name, f"room_{index}", (site.bounds,), pose, keep_clear))
    walls = (wall for room in planned for wall in walls_of(room.bounds, [*doorways.values()]))
    return Layout(
        seed,
        tuple(planned),
        tuple(receptacles),
        tuple(doorways),
        obstacles=(*walls, *(ornament.footprint for ornament in ornaments)),
        plan=HOME,
        doorways=tuple(doorways.values()),
        ornaments=tuple(ornaments),
    )


def _yaw(quarters: int) -> float:
    return math.remainder(quarters, 4) * math.pi / 2


def _pose(point: complex, quarters: int) -> Pose:
    return Pose(round(point.real, 4), round(point.imag, 4), _yaw(quarters + 1))


def _ornaments(
    room: str, site: Sited, doorways: Sequence[Box], rng: random.Random
) -> Iterator[Ornament]:
    """Plants and a lamp for the free corners, where they stand in front of nothing."""
    corners = site.room.bounds.shrunk(_ORNAMENT_FROM_CORNER)
    taken = [site.box(swept_by(piece)).shrunk(-0.04) for piece in site.room.pieces]
    taken += [doorway.shrunk(-_WAY_THROUGH) for doorway in doorways]
    kinds = ["plant"] if is_wet_room(room) else [*rng.sample(["plant", "floor lamp"], 2), "plant"]
    for y in (corners.y_max, corners.y_min):
        for x in rng.sample([corners.x_min, corners.x_max], 2):
            spot = site.box(Box.around(x, y, _ORNAMENT_HALF, _ORNAMENT_HALF))
            if kinds and not any(map(spot.overlaps, taken)):
                yield Ornament(kinds.pop(0), room, spot)
