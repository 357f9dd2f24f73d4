"""Plain shapes for kinds that have no model. Only their names mean anything."""

from math import cos, sin

import mujoco

from sbench_ros.core.catalogue import COLORS, object_kind, receptacle_kind
from sbench_ros.world.layout import ObjectSpec, Receptacle

_BOX = mujoco.mjtGeom.mjGEOM_BOX


def add_block(spec: mujoco.MjSpec, name: str, prop: ObjectSpec) -> mujoco.MjsBody:
    kind, body = object_kind(prop.kind, {}), spec.worldbody.add_body(name=name)
    body.add_freejoint()
    position, rgba = (0, 0, kind.half_size[2]), (*COLORS[prop.color], 1)
    body.add_geom(type=_BOX, size=kind.half_size, pos=position, mass=kind.mass, rgba=rgba)
    return body


def add_plinth(spec: mujoco.MjSpec, piece: Receptacle) -> None:
    kind = receptacle_kind(piece.kind)
    body = spec.worldbody.add_body(name=piece.body, pos=(*piece.footprint.centre, 0))
    body.quat = (cos(piece.yaw / 2), 0, 0, sin(piece.yaw / 2))
    size = (kind.width / 2, kind.depth / 2, kind.height / 2)
    body.add_geom(type=_BOX, size=size, pos=(0, 0, size[2]), rgba=(*COLORS[piece.color], 1))
    _, half_x, _, half_y = kind.region
    size, position = (half_x, half_y, 0.1), (0, 0, kind.surface + 0.1)
    body.add_site(name=f"{piece.body}_region", type=_BOX, size=size, pos=position, group=4)
