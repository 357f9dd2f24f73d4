"""Builds the MuJoCo model of a generated house."""

import random

import mujoco

from sbench_ros.world._floor_plan import BACK
from sbench_ros.world._layout import Box, Layout, Stage
from sbench_ros.world._models import add_furniture, add_object, add_robot

WIDTH, HEIGHT = 640, 368

_WALL_HEIGHT = 2.6
_WALL_HALF = 0.025
_DOOR_HALF = 0.55
_DOOR_HEIGHT = 2.1
_WALLS = ((0.90, 0.87, 0.80), (0.78, 0.85, 0.90), (0.80, 0.88, 0.80), (0.91, 0.83, 0.81))
_FLOORS = ((0.62, 0.53, 0.44), (0.55, 0.55, 0.56), (0.67, 0.61, 0.53))
_TRIM = (0.96, 0.96, 0.94)

Color = tuple[float, float, float]


def prop_body(index: int) -> str:
    return f"prop_{index}"


def receptacle_body(index: int) -> str:
    return f"receptacle_{index}"


def build_house(stage: Stage) -> mujoco.MjSpec:
    """The house, its furniture, the robot, and every prop parked outside."""
    spec = mujoco.MjSpec()
    _configure(spec)
    _add_rooms(spec, stage.layout)
    for index, piece in enumerate(stage.layout.receptacles):
        where = (piece.pose.x, piece.pose.y)
        add_furniture(spec, receptacle_body(index), piece.kind, piece.color, where, piece.pose.yaw)
    add_robot(spec)
    for index, prop in enumerate(stage.props):
        body = add_object(spec, prop_body(index), prop.kind, prop.color)
        body.pos = (0.5 * (index % 40), BACK - 3 - 0.5 * (index // 40), 1.0)
    return spec


def _configure(spec: mujoco.MjSpec) -> None:
    spec.option.timestep = 0.002
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    # Without multiple contacts, cylinders jitter and never sleep.
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_MULTICCD
    # The clipping planes follow the extent, which must not depend on how many props are parked.
    spec.stat.extent = 4.0
    spec.visual.map.znear = 0.005
    spec.visual.map.zfar = 10.0
    spec.visual.global_.offwidth, spec.visual.global_.offheight = WIDTH, HEIGHT
    spec.visual.quality.offsamples = 0
    spec.visual.quality.shadowsize = 0
    spec.visual.quality.numslices, spec.visual.quality.numstacks = 12, 8
    spec.visual.quality.numquads = 1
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


def _add_rooms(spec: mujoco.MjSpec, layout: Layout) -> None:
    for index, room in enumerate(layout.rooms):
        paint = random.Random(f"{layout.seed}:{room.name}:paint")
        wall = paint.choice(_WALLS)
        body = spec.worldbody.add_body(name=f"room_{index}")
        left, right, back, far = (
            room.bounds.x_min,
            room.bounds.x_max,
            room.bounds.y_min,
            room.bounds.y_max,
        )
        _add_slab(
            body, room.bounds, -0.2, 0.0, paint.choice(_FLOORS)
        ).name = f"room_{index}_visual_0"
        _add_slab(body, Box(left, right, far, far + 2 * _WALL_HALF), 0, _WALL_HEIGHT, wall)
        _add_slab(body, Box(left, right, back - 2 * _WALL_HALF, back), 0, _WALL_HEIGHT, wall)
        _add_slab(body, Box(left, right, far - 0.015, far), 0, 0.1, _TRIM)
        sides = ((left + _WALL_HALF, index > 0), (right - _WALL_HALF, room != layout.rooms[-1]))
        for x, has_door in sides:
            _add_side(body, x, room.bounds, wall, has_door=has_door)


def _add_side(body: mujoco.MjsBody, x: float, room: Box, color: Color, *, has_door: bool) -> None:
    def part(y_min: float, y_max: float) -> Box:
        return Box(x - _WALL_HALF, x + _WALL_HALF, y_min, y_max)

    if not has_door:
        _add_slab(body, part(room.y_min, room.y_max), 0, _WALL_HEIGHT, color)
        return
    _add_slab(body, part(room.y_min, -_DOOR_HALF), 0, _WALL_HEIGHT, color)
    _add_slab(body, part(_DOOR_HALF, room.y_max), 0, _WALL_HEIGHT, color)
    _add_slab(body, part(-_DOOR_HALF, _DOOR_HALF), _DOOR_HEIGHT, _WALL_HEIGHT, color)
    for y in (-_DOOR_HALF, _DOOR_HALF):
        _add_slab(body, Box.around(x, y, _WALL_HALF + 0.01, 0.04), 0, _DOOR_HEIGHT, _TRIM)


def _add_slab(
    body: mujoco.MjsBody, box: Box, bottom: float, top: float, color: Color
) -> mujoco.MjsGeom:
    return body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_BOX,
        pos=(*box.centre, (bottom + top) / 2),
        size=((box.x_max - box.x_min) / 2, (box.y_max - box.y_min) / 2, (top - bottom) / 2),
        rgba=(*color, 1.0),
    )
