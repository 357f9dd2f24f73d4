"""Adds MolmoSpaces' mobile Franka to a scene, and measures its gripper."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from sbench_ros.core.errors import InputError
from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.collision_geoms import add_hook, add_loops
from sbench_ros.world.backends.molmospaces import _workarounds
from sbench_ros.world.backends.robot_parts import PREFIX, Ids, RobotParts, find_joints, solids_named
from sbench_ros.world.geometry import is_solid

GRIPPER = f"{PREFIX}gripper/"
DRIVER = f"{GRIPPER}left_driver_joint"

_FILES = ("model.xml", "assets/base_textures/DarkWood2.png")
_TRAVEL = 1000.0  # Metres from the origin. The default of 25 is less than a long house.
_COMMANDS = np.linspace(0, 255, 12)
_SETTLE_STEPS = 400


def robot_config(robot_dir: Path) -> Any:
    """MolmoSpaces' own configuration of the robot, without noise."""
    from molmo_spaces.configs.robot_configs import ActionNoiseConfig, MobileFrankaRobotConfig

    for name in _FILES:
        if not (robot_dir / name).is_file():
            raise InputError(f"robot_dir {robot_dir} is not a MolmoSpaces Franka: it has no {name}")
    config = MobileFrankaRobotConfig(
        robot_dir=robot_dir.absolute(),
        init_qpos_noise_range=None,
        action_noise_config=ActionNoiseConfig(enabled=False),
    )
    for axis in "xy":
        config.base_control_params[f"base_{axis}_act"]["ctrlrange"] = _TRAVEL
    return config


def compile_with_robot(spec: mujoco.MjSpec, config: Any, *, meshes: bool = True) -> tuple[Any, Ids]:
    """The model of `spec` with the robot at the origin, colliding with nothing, and its solids."""
    add_loops(spec)
    spec.option.timestep = 0.002
    if spec.option.integrator == mujoco.mjtIntegrator.mjINT_EULER:
        # MuJoCo's default, under which stiff servos are unstable.
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    config.robot_cls.add_robot_to_scene(
        config, spec, PREFIX, [0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], strip_meshes=not meshes
    )
    config.robot_cls.apply_control_overrides(spec, config)
    if meshes:
        add_hook(spec)
    model = spec.compile()
    _workarounds.free_yaw(model, PREFIX)
    bodies = model.body_rootid == model.body(f"{PREFIX}base").id
    geoms = bodies[model.geom_bodyid]
    solids = np.flatnonzero(geoms & is_solid(model))
    model.body_contype[bodies] = model.body_conaffinity[bodies] = 0
    model.geom_contype[geoms] = model.geom_conaffinity[geoms] = 0
    return model, solids


def parts_of(model: Any, solids: Ids, home: list[float]) -> RobotParts:
    joints, servos = find_joints(model, "_act")
    left, right = (solids_named(model, solids, GRIPPER + side) for side in ("left", "right"))
    return RobotParts(
        model.body(f"{PREFIX}base").id,
        joints,
        servos,
        solids=solids,
        fingers=(left, right),
        grasp_site=model.site(f"{GRIPPER}grasp_site").id,
        grip_servos=np.setdiff1d(np.arange(model.nu), servos),
        grip_controls=(_COMMANDS[0], _COMMANDS[-1]),
        home=tuple(map(float, home)),
    )


def gripper_joints(model: Any) -> list[int]:
    """The two driven joints, and the passive ones of the fingers' linkages."""
    bodies = enumerate(model.jnt_bodyid)
    return [joint for joint, body in bodies if model.body(body).name.startswith(GRIPPER)]


@dataclass(frozen=True)
class Linkage:
    """Where the gripper comes to rest under each of `_COMMANDS`, from open to shut.

    The fingers are closed loops: moving only the driven joints would tear them apart.
    """

    widths: Vector
    drivers: Vector
    positions: Vector

    def command_for_width(self, width: float) -> float:
        return float(np.interp(-width, -self.widths, _COMMANDS))

    def command_for_driver(self, angle: float) -> float:
        return float(np.interp(angle, self.drivers, _COMMANDS))

    def positions_at(self, command: float) -> Vector:
        """The positions of the `gripper_joints` under a command."""
        return np.array([np.interp(command, _COMMANDS, joint) for joint in self.positions.T])


@cache
def measure_linkage(robot_dir: Path) -> Linkage:
    """Measure a lone robot's gripper as it closes. This also finds what is wrong with a model."""
    config = robot_config(robot_dir)
    try:
        model, _ = compile_with_robot(mujoco.MjSpec(), config, meshes=False)
        data = mujoco.MjData(model)
        view = config.robot_view_factory(data, PREFIX)
        model.camera(f"{GRIPPER}wrist_camera")
        for number in range(8):
            model.body(f"{PREFIX}fr3_link{number}")
    except (KeyError, ValueError) as error:
        cause = str(error.args[0]).partition(". Valid names")[0]
        raise InputError(f"robot_dir {robot_dir} is not a MolmoSpaces Franka: {cause}") from error
    arm, gripper = view.get_move_group("arm"), view.get_move_group("gripper")
    arm.joint_pos = arm.ctrl = np.array(config.init_qpos["arm"])
    addresses = model.jnt_qposadr[gripper_joints(model)]
    samples = []
    for command in _COMMANDS:
        gripper.ctrl = [command]
        mujoco.mj_step(model, data, _SETTLE_STEPS)
        samples.append(
            (gripper.inter_finger_dist, data.joint(DRIVER).qpos[0], data.qpos[addresses])
        )
    return Linkage(*(np.array(column) for column in zip(*samples, strict=True)))
