"""Loads a scene into a back end, and moves its props and doors by our names."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.collision_geoms import fit_loops
from sbench_ros.world.backends.loading import UNSEEN_GROUP, bodies_of, load_scene, parking_of
from sbench_ros.world.geometry import geoms_of, hull_of, matrix_of, quaternion_of, travel_of
from sbench_ros.world.layout import ObjectSpec, Region, SceneSpec
from sbench_ros.world.settings import WorldSettings

RUG = 0.06  # m
_STILL = np.array([0.002] * 3 + [0.02] * 3)  # m/s and rad/s


class SceneEditor:
    """Moves props and doors. A prop is parked outside the house, carried by the hand, or loose."""

    def __init__(self, scene_spec: SceneSpec, settings: WorldSettings) -> None:
        self.backend = load_scene(scene_spec, settings)
        layout, self.shapes, self.has_hook = scene_spec.layout, scene_spec.shapes, settings.hook
        model = self._model = self.backend.model
        self.props = {prop: model.body(name).id for prop, name in bodies_of(scene_spec).items()}
        starts = model.jnt_qposadr[model.body_jntadr[list(self.props.values())]]
        self._starts: dict[ObjectSpec, int] = dict(zip(self.props, starts.tolist(), strict=True))
        self.furniture = {piece.name: model.body(piece.body).id for piece in layout.receptacles}
        self.floors = {0, *(model.body(room.body).id for room in layout.rooms)}
        self.room_doors = [model.body(name).id for name in layout.room_doors]
        self.backend.refresh()
        # iTHOR's floor is a body like any other, and so is a rug.
        for root in np.unique(model.body_rootid[model.geom_bodyid]).tolist():
            is_fixed = root and not model.body_dofnum[root] and root not in self.furniture.values()
            if is_fixed and hull_of(model, self.backend.data, root)[:, 2].max() < RUG:
                self.floors.add(root)
        self._doors = {
            piece.name: [model.joint(door).id for door in piece.doors]
            for piece in layout.receptacles
        }
        fit_loops(model, self.door_joints)
        # No box around a prop, however it is turned, reaches further from its body's origin.
        spans = (4 * math.hypot(*s.half_size) + math.hypot(*s.offset) for s in self.shapes.values())
        self._largest = max(spans, default=0.0)
        self._parking = parking_of(scene_spec)
        self._geoms = {prop: geoms_of(model, body) for prop, body in self.props.items()}
        self._loose = np.array([model.geom_contype, model.geom_conaffinity, model.geom_group])

    def reset(self) -> None:
        """Reset the back end, and park every prop."""
        self.backend.reset()
        for prop in self.props:
            self.park(prop)

    def opening(self, receptacle: str) -> float | None:
        """How far its most open door is open, from 0 to 1. None where there is no door."""
        shares = []
        for joint in self._doors[receptacle]:
            shut, wide = travel_of(self._model, joint)
            position = self.backend.data.qpos[self._model.jnt_qposadr[joint]]
            shares.append((position - shut) / (wide - shut))
        return float(max(shares)) if shares else None

    def set_opening(self, receptacle: str, share: float) -> None:
        for joint in self._doors[receptacle]:
            shut, wide = travel_of(self._model, joint)
            self.backend.data.qpos[self._model.jnt_qposadr[joint]] = shut + share * (wide - shut)
            self.backend.data.qvel[self._model.jnt_dofadr[joint]] = 0.0

    @property
    def leaves(self) -> dict[str, float]:
        """The joints of receptacles with several doors, which a robot moves one by one."""
        joints = [joint for joints in self._doors.values() if len(joints) > 1 for joint in joints]
        return {j.name: float(j.qpos[0]) for j in map(self.backend.data.joint, joints)}

    def set_joints(self, positions: Mapping[str, float]) -> None:
        """Set the robot's joints, and any of the `leaves`."""
        leaves = self.leaves.keys() & positions.keys()
        for name in leaves:
            self.backend.data.joint(name).qpos = positions[name]
        self.backend.set_joints({name: at for name, at in positions.items() if name not in leaves})

    @property
    def door_joints(self) -> list[int]:
        return [joint for joints in self._doors.values() for joint in joints]

    def frame_of(self, region: Region) -> tuple[Vector, Vector]:
        """A region's origin and axes in the world, as of the last `refresh`."""
        body = self.backend.data.body(region.body)
        axes = body.xmat.reshape(3, 3)
        return body.xpos + axes @ region.origin, axes @ matrix_of(region.rotation)

    def pose_of(self, prop: ObjectSpec) -> Vector:
        """Its body's position, then a quaternion with w first. Writing to it moves the prop."""
        pose: Vector = self.backend.data.qpos[self.address(prop)]
        return pose

    def pose_in_file(self, prop: ObjectSpec) -> Vector:
        pose: Vector = self._model.qpos0[self.address(prop)].copy()
        return pose

    def footing_of(self, prop: ObjectSpec) -> tuple[Vector, Vector]:
        """The middle of the base of its bounding box, and that box's axes."""
        pose, shape = self.pose_of(prop), self.shapes[prop]
        axes = matrix_of(pose[3:]) @ matrix_of(shape.rotation).T
        return pose[:3] - axes @ shape.offset, axes

    def bounds_of(self, prop: ObjectSpec) -> tuple[Vector, Vector]:
        """The lowest and the highest corner of a box around it, along the world's axes."""
        (footing, axes), size = self.footing_of(prop), self.shapes[prop].half_size
        centre, reach = footing + axes[:, 2] * size[2], np.abs(axes) @ size
        return centre - reach, centre + reach

    def upright(self, prop: ObjectSpec, footing: Vector, axes: Vector) -> Vector:
        """The pose that gives a prop this footing."""
        shape = self.shapes[prop]
        turn = quaternion_of(axes @ matrix_of(shape.rotation))
        return np.array([*(footing + axes @ shape.offset), *turn])

    def are_still(self, props: Iterable[ObjectSpec]) -> bool:
        return not self.moving(list(props))

    def moving(self, props: Sequence[ObjectSpec]) -> list[ObjectSpec]:
        starts = self._model.body_dofadr[[self.props[prop] for prop in props]]
        speeds = np.abs(self.backend.data.qvel[starts[:, None] + np.arange(6)])
        return [props[index] for index in np.flatnonzero(~(speeds < _STILL).all(axis=1)).tolist()]

    def near(self, props: Sequence[ObjectSpec], point: Vector, reach: float) -> list[ObjectSpec]:
        """The props that may come within reach of a point, seen from above. It errs toward more."""
        positions = self.backend.data.qpos[self.addresses(props)[:, :2]]
        is_near = np.linalg.norm(positions - point[:2], axis=1) < reach + self._largest
        return [props[index] for index in np.flatnonzero(is_near).tolist()]

    def halt(self, prop: ObjectSpec, pose: Vector) -> None:
        """Put a prop somewhere with no speed."""
        self.pose_of(prop)[:] = pose
        self.backend.data.qvel[self._model.body_dofadr[self.props[prop]] :][:6] = 0.0

    def release(self, prop: ObjectSpec, pose: Vector) -> None:
        """Leave a prop to physics."""
        self._place(prop, pose, loose=True, seen=True)

    def carry(self, prop: ObjectSpec, pose: Vector) -> None:
        """Hold a prop still in the air."""
        self._place(prop, pose, loose=False, seen=True)

    def park(self, prop: ObjectSpec) -> None:
        """Take a prop out of the house, out of sight and out of the physics."""
        self._place(prop, np.array([*self._parking[prop], 1, 0, 0, 0]), loose=False, seen=False)

    @contextmanager
    def suspended(self, props: Sequence[ObjectSpec]) -> Iterator[None]:
        """Take loose props out of the physics for a while. They stay where they are."""
        model, bodies = self._model, [self.props[prop] for prop in props]
        is_theirs = np.isin(model.body_rootid, bodies)
        geoms = np.flatnonzero(is_theirs[model.geom_bodyid])
        usual = model.geom_contype[geoms], model.geom_conaffinity[geoms]
        model.geom_contype[geoms] = model.geom_conaffinity[geoms] = 0
        model.body_gravcomp[is_theirs] = 1.0
        try:
            yield
        finally:
            model.geom_contype[geoms], model.geom_conaffinity[geoms] = usual
            model.body_gravcomp[is_theirs] = 0.0
            # They fell asleep apart from what they touch, which MuJoCo does not allow. A speed of
            # minus zero wakes a body.
            speeds, starts = self.backend.data.qvel, model.body_dofadr[bodies]
            speeds[starts[speeds[starts] == 0]] = -0.0

    def address(self, prop: ObjectSpec) -> slice:
        """The slice of `qpos` that holds a prop's pose."""
        start = self._starts[prop]
        return slice(start, start + 7)

    def addresses(self, props: Iterable[ObjectSpec]) -> NDArray[np.intp]:
        """A row for each prop, with the indices of its pose in `qpos`."""
        return np.array([self._starts[prop] for prop in props], np.intp)[:, None] + np.arange(7)

    def _place(self, prop: ObjectSpec, pose: Vector, *, loose: bool, seen: bool) -> None:
        model, body, geoms = self._model, self.props[prop], self._geoms[prop]
        contype, conaffinity, group = self._loose[:, geoms]
        model.geom_contype[geoms] = contype if loose else 0
        model.geom_conaffinity[geoms] = conaffinity if loose else 0
        model.geom_group[geoms] = group if seen else UNSEEN_GROUP
        model.body_gravcomp[model.body_rootid == body] = 0.0 if loose else 1.0
        self.halt(prop, pose)
