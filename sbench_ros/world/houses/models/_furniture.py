"""Furniture: a static body, perhaps a door, and a site that marks where objects go."""

from collections.abc import Callable, Mapping
from functools import cache
from math import cos, pi, sin

import mujoco

from sbench_ros.core.catalogue import RECEPTACLE_KINDS, ReceptacleKind

from . import _containers, _surfaces
from ._body_model import (
    SITE_GROUP,
    TINT,
    BodyModel,
    Handle,
    attach,
    hinge_range,
    look_up,
    mesh_name,
    spread_mass,
)

_DOORLESS: Mapping[str, Callable[[BodyModel, ReceptacleKind], None]] = {
    "countertop": _surfaces.countertop,
    "dining table": _surfaces.dining_table,
    "coffee table": _surfaces.coffee_table,
    "side table": _surfaces.side_table,
    "desk": _surfaces.desk,
    "sofa": _surfaces.sofa,
    "bed": _surfaces.bed,
    "shelf": _surfaces.shelf,
    "laundry basket": _containers.laundry_basket,
    "box": _containers.cardboard_box,
    "sink": _containers.sink,
}
_WITH_DOOR: Mapping[str, Callable[[BodyModel, BodyModel, ReceptacleKind], None]] = {
    "cabinet": _containers.cabinet,
    "fridge": _containers.fridge,
    "drawer": _containers.drawer,
}
_DOOR_MASS = 4.0
_DRAWER_TRAVEL = 0.58
_SITE_HEIGHT = 0.3


def add_furniture(
    spec: mujoco.MjSpec, name: str, kind: str, color: str, pos: tuple[float, float], yaw: float
) -> mujoco.MjsBody:
    """Add a static body `name` at `pos`, turned by `yaw` radians, with a site `{name}_region`.

    A door or drawer is the body and joint `{name}_door`, shut at 0.
    """
    entry = look_up(RECEPTACLE_KINDS, kind, "receptacle kind")
    frame, leaf = _body_models(kind)
    turn = [cos(yaw / 2), 0, 0, sin(yaw / 2)]
    body = spec.worldbody.add_body(name=name, pos=[*pos, 0], quat=turn)
    attach(spec, body, frame, kind, color)
    carrier = body
    if entry.door:
        door = body.add_body(name=f"{name}_door")
        spread_mass(attach(spec, door, leaf, f"{kind} door", color), _DOOR_MASS)
        _add_joint(spec, door, entry)
        # MuJoCo skips contacts with a parent, but not with one that is fixed to the world.
        spec.add_exclude(bodyname1=name, bodyname2=door.name)
        if entry.door == "slide":
            carrier = door
    x_min, x_max, y_min, y_max = entry.region
    half_height = min(entry.clearance, _SITE_HEIGHT) / 2
    carrier.add_site(
        name=f"{name}_region",
        type=mujoco.mjtGeom.mjGEOM_BOX,
        pos=[(x_min + x_max) / 2, (y_min + y_max) / 2, entry.surface + half_height],
        size=[(x_max - x_min) / 2, (y_max - y_min) / 2, half_height],
        group=SITE_GROUP,
        rgba=[0, 0, 0, 0],
    )
    return body


def handles_on(body: mujoco.MjsBody) -> list[Handle]:
    """The handles drawn on a body, in its frame. Found by mesh, so a house file has them too."""
    drawn = _handles_by_mesh()
    return [handle for geom in body.geoms for handle in drawn.get(geom.meshname, ())]


@cache
def _handles_by_mesh() -> dict[str, list[Handle]]:
    return {
        mesh_name(key, TINT): model.handles
        for kind in _WITH_DOOR
        for key, model in zip((kind, f"{kind} door"), _body_models(kind), strict=True)
    }


@cache
def _body_models(kind: str) -> tuple[BodyModel, BodyModel]:
    frame, leaf = BodyModel(), BodyModel()
    if kind in _WITH_DOOR:
        _WITH_DOOR[kind](frame, leaf, RECEPTACLE_KINDS[kind])
    else:
        _DOORLESS[kind](frame, RECEPTACLE_KINDS[kind])
    return frame, leaf


def _add_joint(spec: mujoco.MjSpec, door: mujoco.MjsBody, kind: ReceptacleKind) -> None:
    joint = door.add_joint(name=door.name, limited=mujoco.mjtLimited.mjLIMITED_TRUE)
    if kind.door == "slide":
        joint.type, joint.axis = mujoco.mjtJoint.mjJNT_SLIDE, [0, -1, 0]
        joint.range = (0, _DRAWER_TRAVEL)
        joint.damping, joint.frictionloss = 20, 5
    else:
        # On the left, because the robot carries its hand on the right.
        joint.pos = [-kind.width / 2, -kind.depth / 2 + _containers.DOOR_SETBACK, 0]
        joint.axis = [0, 0, -1]
        joint.range = hinge_range(spec, 0, pi / 2)
        joint.damping, joint.frictionloss = 2, 1
