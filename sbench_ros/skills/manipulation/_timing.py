"""Turns paths into actions at a fixed period."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.base import SimBackend
from sbench_ros.world.backends.robot_parts import ARM_JOINTS, BASE_POSE
from sbench_ros.world.robot.action_chunk import WHOLE_BODY

_SPEEDS = np.array([1.8, 1.6, 1.8, 1.8, 2.2, 2.2, 2.4, 0.7, 0.7, 1.3])  # rad/s and m/s, at most
_SPEEDING_UP = 0.35  # s
_GRIPPING = 0.3  # s
_GRIP = BASE_POSE.stop  # A track's column for the gripper, after a configuration's.


@dataclass(frozen=True, eq=False)
class Move:
    """A motion from rest to rest through configurations, while the gripper goes to `grip`."""

    path: Vector
    grip: float
    pace: float = 1.0
    dwell: float = 0.0


def actions(moves: Sequence[Move], grip: float, period: float, backend: SimBackend) -> Vector:
    """Rows of seven joints, the gripper, and the base's x, y and yaw, from a first `grip`."""
    if not moves:
        return np.empty((0, WHOLE_BODY))
    rows = [np.array([[*moves[0].path[0], grip]])]
    for move in moves:
        rows.append(_sampled(move, rows[-1][-1, _GRIP], period))
    track = np.concatenate([*rows, rows[-1][-1:]])
    commands = _with_feedforward(track[:, :_GRIP], period, backend)
    return np.column_stack([commands[:, ARM_JOINTS], track[:, _GRIP], commands[:, BASE_POSE]])[1:]


def _sampled(move: Move, grip: float, period: float) -> Vector:
    lengths = np.abs(np.diff(move.path, axis=0) / _SPEEDS).max(axis=1, initial=0) / move.pace
    along = np.concatenate([[0.0], np.cumsum(lengths)])
    seconds = max(
        along[-1] * math.pi / 2,
        math.pi * math.sqrt(along[-1] * _SPEEDING_UP / 2),
        _GRIPPING if move.grip != grip else period,
    )
    count = math.ceil(seconds / period)
    times = np.minimum(np.arange(1, count + math.ceil(move.dwell / period) + 1) / count, 1.0)
    shares = (1 - np.cos(np.pi * times)) / 2
    joints = [np.interp(shares * along[-1], along, joint) for joint in move.path.T]
    closing = np.minimum(times * count * period / _GRIPPING, 1.0)
    return np.column_stack([*joints, grip + (move.grip - grip) * closing])


def _with_feedforward(track: Vector, period: float, backend: SimBackend) -> Vector:
    """Targets that run ahead of a track, as a servo lags by more than a grasp allows."""
    model, parts = backend.model, backend.parts
    dofs, stiffness = model.jnt_dofadr[parts.joints], model.actuator_gainprm[parts.servos, 0]
    lag = (model.dof_damping[dofs] - model.actuator_biasprm[parts.servos, 2]) / stiffness
    padded = np.pad(track, ((1, 1), (0, 0)), mode="edge")
    commands: Vector = track + lag * (padded[2:] - padded[:-2]) / (2 * period)
    inertia = model.dof_M0[dofs[BASE_POSE]] / stiffness[BASE_POSE]
    commands[:, BASE_POSE] += inertia * np.diff(padded[:, BASE_POSE], 2, axis=0) / period**2
    low, high = model.jnt_range[parts.joints[ARM_JOINTS]].T
    commands[:, ARM_JOINTS] = commands[:, ARM_JOINTS].clip(low, high)
    return commands
