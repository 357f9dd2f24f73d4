"""The `builtin` back end: plain MuJoCo, with our own robot."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from sbench_ros.core.perception import EXO, WRIST, Pose
from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.base import HEIGHT, WIDTH
from sbench_ros.world.backends.builtin_physics import add_gear, refit
from sbench_ros.world.backends.collision_geoms import CORE, add_core, add_hook, add_loops
from sbench_ros.world.backends.contacts import Contacts
from sbench_ros.world.backends.robot_parts import ARM, BASE, RobotParts, find_joints, solids_named
from sbench_ros.world.geometry import geoms_of, is_solid
from sbench_ros.world.houses.models import ARM_HOME, ROBOT_PREFIX, add_robot
from sbench_ros.world.profiling import metered

_FINGERS = ("finger_left", "finger_right")
_FINGERS_OPEN = 0.0425
# MuJoCo's cameras look along -z with y up.
_TO_OPTICAL = np.diag([1.0, -1.0, -1.0])
_FLAG = mujoco.mjtRndFlag


class BuiltinBackend:
    """Implements `SimBackend`, which documents each member."""

    def __init__(self, spec: mujoco.MjSpec) -> None:
        add_loops(spec)
        add_robot(spec)
        add_hook(spec)
        add_core(spec)
        add_gear(spec, *(ROBOT_PREFIX + finger for finger in _FINGERS))
        spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
        self.model = model = spec.compile()
        self.data = mujoco.MjData(model)
        arm = [*(f"fr3_link{number}" for number in range(8)), "hand"]
        self.links = {"base_link": model.body(f"{ROBOT_PREFIX}base").id}
        self.links |= {link: model.body(ROBOT_PREFIX + link).id for link in arm}
        robot = geoms_of(model, self.links["base_link"])
        self.parts = _parts_of(model, robot)
        model.geom_contype[robot] = model.geom_conaffinity[robot] = 0
        self._cameras = {
            EXO: model.camera(f"{ROBOT_PREFIX}exo_camera_1").id,
            WRIST: model.camera(f"{ROBOT_PREFIX}wrist_camera").id,
        }
        self._joints = {name: model.joint(ROBOT_PREFIX + name) for name in BASE + ARM + _FINGERS}
        self._contacts = Contacts(model)
        self._option = mujoco.MjvOption()
        self._option.sitegroup[:] = 0

    @property
    def base(self) -> Pose:
        return Pose(*(float(self.data.qpos[self._joints[name].qposadr[0]]) for name in BASE))

    @property
    def joints(self) -> dict[str, float]:
        qpos = self.data.qpos
        return {name: float(qpos[self._joints[name].qposadr[0]]) for name in ARM + _FINGERS}

    @property
    def closure(self) -> float:
        gap = sum(self.data.qpos[self._joints[name].qposadr[0]] for name in _FINGERS)
        return min(max(1.0 - float(gap) / (2 * _FINGERS_OPEN), 0.0), 1.0)

    @property
    def grasp_point(self) -> Vector:
        return np.array(self.data.site_xpos[self.parts.grasp_site])

    def reset(self) -> None:
        mujoco.mj_resetData(self.model, self.data)
        self.set_joints(dict(zip(ARM, ARM_HOME, strict=True)))
        self.set_grip(None)

    def set_base(self, pose: Pose) -> None:
        self.set_joints(dict(zip(BASE, (pose.x, pose.y, pose.yaw), strict=True)))

    def set_joints(self, positions: Mapping[str, float]) -> None:
        for name, position in positions.items():
            joint = self._joints[name]
            self.data.qpos[joint.qposadr[0]] = position
            self.data.qvel[joint.dofadr[0]] = 0.0
            self.data.actuator(ROBOT_PREFIX + name).ctrl = position

    def set_grip(self, width: float | None) -> None:
        each = _FINGERS_OPEN if width is None else min(width / 2, 0.9 * _FINGERS_OPEN)
        self.set_joints(dict.fromkeys(_FINGERS, each))

    def set_closure(self, share: float) -> None:
        self.set_joints(dict.fromkeys(_FINGERS, (1.0 - share) * _FINGERS_OPEN))

    def fit_for_contact(self) -> None:
        refit(self.model, self.data, self.parts)

    def step(self, count: int) -> None:
        with metered("stepping"):
            mujoco.mj_step(self.model, self.data, nstep=count)

    def refresh(self) -> None:
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_comPos(self.model, self.data)
        mujoco.mj_camlight(self.model, self.data)

    def bodies_below(self) -> Mapping[int, set[int]]:
        return self._contacts.bodies_below(self.data)

    def camera_pose(self, camera: str) -> tuple[Vector, Vector]:
        index = self._cameras[camera]
        return self.data.cam_xpos[index], self.data.cam_xmat[index].reshape(3, 3) @ _TO_OPTICAL

    def focal_length(self, camera: str) -> float:
        field = float(self.model.cam_fovy[self._cameras[camera]])
        return HEIGHT / 2 / math.tan(math.radians(field) / 2)

    def pixels(self, camera: str) -> NDArray[np.uint8]:
        with metered("rendering"):
            self._renderer.update_scene(self.data, self._cameras[camera], self._option)
            image: NDArray[np.uint8] = self._renderer.render()
        return image

    def geoms_in_view(self, camera: str) -> NDArray[np.int32]:
        """The geom in each pixel, decoded here: MuJoCo's own mode loops over geoms in Python."""
        scene = self._renderer.scene
        scene.flags[_FLAG.mjRND_SEGMENT] = scene.flags[_FLAG.mjRND_IDCOLOR] = True
        try:
            colours = self.pixels(camera).tobytes() + b"\0"
        finally:
            scene.flags[_FLAG.mjRND_SEGMENT] = scene.flags[_FLAG.mjRND_IDCOLOR] = False
        # A pixel's three bytes, and one of the next, read as one number.
        codes = np.ndarray(HEIGHT * WIDTH, "<u4", colours, strides=3) & 0xFFFFFF
        starts = np.flatnonzero(np.r_[True, codes[1:] != codes[:-1]])
        shown, runs = np.unique(codes[starts], return_inverse=True)
        drawn = scene.geoms
        geoms = np.array([drawn[code - 1].objid if code else -1 for code in shown], np.int32)
        return np.repeat(geoms[runs], np.diff(starts, append=codes.size)).reshape(HEIGHT, WIDTH)

    def close(self) -> None:
        if renderer := self.__dict__.pop("_renderer", None):
            renderer.close()

    @cached_property
    def _renderer(self) -> Any:
        renderer = mujoco.Renderer(self.model, HEIGHT, WIDTH, max_geom=self.model.ngeom + 100)
        for flag in (_FLAG.mjRND_SHADOW, _FLAG.mjRND_REFLECTION, _FLAG.mjRND_SKYBOX):
            renderer.scene.flags[flag] = False
        return renderer


def _parts_of(model: Any, geoms: NDArray[np.intp]) -> RobotParts:
    root, core = model.body(f"{ROBOT_PREFIX}base"), model.body(CORE)
    solids = geoms[is_solid(model)[geoms] | (model.geom_bodyid[geoms] == core.id)]
    left, right = (solids_named(model, solids, ROBOT_PREFIX + finger) for finger in _FINGERS)
    return RobotParts(
        root.id,
        *find_joints(model),
        solids=solids,
        fingers=(left, right),
        grasp_site=model.site(f"{ROBOT_PREFIX}grasp_site").id,
        grip_servos=np.array([model.actuator(ROBOT_PREFIX + finger).id for finger in _FINGERS]),
        grip_controls=(_FINGERS_OPEN, 0.0),
        home=ARM_HOME,
        skirt=model.geom(f"{ROBOT_PREFIX}skirt").id,
    )
