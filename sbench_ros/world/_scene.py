"""The `builtin` back end. It loads, applies, steps and maps names, and decides nothing."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import NDArray

from sbench_ros.contract._perception import EXO, WRIST, Pose
from sbench_ros.world._house import build_house, prop_body, receptacle_body
from sbench_ros.world._layout import Prop, Stage
from sbench_ros.world._models import ARM_HOME, ROBOT_PREFIX

Vector = NDArray[np.float64]

_ARM = tuple(f"fr3_joint{number}" for number in range(1, 8))
_FINGERS = ("finger_left", "finger_right")
_BASE = ("base_x", "base_y", "base_theta")
_FINGERS_OPEN = 0.0425
_UNSEEN_GROUP = 5


@dataclass(frozen=True)
class Fitting:
    """A receptacle's body, the site that spans its region, and its door's joint if it has one."""

    body: int
    region: int
    door: int | None


class Scene:
    """One compiled house. A prop is parked outside it, carried by the hand, or loose."""

    links = ("base", *(f"fr3_link{number}" for number in range(8)), "hand")

    def __init__(self, stage: Stage) -> None:
        self.model = model = build_house(stage).compile()
        self.data = mujoco.MjData(model)
        self.props = {prop: model.body(prop_body(i)).id for i, prop in enumerate(stage.props)}
        self.fittings = {
            piece.name: self._fitting(receptacle_body(index))
            for index, piece in enumerate(stage.layout.receptacles)
        }
        self.floors = {model.body(f"room_{i}").id for i in range(len(stage.layout.rooms))}
        self.cameras = {
            EXO: model.camera(f"{ROBOT_PREFIX}exo_camera_1").id,
            WRIST: model.camera(f"{ROBOT_PREFIX}wrist_camera").id,
        }
        self.link_bodies = {link: model.body(ROBOT_PREFIX + link).id for link in self.links}
        self._grasp = model.site(f"{ROBOT_PREFIX}grasp_site").id
        self._joints = {name: model.joint(ROBOT_PREFIX + name) for name in _BASE + _ARM + _FINGERS}
        self._geoms = {
            prop: np.flatnonzero(model.geom_bodyid == body) for prop, body in self.props.items()
        }
        self._loose = (
            model.geom_contype.copy(),
            model.geom_conaffinity.copy(),
            model.geom_group.copy(),
        )

    def reset(self) -> None:
        """Forget everything: the props are parked, the doors shut and the arm at home."""
        mujoco.mj_resetData(self.model, self.data)
        for prop in self.props:
            self.park(prop)
        self.set_joints(dict(zip(_ARM, ARM_HOME, strict=True)))
        self.set_grip(None)

    def step(self, count: int) -> None:
        mujoco.mj_step(self.model, self.data, nstep=count)

    def refresh(self) -> None:
        """Bring every pose up to date with the joints."""
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_comPos(self.model, self.data)
        mujoco.mj_camlight(self.model, self.data)

    @property
    def base(self) -> Pose:
        return Pose(*(float(self.data.qpos[self._joints[name].qposadr[0]]) for name in _BASE))

    @property
    def joints(self) -> dict[str, float]:
        """The arm's and the fingers'."""
        qpos = self.data.qpos
        return {name: float(qpos[self._joints[name].qposadr[0]]) for name in _ARM + _FINGERS}

    @property
    def grasp_point(self) -> Vector:
        self.refresh()
        return np.array(self.data.site_xpos[self._grasp])

    def set_base(self, pose: Pose) -> None:
        self.set_joints(dict(zip(_BASE, (pose.x, pose.y, pose.yaw), strict=True)))

    def set_grip(self, width: float | None) -> None:
        """Close the fingers to a width, or open them."""
        each = _FINGERS_OPEN if width is None else min(width / 2, 0.9 * _FINGERS_OPEN)
        self.set_joints(dict.fromkeys(_FINGERS, each))

    def set_joints(self, positions: Mapping[str, float]) -> None:
        """Put robot joints somewhere, and command them to stay there."""
        for name, position in positions.items():
            joint = self._joints[name]
            self.data.qpos[joint.qposadr[0]] = position
            self.data.qvel[joint.dofadr[0]] = 0.0
            self.data.actuator(ROBOT_PREFIX + name).ctrl = position

    def opening(self, receptacle: str) -> float | None:
        """How far its door is open, from 0 to 1. None where there is no door."""
        door = self.fittings[receptacle].door
        if door is None:
            return None
        return float(self.data.qpos[self.model.jnt_qposadr[door]] / self.model.jnt_range[door, 1])

    def set_opening(self, receptacle: str, share: float) -> None:
        door = self.fittings[receptacle].door
        self.data.qpos[self.model.jnt_qposadr[door]] = share * self.model.jnt_range[door, 1]
        self.data.qvel[self.model.jnt_dofadr[door]] = 0.0

    def pose_of(self, prop: Prop) -> Vector:
        """Position, then a quaternion with w first. Writing to it moves the prop."""
        start = self.model.jnt_qposadr[self.model.body_jntadr[self.props[prop]]]
        pose: Vector = self.data.qpos[start : start + 7]
        return pose

    def velocity_of(self, prop: Prop) -> Vector:
        start = self.model.body_dofadr[self.props[prop]]
        velocity: Vector = self.data.qvel[start : start + 6]
        return velocity

    def release(self, prop: Prop, pose: Vector) -> None:
        """Leave a prop to physics."""
        self._place(prop, pose, loose=True, seen=True)

    def carry(self, prop: Prop, pose: Vector) -> None:
        """Hold a prop still in the air."""
        self._place(prop, pose, loose=False, seen=True)

    def park(self, prop: Prop) -> None:
        """Take a prop out of the house, out of sight and out of the physics."""
        outside = upright(self.model.body_pos[self.props[prop]], 0.0)
        self._place(prop, outside, loose=False, seen=False)

    def _place(self, prop: Prop, pose: Vector, *, loose: bool, seen: bool) -> None:
        model, geoms = self.model, self._geoms[prop]
        contype, conaffinity, group = (values[geoms] for values in self._loose)
        model.geom_contype[geoms] = contype if loose else 0
        model.geom_conaffinity[geoms] = conaffinity if loose else 0
        model.geom_group[geoms] = group if seen else _UNSEEN_GROUP
        model.body_gravcomp[self.props[prop]] = 0.0 if loose else 1.0
        self.pose_of(prop)[:] = pose
        self.velocity_of(prop)[:] = 0.0

    def _fitting(self, name: str) -> Fitting:
        door = mujoco.mj_name2id(self.model, mujoco.mjtObj.mjOBJ_JOINT, f"{name}_door")
        region = self.model.site(f"{name}_region").id
        return Fitting(self.model.body(name).id, region, door if door >= 0 else None)


def upright(position: Vector, yaw: float) -> Vector:
    """The pose of a prop that stands as it was modelled."""
    return np.array([*position, math.cos(yaw / 2), 0.0, 0.0, math.sin(yaw / 2)])
