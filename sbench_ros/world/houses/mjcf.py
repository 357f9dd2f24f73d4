"""Builds the MuJoCo model of a generated house."""

import random
from dataclasses import astuple

import mujoco

from sbench_ros.core.catalogue import RECEPTACLE_KINDS
from sbench_ros.world.box import Box
from sbench_ros.world.houses.floor_plan import DOOR_HALF, WALL
from sbench_ros.world.houses.home.rooms import add_rooms
from sbench_ros.world.houses.home.textures import finish
from sbench_ros.world.houses.models import add_furniture
from sbench_ros.world.houses.placeholders import add_plinth
from sbench_ros.world.layout import HOME, Layout

_WALL_HEIGHT = 2.6
_DOOR_HEIGHT = 2.1
_WALLS = ((0.90, 0.87, 0.80), (0.78, 0.85, 0.90), (0.80, 0.88, 0.80), (0.91, 0.83, 0.81))
_FLOORS = ((0.62, 0.53, 0.44), (0.55, 0.55, 0.56), (0.67, 0.61, 0.53))
_TRIM = (0.96, 0.96, 0.94)

Color = tuple[float, float, float]


def build_house(layout: Layout) -> mujoco.MjSpec:
    """The rooms and their furniture, in MolmoSpaces' scene format."""
    spec = mujoco.MjSpec()
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.visual.headlight.ambient = (0.45, 0.45, 0.45)
    spec.visual.headlight.diffuse = (0.5, 0.5, 0.5)
    spec.visual.headlight.specular = (0.0, 0.0, 0.0)
    spec.worldbody.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        dir=(0.35, 0.1, -1.0),
        diffuse=(0.3, 0.3, 0.3),
        specular=(0.0, 0.0, 0.0),
        castshadow=False,
    )
    is_home = layout.plan == HOME
    if is_home:
        add_rooms(spec, layout)
    else:
        _add_row(spec, layout)
    for piece in layout.receptacles:
        if piece.kind in RECEPTACLE_KINDS:
            centre = piece.footprint.centre
            body = add_furniture(spec, piece.body, piece.kind, piece.color, centre, piece.yaw)
            if is_home:
                finish(spec, body, piece)
        else:
            add_plinth(spec, piece)
    return spec


def _add_row(spec: mujoco.MjSpec, layout: Layout) -> None:
    for index, room in enumerate(layout.rooms):
        paint = random.Random(f"{layout.seed}:{room.name}:paint")
        color, floor = paint.choice(_WALLS), spec.worldbody.add_body(name=room.body)
        _add_slab(floor, room.bounds, -0.2, 0, paint.choice(_FLOORS)).name = f"{room.body}_visual_0"
        body = spec.worldbody.add_body(name=f"wall_{index}")
        left, right, _, far = astuple(room.bounds)
        for wall in layout.obstacles:
            if left < wall.centre[0] < right:
                _add_slab(body, wall, 0, _WALL_HEIGHT, color)
        _add_slab(body, Box(left, right, far - 0.015, far), 0, 0.1, _TRIM)
        for x, has_door in ((left, index > 0), (right - WALL, index + 1 < len(layout.rooms))):
            if has_door:
                _add_doorway(body, x, color)


def _add_doorway(body: mujoco.MjsBody, x: float, color: Color) -> None:
    _add_slab(body, Box(x, x + WALL, -DOOR_HALF, DOOR_HALF), _DOOR_HEIGHT, _WALL_HEIGHT, color)
    for y in (-DOOR_HALF, DOOR_HALF):
        _add_slab(body, Box.around(x + WALL / 2, y, WALL / 2 + 0.01, 0.04), 0, _DOOR_HEIGHT, _TRIM)


def _add_slab(
    body: mujoco.MjsBody, box: Box, bottom: float, top: float, color: Color
) -> mujoco.MjsGeom:
    return body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_BOX,
        pos=(*box.centre, (bottom + top) / 2),
        size=(*box.half_size, (top - bottom) / 2),
        rgba=(*color, 1.0),
    )
