"""MolmoSpaces' own scripted pick-and-place, as the peer of `sbench bench`.

Its policy and task keep their default settings, but have no sensors, and so render nothing.
"""

import importlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import mujoco
import numpy as np

from sbench_ros.core.perception import Pose
from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.molmospaces import _workarounds
from sbench_ros.world.backends.molmospaces._robot import robot_config
from sbench_ros.world.backends.molmospaces.install_check import incomplete
from sbench_ros.world.backends.robot_parts import PREFIX

# As in its PickBaseConfig, which downloads on import.
_TIMING = {"policy_dt_ms": 66.0, "ctrl_dt_ms": 2.0, "task_horizon": 500}
_SETTLE_STEPS = 500
_SLEEP_TOLERANCE = 1e-3


class Rollout:
    """One pick-and-place attempt by MolmoSpaces' planner, ready to start."""

    def __init__(self, task: Any, policy: Any) -> None:
        self._task, self._policy = task, policy

    def run(self, *, is_bare: bool) -> None:
        """Plan and act, by the loop of its `run_single_rollout`, which downloads on import.

        Its task judges success at every step. A bare rollout leaves that out.
        """
        task, policy = self._task, self._policy
        step = task._apply_action if is_bare else task.step
        policy.reset()
        options = task.env.current_model.opt
        options.enableflags |= int(mujoco.mjtEnableBit.mjENBL_SLEEP)
        options.sleep_tolerance = _SLEEP_TOLERANCE
        while not task.is_done():
            step(policy.get_action(None))
        options.enableflags &= ~int(mujoco.mjtEnableBit.mjENBL_SLEEP)

    @property
    def simulated_s(self) -> float:
        return float(self._task.episode_step_count * _TIMING["policy_dt_ms"] / 1000)

    @property
    def has_placed(self) -> bool:
        """Whether the receptacle bears the item. Its task would settle for bounding boxes."""
        from molmo_spaces.utils.mujoco_scene_utils import is_object_supported_by_body

        data, names = self._task.env.current_data, self._task.config.task_config
        mujoco.mj_forward(data.model, data)
        item, receptacle = data.body(names.pickup_obj_name), data.body(names.place_receptacle_name)
        return bool(is_object_supported_by_body(data, item.id, receptacle.id))


@contextmanager
def prepare_rollout(
    spec: mujoco.MjSpec,
    scene_file: Path,
    robot_dir: Path,
    *,
    stand: Pose,
    item: str,
    receptacle: str,
    grasps: Vector,
) -> Iterator[Rollout]:
    """Load a rollout. `grasps` are N poses of the gripper, 4 by 4, in the frame of body `item`."""
    _workarounds.load()
    _import_shapely()
    from molmo_spaces.policy.solvers.object_manipulation import pick_and_place_planner_policy
    from molmo_spaces.tasks.pick_and_place_task import PickAndPlaceTask
    from molmo_spaces.utils import grasps as library

    policy_class = pick_and_place_planner_policy.PickAndPlacePlannerPolicy
    experiment = _experiment(robot_dir, stand, item, receptacle)
    policy_class.add_auxiliary_objects(experiment, spec)
    env = _open_env(spec, scene_file, experiment)
    try:
        with tempfile.TemporaryDirectory() as folder:
            np.savez(file := Path(folder, "grasps.npz"), transforms=grasps)
            env.current_scene_metadata["objects"][item] = {"asset_id": item}
            goal = env.current_data.body(receptacle)
            experiment.task_config.place_receptacle_start_pose = [*goal.xpos, *goal.xquat]
            task = PickAndPlaceTask(env, experiment)
            policy = policy_class(experiment, task)
            policy.ik_warmed_up = True  # Only the batched solver needs it.
            task.register_policy(policy)
            # Its search for a grasp file begins with a download, even for a registered library.
            with patch.object(library, "get_pickup_grasp_path", return_value=file):
                yield Rollout(task, policy)
    finally:
        _workarounds.close(env)


def _import_shapely() -> None:
    """Import Shapely now. Its task would do so in the first step, which is timed."""
    try:
        importlib.import_module("shapely.geometry")
    except ImportError as error:
        raise incomplete(error) from error


def _experiment(robot_dir: Path, stand: Pose, item: str, receptacle: str) -> Any:
    """All that the env, the task and the policy read of an experiment."""
    from molmo_spaces.configs.policy_configs import PickAndPlacePlannerPolicyConfig
    from molmo_spaces.configs.task_configs import PickAndPlaceTaskConfig

    robot = robot_config(robot_dir)
    robot.init_qpos["base"] = [stand.x, stand.y, stand.yaw]
    return SimpleNamespace(
        robot_config=robot,
        camera_config=None,
        task_sampler_config=SimpleNamespace(task_batch_size=1, sim_settle_timesteps=0),
        task_config=PickAndPlaceTaskConfig(
            pickup_obj_name=item, place_receptacle_name=receptacle, use_sensors=False
        ),
        policy_config=PickAndPlacePlannerPolicyConfig(
            # That filter is Warp's, which takes long to compile and is not in the light install.
            filter_feasible_grasps=False,
            # Now and then MuJoCo puts 0 between the pads of a full gripper, which reads as a drop.
            gripper_empty_threshold=0.0,
        ),
        **_TIMING,
    )


def _open_env(spec: mujoco.MjSpec, scene_file: Path, experiment: Any) -> Any:
    """Start the env, with the robot at its stand and everything at rest."""
    from molmo_spaces.env.env import CPUMujocoEnv

    config = experiment.robot_config
    config.robot_cls.add_robot_to_scene(config, spec, PREFIX, [0.0] * 3, [1.0, 0.0, 0.0, 0.0])
    config.robot_cls.apply_control_overrides(spec, config)
    model = spec.compile()
    _workarounds.free_yaw(model, PREFIX)
    factory = partial(config.robot_factory, config=experiment)
    env = CPUMujocoEnv(experiment, factory, model, _workarounds.scene_path(scene_file))
    robot = env.current_robot
    robot.reset()
    robot.update_control({group: np.array(config.init_qpos[group]) for group in ("base", "arm")})
    robot.compute_control()
    env.step(_SETTLE_STEPS)
    _restrict_ik_to_arm(robot.kinematics)
    return env


def _restrict_ik_to_arm(kinematics: Any) -> None:
    """Keep the planner's IK from moving the base, which would run into the furniture.

    Its checks of reach, which unlock the gripper too, are left alone: they move nothing.
    """
    solve = kinematics.ik

    def ik(group: str, pose: Vector, unlocked: list[str], *more: Any, **options: Any) -> Any:
        return solve(group, pose, unlocked if "gripper" in unlocked else ["arm"], *more, **options)

    kinematics.ik = ik
