"""The `SimBackend` over MolmoSpaces' env, robot and cameras."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from sbench_ros.core.perception import EXO, WRIST, Pose
from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.base import HEIGHT, WIDTH
from sbench_ros.world.backends.molmospaces import _workarounds
from sbench_ros.world.backends.molmospaces._robot import (
    DRIVER,
    GRIPPER,
    compile_with_robot,
    gripper_joints,
    measure_linkage,
    parts_of,
    robot_config,
)
from sbench_ros.world.backends.molmospaces._support import Support
from sbench_ros.world.backends.robot_parts import ARM, PREFIX
from sbench_ros.world.profiling import metered

_CAMERAS = {EXO: "exo_camera_1", WRIST: "wrist_camera"}
_DRIVER = DRIVER.removeprefix(GRIPPER)
_LINKS = {
    "base_link": f"{PREFIX}base",
    **{f"fr3_link{number}": f"{PREFIX}fr3_link{number}" for number in range(8)},
    "hand": f"{GRIPPER}base",
}


class MolmoBackend:
    """Implements `SimBackend`, which documents each member."""

    def __init__(self, spec: mujoco.MjSpec, scene_file: Path, robot_dir: Path) -> None:
        _workarounds.load()
        self._linkage = measure_linkage(robot_dir)
        config = robot_config(robot_dir)
        model, solids = compile_with_robot(spec, config)
        self.model, self.parts = model, parts_of(model, solids, config.init_qpos["arm"])
        self._env = _open_env(model, scene_file, config)
        self.data = self._env.current_data
        self._robot = self._env.current_robot
        self._base = self._robot.robot_view.base
        self._support = Support(model)
        self._fingers = gripper_joints(model)
        names = {joint: model.joint(joint).name for joint in self._fingers}
        fingers = {name.removeprefix(GRIPPER): joint for joint, name in names.items() if name}
        self._joints = {name: model.joint(PREFIX + name).id for name in ARM} | fingers
        self.links = {frame: int(model.body(body).id) for frame, body in _LINKS.items()}
        self._command: dict[str, Vector] = {}
        self._changed = True
        self.reset()

    @property
    def base(self) -> Pose:
        return Pose(*self._base.joint_pos.tolist())

    @property
    def joints(self) -> dict[str, float]:
        qpos, addresses = self.data.qpos, self.model.jnt_qposadr
        return {name: float(qpos[addresses[joint]]) for name, joint in self._joints.items()}

    @property
    def closure(self) -> float:
        angle = self.data.qpos[self.model.jnt_qposadr[self._joints[_DRIVER]]]
        return self._linkage.command_for_driver(angle) / float(self.parts.grip_controls[1])

    @property
    def grasp_point(self) -> Vector:
        return np.array(self.data.site(f"{GRIPPER}grasp_site").xpos)

    def reset(self) -> None:
        # Not `env.reset`, which also solves for the contacts of props that are yet to be placed.
        mujoco.mj_resetData(self.model, self.data)
        self._command = {"base": np.zeros(3), "arm": np.zeros(len(ARM)), "gripper": np.zeros(1)}
        self.set_joints(dict(zip(ARM, self.parts.home, strict=True)))
        self.set_grip(None)
        self.refresh()

    def set_base(self, pose: Pose) -> None:
        self._base.joint_pos = self._command["base"] = np.array([pose.x, pose.y, pose.yaw])
        self._base.joint_vel = np.zeros(3)
        self._changed = True

    def set_joints(self, positions: Mapping[str, float]) -> None:
        if _DRIVER in positions:
            self._set_gripper(self._linkage.command_for_driver(positions[_DRIVER]))
        for name, position in positions.items():
            self._put(self._joints[name], position)
            if name in ARM:
                self._command["arm"][ARM.index(name)] = position

    def set_grip(self, width: float | None) -> None:
        self._set_gripper(0.0 if width is None else self._linkage.command_for_width(width))

    def set_closure(self, share: float) -> None:
        self._set_gripper(share * self.parts.grip_controls[1])

    def fit_for_contact(self) -> None:
        """Change nothing, so that it stays the robot that policies were trained with."""

    def step(self, count: int) -> None:
        if count <= 0:
            return
        # Its controllers hold absolute positions, so one output serves until the next command.
        # Asking again would round the yaw anew, and two short steps would differ from a long one.
        if self._changed:
            self._robot.update_control(self._command)
            self._robot.compute_control()
            self._changed = False
        with metered("stepping"):
            self._env.step(count)

    def refresh(self) -> None:
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_comPos(self.model, self.data)
        mujoco.mj_camlight(self.model, self.data)

    def bodies_below(self) -> Mapping[int, set[int]]:
        return self._support.bodies_below(self.data)

    def camera_pose(self, camera: str) -> tuple[Vector, Vector]:
        pose = self._aim(camera).get_pose()
        return pose[:3, 3], pose[:3, :3]

    def focal_length(self, camera: str) -> float:
        field = self._env.camera_manager.registry[_CAMERAS[camera]].fov
        return HEIGHT / 2 / math.tan(math.radians(field) / 2)

    def pixels(self, camera: str) -> NDArray[np.uint8]:
        with metered("rendering"):
            image: NDArray[np.uint8] = self._env.render_rgb_frame(self._aim(camera).name)
        return image

    def geoms_in_view(self, camera: str) -> NDArray[np.int32]:
        with metered("rendering"):
            labels = self._env.render_segmentation_frame(self._aim(camera).name)
        is_geom = labels[..., 1] == int(mujoco.mjtObj.mjOBJ_GEOM)
        return np.where(is_geom, labels[..., 0], -1).astype(np.int32, copy=False)

    def close(self) -> None:
        _workarounds.close(self._env)

    def _aim(self, camera: str) -> Any:
        self.refresh()
        return _workarounds.aim(self._env, _CAMERAS[camera])

    def _set_gripper(self, command: float) -> None:
        self._command["gripper"] = np.array([command])
        for joint, position in zip(self._fingers, self._linkage.positions_at(command), strict=True):
            self._put(joint, position)

    def _put(self, joint: int, position: float) -> None:
        self.data.qpos[self.model.jnt_qposadr[joint]] = position
        self.data.qvel[self.model.jnt_dofadr[joint]] = 0.0
        self._changed = True


def _open_env(model: Any, scene_file: Path, robot: Any) -> Any:
    from molmo_spaces.configs.camera_configs import FrankaDroidCameraSystem
    from molmo_spaces.env.env import CPUMujocoEnv

    # All that the env and the robot read of an experiment, whose class wants a task and a policy.
    experiment = SimpleNamespace(
        robot_config=robot,
        camera_config=FrankaDroidCameraSystem(img_resolution=(WIDTH, HEIGHT)),
        task_sampler_config=SimpleNamespace(task_batch_size=1, sim_settle_timesteps=0),
    )
    env = CPUMujocoEnv(
        experiment,
        lambda data: robot.robot_factory(data, experiment),
        model,
        _workarounds.scene_path(scene_file),
    )
    env.camera_manager.setup_cameras(env, experiment.camera_config)
    if os.environ.get("MUJOCO_GL", "").lower() != "egl":
        # On a CPU, each shadow and each mirror draws the whole scene once more.
        model.light_castshadow[:] = 0
        model.mat_reflectance[:] = 0
    return env
