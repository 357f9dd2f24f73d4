"""The arm's kinematics. A pose is the 4x4 transform of the point between the fingers."""

import math

import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dposv

from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.base import SimBackend
from sbench_ros.world.backends.robot_parts import (
    ARM_JOINTS,
    BASE_POSE,
    PREFIX,
    SHOULDER,
    WRIST_ROLL,
)

_READY = (0.0, 0.1, 0.0, -2.0, 0.0, 2.1, 0.0)
_SWIVEL, _LEANING = (-1.1, 0.0, 1.2, 0.0, -0.8, 0.0, 0.4), 0.9
_FROM_LIMITS = 0.04  # rad
_ITERATIONS = 30
_LONGEST_STEP = 0.5  # rad
_WEIGHTS = np.array([1.0, 1.0, 1.0, 0.3, 0.3, 0.3])
_TOLERANCE = 2e-4
_DAMPING = 1e-4 * np.eye(6)
_PITCH = 0.02  # m between the waypoints of a line
_JUMP = 0.35  # rad between them
# The FR3's wrist is within these distances of its shoulder, and so far beside the hand's axis.
_SPAN = (0.3, 0.712)
_WRIST_OFFSET = 0.088
_UPPER_ARM, _FOREARM = 0.0825 + 0.316j, 0.388  # Outwards and upwards, when it stands straight.
_HALF_TURN = np.diag([-1.0, -1.0, 1.0, 1.0])


def pose_at(position: Vector, axes: Vector) -> Vector:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = axes.reshape(3, 3), position
    return pose


class ArmKinematics:
    """Inverse kinematics by damped least squares on MuJoCo's Jacobian. The base never moves."""

    def __init__(self, backend: SimBackend) -> None:
        model, self._site = backend.model, backend.parts.grasp_site
        self._model, self._data = model, backend.data
        self._positions = model.jnt_qposadr[backend.parts.joints]
        self._dofs = model.jnt_dofadr[backend.parts.joints[ARM_JOINTS]]
        low, high = model.jnt_range[backend.parts.joints[ARM_JOINTS]].T
        self._low, self._high = low + _FROM_LIMITS, high - _FROM_LIMITS
        self._jacobian = np.zeros((6, model.nv))
        hand = self.pose(np.zeros(10))
        self._shoulder = float(self._data.body(f"{PREFIX}fr3_link2").xpos[2])
        self._length = math.dist(hand[:3, 3], self._data.body(f"{PREFIX}fr3_link7").xpos)

    def pose(self, configuration: Vector) -> Vector:
        """The hand's pose at a configuration, in which the model is left."""
        data = self._data
        data.qpos[self._positions] = configuration
        mujoco.mj_kinematics(self._model, data)
        return pose_at(data.site_xpos[self._site], data.site_xmat[self._site])

    def may_reach(self, pose: Vector, bases: Vector) -> NDArray[np.bool_]:
        """For each x and y of the base, false if the pose is surely out of reach."""
        way = np.column_stack([bases, np.full(len(bases), self._shoulder)])
        way -= pose[:3, 3] - self._length * pose[:3, 2]
        radial = way - np.outer(way @ pose[:3, 2], pose[:3, 2])
        way -= _WRIST_OFFSET * radial / np.linalg.norm(radial, axis=1, keepdims=True).clip(1e-9)
        wrist = np.hypot(way[:, 0], way[:, 1]) - 1j * way[:, 2]
        # Below where the upper arm can point, only the forearm reaches on.
        elbow = _UPPER_ARM * np.exp(-1j * self._high[SHOULDER])
        is_low = np.angle(wrist) < np.angle(elbow)
        is_near = np.where(is_low, abs(wrist - elbow) < _FOREARM, abs(wrist) < _SPAN[1])
        reachable: NDArray[np.bool_] = is_near & (abs(wrist) > _SPAN[0])
        return reachable

    def reach(self, pose: Vector, base: Vector, *, either_way: bool = False) -> Vector | None:
        """Solve with the elbow up. `either_way` may swap the fingers, to spare a half turn."""
        seed = np.array([*_READY, *base])
        x, y = (pose[:3, 3] - self._length * pose[:3, 2])[:2] - base[:2]
        seed[0] = math.remainder(math.atan2(y, x) - base[2], math.tau)
        turn = self.pose(seed)[:3, :3].T @ pose[:3, :3]
        roll = math.atan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])
        if either_way and abs(roll) > math.pi / 2:
            pose, roll = pose @ _HALF_TURN, math.remainder(roll, math.pi)
        seed[WRIST_ROLL] = roll
        return self.solve(pose, seed)

    def swivelled(self, configuration: Vector, side: float) -> Vector | None:
        """The same pose of the hand, with the elbow swung down to one side."""
        seed = configuration.copy()
        seed[ARM_JOINTS] = (seed[ARM_JOINTS] + side * np.array(_SWIVEL)).clip(self._low, self._high)
        seed[SHOULDER] = max(seed[SHOULDER], _LEANING)
        return self.solve(self.pose(configuration), seed)

    def solve(self, pose: Vector, seed: Vector) -> Vector | None:
        configuration, jacobian = seed.copy(), self._jacobian
        error, quaternion, least = np.empty(6), np.empty(4), math.inf
        for iteration in range(_ITERATIONS):
            now = self.pose(configuration)
            error[:3] = pose[:3, 3] - now[:3, 3]
            mujoco.mju_mat2Quat(quaternion, (pose[:3, :3] @ now[:3, :3].T).ravel())
            mujoco.mju_quat2Vel(error[3:], quaternion, 1.0)
            error *= _WEIGHTS
            size = math.sqrt(error @ error)
            if size < _TOLERANCE:
                return configuration
            if iteration > 6 and size > 0.95 * least:
                break
            least = min(least, size)
            mujoco.mj_comPos(self._model, self._data)
            mujoco.mj_jacSite(self._model, self._data, jacobian[:3], jacobian[3:], self._site)
            joints, slope = configuration[ARM_JOINTS], jacobian[:, self._dofs] * _WEIGHTS[:, None]
            step = _step(slope, error)
            stuck = ((joints <= self._low) & (step < 0)) | ((joints >= self._high) & (step > 0))
            if stuck.any():
                step = _step(slope * ~stuck, error)
            configuration[ARM_JOINTS] = np.minimum(np.maximum(joints + step, self._low), self._high)
        return None

    def line(self, start: Vector, way: Vector) -> Vector | None:
        """The configurations that take the hand straight along `way`, without turning it."""
        pose, count = self.pose(start), max(2, math.ceil(math.hypot(*way) / _PITCH))
        path = [start]
        for _ in range(count):
            pose[:3, 3] += way / count
            guess = path[-1] if len(path) < 2 else 2 * path[-1] - path[-2]
            joints = guess[ARM_JOINTS].clip(self._low, self._high)
            found = self.solve(pose, np.concatenate([joints, guess[BASE_POSE]]))
            if found is None or np.abs(found - path[-1]).max() > _JUMP:
                return None
            path.append(found)
        return np.array(path)


def _step(slope: Vector, error: Vector) -> Vector:
    step: Vector = slope.T @ dposv(slope @ slope.T + _DAMPING, error)[1]
    return step * min(1.0, _LONGEST_STEP / max(float(np.abs(step).max()), 1e-12))
