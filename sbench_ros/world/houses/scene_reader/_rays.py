"""Casts rays at a scene's fixtures, as the file has them or with their doors shut."""

import copy
from typing import Any

import mujoco
import numpy as np

from sbench_ros.world.arrays import Vector
from sbench_ros.world.geometry import geoms_of, is_solid, travel_of
from sbench_ros.world.houses.scene_reader.bodies import SceneBodies, SceneBody
from sbench_ros.world.layout import OPEN_SKY

SEALED = 0.03  # The share of rays that may leave a closed space by its cracks.

_SOLID_ONLY = np.array([1, 0, 0, 0, 0, 0], dtype=np.uint8)
_BACKING = 0.1  # A wall so near closes a cabinet that has no back.
_SMALLEST_DOOR = 0.1
_HEIGHTS = (np.arange(96) + 0.5) / 96
_TURNS = np.arange(96) * np.pi * (3 - np.sqrt(5))
_SKY = np.column_stack(
    [*(np.sqrt(1 - _HEIGHTS**2) * [np.cos(_TURNS), np.sin(_TURNS)]), _HEIGHTS]
).copy()
_JOINT = mujoco.mjtJoint


class Rays:
    def __init__(self, scene: SceneBodies) -> None:
        # Rays choose geoms by group and skip transparent ones, so they get a model of their own.
        self.model = model = copy.copy(scene.model)
        roots = model.body_rootid[model.geom_bodyid]
        is_loose = np.isin(roots, [body.id for body in scene.bodies if body.is_object])
        model.geom_group[:] = ~is_solid(model) | is_loose
        model.geom_rgba[:, 3], model.geom_matid[:] = 1.0, -1
        self.as_filed, self.shut = scene.data, mujoco.MjData(model)
        for body in (body for body in scene.bodies if not body.is_object):
            for joint in self.doors_of(body):
                self.shut.qpos[model.jnt_qposadr[joint]] = travel_of(model, joint)[0]
        mujoco.mj_kinematics(model, self.shut)

    def doors_of(self, body: SceneBody) -> list[int]:
        """The joints of its doors, lids and drawers. A knob or a handle is too small to be one."""
        model = self.model
        welds = model.body_weldid[model.geom_bodyid]
        return [
            joint
            for joint in np.flatnonzero(model.body_rootid[model.jnt_bodyid] == body.id).tolist()
            if model.jnt_type[joint] in (_JOINT.mjJNT_HINGE, _JOINT.mjJNT_SLIDE)
            and model.jnt_limited[joint]
            and model.joint(joint).name
            and model.geom_rbound[welds == model.jnt_bodyid[joint]].max(initial=0) > _SMALLEST_DOOR
        ]

    def cast(self, data: Any, start: Vector, direction: Vector) -> tuple[float, int]:
        """How far a ray goes, and the body that it meets, or -1."""
        geom = np.zeros(1, dtype=np.int32)
        distance = mujoco.mj_ray(self.model, data, start, direction, _SOLID_ONLY, 1, -1, geom)
        return (distance, self.model.geom_bodyid[geom[0]]) if distance >= 0 else (OPEN_SKY, -1)

    def openness(self, data: Any, point: Vector, around: SceneBody) -> float:
        """The share of upward and sideways rays from a point that get out of a body."""
        geoms = geoms_of(self.model, around.id)
        groups = self.model.geom_group[geoms]
        # The body may be loose, or be closed by a panel that is only drawn.
        self.model.geom_group[geoms] = 0
        ends = point + [self.cast(data, point, way)[0] * way for way in _SKY]
        self.model.geom_group[geoms] = groups
        low, high = around.bounds
        return float(((ends < low - _BACKING) | (ends > high + _BACKING)).any(axis=1).mean())
