"""Builds a home's floors, walls and ornaments in MuJoCo."""

import math
import random
from dataclasses import replace

import mujoco
import numpy as np

from sbench_ros.world.box import Box
from sbench_ros.world.houses.floor_plan import WALL
from sbench_ros.world.houses.home import ornaments
from sbench_ros.world.houses.home.floor_picture import paint_floor
from sbench_ros.world.houses.home.styles import Color, RoomStyle, room_style
from sbench_ros.world.houses.home.textures import Slab, add_finishes, add_material, add_slabs
from sbench_ros.world.houses.home.wall_picture import WallSide, paint_wall
from sbench_ros.world.houses.home.walls import DOOR_HEIGHT, WALL_HEIGHT, walls_of
from sbench_ros.world.houses.models import COLLISION_GROUP, VISUAL_GROUP, add_mesh
from sbench_ros.world.layout import Layout, Ornament

UPPER = "_upper"
"""Ends the name of the upper part of each wall, which a view from above can leave out."""

_CUT = 1.0  # The height at which the upper part begins.
_FRAME, _PROUD = 0.07, 0.012  # A door frame's width, and how far it stands out.
_ORNAMENTS = {"plant": ornaments.plant, "floor lamp": ornaments.floor_lamp}
_ORNAMENT_SOLID = (0.17, 0.6, 0)  # A radius, and half a height.
_WALL_GLOW = 0.36  # The headlight alone would leave the side walls dark.
_WHITE = (1.0, 1.0, 1.0)


def add_rooms(spec: mujoco.MjSpec, layout: Layout) -> None:
    add_finishes(spec, np.random.default_rng(layout.seed))
    for index, room in enumerate(layout.rooms):
        style, rng = room_style(layout.seed, room.name), np.random.default_rng([layout.seed, index])
        floor, name = spec.worldbody.add_body(name=room.body), f"{room.body}_visual_0"
        add_material(spec, name, paint_floor(layout, room, style, rng).image())
        slab = (room.bounds, -0.2, 0.0)
        _show(floor, add_slabs(spec, name, [slab], room.bounds, 2), name=name, material=name)
        _add_solid(floor, slab)
        walls = spec.worldbody.add_body(name=f"wall_{index}")
        for box in walls_of(room.bounds, layout.doorways):
            _add_solid(walls, (box, 0.0, WALL_HEIGHT))
        for quarters in range(4):
            _add_wall(spec, walls, WallSide(layout, room, quarters), style, rng)
    for index, ornament in enumerate(layout.ornaments):
        if ornament.kind in _ORNAMENTS:
            _add_ornament(spec, f"ornament_{index}", ornament, layout.seed)


def _add_wall(
    spec: mujoco.MjSpec,
    body: mujoco.MjsBody,
    side: WallSide,
    style: RoomStyle,
    rng: np.random.Generator,
) -> None:
    name, canvas = f"{body.name}_{side.quarters}", paint_wall(side, style, rng)
    add_material(spec, name, canvas.image(), _WALL_GLOW)
    wall = replace(side.bounds, y_min=side.bounds.y_max - WALL)
    slabs: list[Slab] = []
    start = wall.x_min
    for gap in sorted(side.doorways, key=lambda gap: gap.x_min):
        slabs.append((replace(wall, x_min=start, x_max=gap.x_min), 0.0, WALL_HEIGHT))
        slabs.append((replace(wall, x_min=gap.x_min, x_max=gap.x_max), DOOR_HEIGHT, WALL_HEIGHT))
        start = gap.x_max
    slabs.append((replace(wall, x_min=start), 0.0, WALL_HEIGHT))
    frames = [slab for gap in side.doorways for slab in _door_frame(gap, wall)]
    turn = side.quarters * math.pi / 4
    quat = (math.cos(turn), 0, 0, math.sin(turn))
    # The parts overlap, so that no crack shows between them.
    for suffix, low, high in (("", 0.0, _CUT), (UPPER, _CUT - 0.002, WALL_HEIGHT)):
        # A frame has no side that shows the picture, and so takes the skirting's colour.
        for part, boxes, axis in ((name, slabs, 1), (f"{name}_frame", frames, None)):
            if cut := [(box, max(a, low), min(b, high)) for box, a, b in boxes if a < high]:
                mesh = add_slabs(spec, part + suffix, cut, canvas.area, axis)
                _show(body, mesh, name=mesh, material=name, quat=quat)


def _door_frame(gap: Box, wall: Box) -> list[Slab]:
    frame = replace(wall, y_min=wall.y_min - _PROUD)
    left, right, top = gap.x_min - _FRAME, gap.x_max + _FRAME, DOOR_HEIGHT - 0.005
    return [
        (replace(frame, x_min=left, x_max=gap.x_min + 0.005), 0.0, top),
        (replace(frame, x_min=gap.x_max - 0.005, x_max=right), 0.0, top),
        (replace(frame, x_min=left, x_max=right), top, top + _FRAME),
    ]


def _add_ornament(spec: mujoco.MjSpec, name: str, ornament: Ornament, seed: int) -> None:
    body = spec.worldbody.add_body(name=name, pos=(*ornament.footprint.centre, 0))
    parts = _ORNAMENTS[ornament.kind](random.Random(f"{seed}:{name}"))
    for index, (color, shape) in enumerate(parts):
        add_mesh(spec, f"{name}_{index}", shape)
        _show(body, f"{name}_{index}", color)
    body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_CYLINDER,
        size=_ORNAMENT_SOLID,
        pos=(0, 0, _ORNAMENT_SOLID[1]),
        group=COLLISION_GROUP,
    )


def _show(body: mujoco.MjsBody, mesh: str, color: Color = _WHITE, **more: object) -> None:
    body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_MESH,
        meshname=mesh,
        rgba=(*color, 1.0),
        group=VISUAL_GROUP,
        contype=0,
        conaffinity=0,
        density=0,
        **more,
    )


def _add_solid(body: mujoco.MjsBody, slab: Slab) -> None:
    box, bottom, top = slab
    body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_BOX,
        pos=(*box.centre, (bottom + top) / 2),
        size=(*box.half_size, (top - bottom) / 2),
        group=COLLISION_GROUP,
    )
