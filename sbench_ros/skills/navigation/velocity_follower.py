"""Turns an outside server's velocities into poses for the base, within its limits."""

import cmath
import math
from dataclasses import astuple

import numpy as np

from sbench_ros.core.clock import STEP_NS, steps_in
from sbench_ros.core.perception import Pose
from sbench_ros.skills.chunk_stream import RobotState
from sbench_ros.skills.navigation.driving import HELD_UP, is_near
from sbench_ros.skills.navigation.path_planner import SLACK, TIGHTEST, PathPlanner
from sbench_ros.skills.navigation.path_timing import RAMP, SPEED, TURN
from sbench_ros.world.robot.action_chunk import Chunk

Velocity = tuple[float, float, float]  # Forwards, to the left, and about z.

_STEP_S = STEP_NS / 1e9
_STALE = steps_in(0.5)
_AHEAD = _STALE + steps_in(RAMP)  # Rows. However late the next chunk is, the base ends at rest.
_ACCELERATION = 2 * _STEP_S / RAMP  # The share of a top speed that one step can add or take.


class VelocityFollower:
    """Follows the velocity commands of one goal, in real time."""

    def __init__(self, planner: PathPlanner, now: RobotState) -> None:
        self.held_at: Pose | None = None  # Where the base last fell behind its commands.
        self._planner = planner
        self._wanted, self._told_at = (0j, 0.0), now.step
        self._step = now.step
        self._states = [(complex(now.base.x, now.base.y), now.base.yaw, 0j, 0.0)]

    @property
    def is_still(self) -> bool:
        return not any(velocity or turn for _, _, velocity, turn in self._states)

    def tell(self, velocity: Velocity) -> None:
        """Set the wanted velocity. One that is not finite means stop."""
        x, y, turn = velocity if all(map(math.isfinite, velocity)) else (0.0, 0.0, 0.0)
        way = complex(*np.clip((x, y), -1e6, 1e6))
        self._wanted, self._told_at = (_within(way, SPEED), _within(turn, TURN).real), self._step

    def chunk(self, now: RobotState) -> Chunk:
        """The poses from this step on."""
        state = self._states[min(now.step - self._step, len(self._states) - 1)]
        if not is_near(now.base, _pose(*state[:2]), HELD_UP):
            self.held_at = now.base
            state = (complex(now.base.x, now.base.y), now.base.yaw, 0j, 0.0)
        self._step, self._states = now.step, [state]
        for step in range(now.step, now.step + _AHEAD):
            is_fresh = step - self._told_at <= _STALE
            self._states.append(self._next(*self._states[-1], is_fresh=is_fresh))
        rows = [astuple(_pose(*state[:2])) for state in self._states[1:]]
        return Chunk(now.step, STEP_NS, np.array(rows), is_last=True)

    def _next(
        self, place: complex, yaw: float, velocity: complex, turn: float, *, is_fresh: bool
    ) -> tuple[complex, float, complex, float]:
        wanted, wanted_turn = self._wanted if is_fresh else (0j, 0.0)
        wanted *= cmath.exp(1j * (yaw + turn * _STEP_S / 2))
        velocity += _within(wanted - velocity, SPEED * _ACCELERATION)
        turn += _within(wanted_turn - turn, TURN * _ACCELERATION).real
        ahead = place + velocity * _STEP_S
        gaps = self._planner.map.gap_at(np.array([(p.real, p.imag) for p in (place, ahead)]))
        # From too near, it may only move away. Inside something, a wall would not show.
        may_move = gaps[1] >= TIGHTEST - SLACK or gaps[1] > gaps[0]
        yaw += turn * _STEP_S
        return (ahead, yaw, velocity, turn) if may_move else (place, yaw, 0j, turn)


def _within(value: complex, limit: float) -> complex:
    return value if abs(value) <= limit else value * limit / abs(value)


def _pose(place: complex, yaw: float) -> Pose:
    return Pose(place.real, place.imag, yaw)
