"""Unseen geometry that collides only when the robot is embodied.

One gripper cannot hold both an object and a handle. So the wrist has a hook, and every door has a
loop for it. The handles that the catalogue draws get solids too, for fingers to pinch. Each fitting
is a massless body of its own, which leaves the rest of a model as it is.
"""

from typing import Any

import mujoco
import numpy as np

from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.robot_parts import PREFIX, Ids
from sbench_ros.world.geometry import UP, is_solid, points_of_all, quaternion_of, travel_of
from sbench_ros.world.houses.models import handles_on

HOOK = f"{PREFIX}hook"
CORE = f"{PREFIX}core"
PLAY = 0.006  # m between the hook and each side of a loop.

_HANDLES = "/drawn_handles"
_HOOK_RADIUS = 0.012
_HOOK_ON_WRIST = (0.185, 0.03, 0.0)
_CORE_RADIUS = 0.13
_BAR = (0.006, 0.04, 0.018)  # Half sizes: out of the door, along it, and up.
_FROM_EDGE = 0.05
_HANDY_HEIGHT = 0.9
_GROUP = 3
_TYPE = mujoco.mjtGeom


def loop_of(door: str) -> str:
    """The body of a door's loop. Its x points the way that the door opens."""
    return f"{door}/loop"


def add_loops(spec: mujoco.MjSpec) -> None:
    """Add a loop at each joint that is not free. Before the robot is added, those are the doors."""
    for joint in [j for j in spec.joints if j.name and j.type != mujoco.mjtJoint.mjJNT_FREE]:
        loop = _add_body(joint.parent, loop_of(joint.name))
        for side in (-1, 1):
            _add_geom(loop, _TYPE.mjGEOM_BOX, _BAR, (side * (_HOOK_RADIUS + PLAY + _BAR[0]), 0, 0))


def add_handles(spec: mujoco.MjSpec) -> None:
    for body in list(spec.bodies):
        if handles := handles_on(body):
            fitting = _add_body(body, body.name + _HANDLES)
            for handle in handles:
                kind = _TYPE.mjGEOM_SPHERE if handle.is_round else _TYPE.mjGEOM_BOX
                _add_geom(fitting, kind, handle.half_size, handle.centre)


def handle_geoms(model: Any) -> Ids:
    bodies = [body for body in range(model.nbody) if model.body(body).name.endswith(_HANDLES)]
    return np.flatnonzero(np.isin(model.geom_bodyid, bodies))


def add_hook(spec: mujoco.MjSpec) -> None:
    hook = _add_body(spec.body(f"{PREFIX}fr3_link6"), HOOK, _HOOK_ON_WRIST)
    _add_geom(hook, _TYPE.mjGEOM_SPHERE, (_HOOK_RADIUS, 0, 0), (0, 0, 0))


def add_core(spec: mujoco.MjSpec) -> None:
    """Add the cylinder that stops the built-in base at furniture, under which its skirt passes."""
    core = _add_body(spec.body(f"{PREFIX}base"), CORE)
    _add_geom(core, _TYPE.mjGEOM_CYLINDER, (_CORE_RADIUS, 0.145, 0), (0, 0, 0.165))


def fit_loops(model: Any, doors: list[int]) -> None:
    """Put each loop where a handle belongs: on the door's outer face, far from any hinge."""
    data = mujoco.MjData(model)
    data.qpos[model.jnt_qposadr[doors]] = [travel_of(model, door)[0] for door in doors]
    mujoco.mj_kinematics(model, data)
    for door in doors:
        leaf, loop = data.body(model.jnt_bodyid[door]), model.body(loop_of(model.joint(door).name))
        geoms = np.flatnonzero((model.body_weldid[model.geom_bodyid] == leaf.id) & is_solid(model))
        if len(geoms):
            position, axes = _loop_pose(model, data, door, points_of_all(model, data, geoms))
            own = leaf.xmat.reshape(3, 3)
            loop.pos, loop.quat = (position - leaf.xpos) @ own, quaternion_of(own.T @ axes)


def _loop_pose(model: Any, data: Any, door: int, points: Vector) -> tuple[Vector, Vector]:
    shut, wide = travel_of(model, door)
    out, anchor = np.sign(wide - shut) * data.xaxis[door], data.xanchor[door]
    is_hinged = model.jnt_type[door] == mujoco.mjtJoint.mjJNT_HINGE
    if is_hinged:
        _, _, directions = np.linalg.svd(points - points.mean(axis=0))
        normal = directions[2]
        out = normal * np.sign(normal @ np.cross(out, points.mean(axis=0) - anchor))
    heading = np.arctan2(out[1], out[0])
    out = np.array([np.cos(heading), np.sin(heading), 0.0])
    axes = np.column_stack([out, np.cross(UP, out), UP])
    local = (points - anchor) @ axes
    low, high = local.min(axis=0), local.max(axis=0)
    edge = max(low[1], high[1], key=abs)
    along = edge - np.sign(edge) * _FROM_EDGE if is_hinged else 0.25 * low[1] + 0.75 * high[1]
    inset = min(0.1, (high[2] - low[2]) / 2)
    height = np.clip(_HANDY_HEIGHT - anchor[2], low[2] + inset, high[2] - inset)
    return anchor + axes @ (high[0] + _HOOK_RADIUS + 2 * PLAY, along, height), axes


def _add_body(parent: Any, name: str, position: Any = (0.0, 0.0, 0.0)) -> Any:
    # Without an `ipos`, a scene's `boundmass` would hang a weight far from the body.
    return parent.add_body(name=name, pos=position, ipos=(0.0, 0.0, 0.0))


def _add_geom(body: Any, kind: Any, size: Any, position: Any) -> None:
    body.add_geom(
        type=kind, size=size, pos=position, contype=0, conaffinity=0, mass=0, group=_GROUP
    )
