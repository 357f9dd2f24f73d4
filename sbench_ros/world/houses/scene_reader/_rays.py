"""Casts rays at a scene's fixtures, as the file has them or with their doors shut."""

import copy
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from sbench_ros.world.arrays import Vector
from sbench_ros.world.geometry import geoms_of, is_solid, points_of_all, travel_of
from sbench_ros.world.houses.scene_reader._floors import Floors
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
_STRIDES = np.arange(0.6, 4.0, 0.15)  # m along a ray, at which it may be over open floor.
_JOINT = mujoco.mjtJoint


@dataclass(frozen=True, eq=False)
class Leaf:
    """What a joint moves, when shut. It is thinnest along `normal`."""

    points: Vector
    centre: Vector
    normal: Vector
    thickness: float


class Rays:
    def __init__(self, scene: SceneBodies, floors: Floors) -> None:
        self._floors, self._has_former_names = floors, scene.has_former_names
        # Rays choose geoms by group and skip transparent ones, so they get a model of their own.
        self.model = model = copy.copy(scene.model)
        roots = model.body_rootid[model.geom_bodyid]
        is_loose = np.isin(roots, [body.id for body in scene.bodies if body.is_object])
        model.geom_group[:] = ~is_solid(model) | is_loose
        model.geom_rgba[:, 3], model.geom_matid[:] = 1.0, -1
        self.as_filed, self.shut = scene.data, mujoco.MjData(model)
        self._opened = mujoco.MjData(model)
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

    def leaf_of(self, joint: int) -> Leaf:
        model = self.model
        moved = model.body_weldid[model.geom_bodyid] == model.jnt_bodyid[joint]
        solid = moved & is_solid(model)
        points = points_of_all(model, self.shut, np.flatnonzero(solid if solid.any() else moved))
        centre = (points.min(axis=0) + points.max(axis=0)) / 2
        # Its body's own axes serve where a handle's many points tilt the principal ones.
        principal = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2]
        ways = np.vstack([self.shut.xmat[model.jnt_bodyid[joint]].reshape(3, 3).T, principal])
        widths = np.ptp(points @ ways.T, axis=0)
        return Leaf(points, centre, ways[widths.argmin()], float(widths.min()))

    def opened(self, joints: Iterable[int]) -> Any:
        """The state with these doors wide open and all others shut, until the next call."""
        self._opened.qpos[:] = self.shut.qpos
        for joint in joints:
            self._opened.qpos[self.model.jnt_qposadr[joint]] = travel_of(self.model, joint)[1]
        mujoco.mj_kinematics(self.model, self._opened)
        return self._opened

    def is_clear(self, data: Any, start: Vector, end: Vector) -> bool:
        length = float(np.linalg.norm(end - start))
        return self.cast(data, start, (end - start) / length)[0] > length

    def cast(self, data: Any, start: Vector, direction: Vector) -> tuple[float, int]:
        """How far a ray goes, and the body that it meets, or -1."""
        geom = np.zeros(1, dtype=np.int32)
        distance = mujoco.mj_ray(self.model, data, start, direction, _SOLID_ONLY, 1, -1, geom)
        return (distance, self.model.geom_bodyid[geom[0]]) if distance >= 0 else (OPEN_SKY, -1)

    def cast_within(
        self, data: Any, start: Vector, direction: Vector, around: SceneBody
    ) -> tuple[float, int]:
        with self._all_of(around):
            return self.cast(data, start, direction)

    def openness(self, data: Any, point: Vector, around: SceneBody) -> float:
        """The share of upward and sideways rays from a point that get out of a body."""
        with self._all_of(around):
            lengths = np.array([self.cast(data, point, way)[0] for way in _SKY])
        ends, (low, high) = point + lengths[:, None] * _SKY, around.bounds
        is_out = ((ends < low - _BACKING) | (ends > high + _BACKING)).any(axis=1)
        if not (around.is_object or self._has_former_names):
            # The bounds of a fitted kitchen, or of all the walls, also hold the robot's floor.
            spans = lengths * np.hypot(*_SKY[:, :2].T)
            headings = _SKY[:, :2] / np.hypot(*_SKY[:, :2].T)[:, None]
            is_floor = self._floors.is_roomy(point[:2] + _STRIDES[:, None, None] * headings)
            is_out |= (is_floor & (_STRIDES[:, None] < spans)).any(axis=0)
        return float(is_out.mean())

    @contextmanager
    def _all_of(self, body: SceneBody) -> Iterator[None]:
        """Let rays meet a body wholly. It may be loose, or closed by a panel that is only drawn."""
        geoms = geoms_of(self.model, body.id)
        groups, self.model.geom_group[geoms] = self.model.geom_group[geoms], 0
        yield
        self.model.geom_group[geoms] = groups
