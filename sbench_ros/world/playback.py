"""Plays chunks on the simulation, one control step at a time."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from sbench_ros.core.clock import STEP_NS
from sbench_ros.core.perception import Pose
from sbench_ros.world.robot.action_chunk import BASE, GRIPPER_COLUMN, Chunk, limited
from sbench_ros.world.simulation import Simulation
from sbench_ros.world.state import Edit

_PHYSICS_NS = 2_000_000
_PHYSICS_STEPS = STEP_NS // _PHYSICS_NS
_DROP_STEPS = 3  # Contact flickers, so a drop is a loss that lasts.
_RELEASE = 0.02  # Of the gripper's range: opening it by this much is letting go on purpose.
_HOLD = -1


class Playback:
    """Plays one unit's chunks. Unless the robot is embodied, only its base moves, by teleport."""

    def __init__(self, simulation: Simulation, *, is_embodied: bool) -> None:
        self.drops = self.waited_steps = 0
        self._simulation = simulation
        self._is_embodied = is_embodied
        self._chunk: Chunk | None = None
        self._closure = 0.0
        self._tightest: float | None = None  # The most that was commanded during this grip.
        self._lost = 0

    def take(self, chunk: Chunk) -> None:
        if self._is_embodied and len(chunk.actions):
            chunk = replace(chunk, actions=limited(chunk.actions, self._simulation.arm_limits))
        self._chunk = chunk

    def play(self, start: int, steps: int) -> bool:
        """Play `steps` control steps from step `start`. Returns whether any action was played."""
        pose, has_moved = None, False
        for step in range(start, start + steps) if self._is_embodied or self._chunk else ():
            rows = self._rows(step)
            has_moved |= max(rows) != _HOLD
            if self._is_embodied:
                self._actuate(rows)
                self._count_drops()
            elif self._chunk and max(rows) != _HOLD and self._chunk.actions.shape[1] == BASE:
                pose = Pose(*self._chunk.actions[max(rows)].tolist())
        if pose:
            self._simulation.apply(Edit("drive", pose=pose))
        return has_moved

    def _rows(self, step: int) -> list[int]:
        """The chunk's row for each physics step of a control step."""
        chunk = self._chunk
        if chunk is None:
            return [_HOLD] * _PHYSICS_STEPS
        elapsed = (step - chunk.start_step) * STEP_NS + chunk.offset_ns
        rows = (elapsed + _PHYSICS_NS * np.arange(_PHYSICS_STEPS)) // chunk.period_ns
        is_over = rows[0] >= len(chunk.actions)
        self.waited_steps += bool(is_over and not chunk.is_last)
        if is_over and chunk.is_last:
            self._chunk = None
        return list(np.where((rows < 0) | (rows >= len(chunk.actions)), _HOLD, rows).tolist())

    def _actuate(self, rows: list[int]) -> None:
        for row, same in groupby(rows):
            action = self._chunk.actions[row] if self._chunk and row != _HOLD else None
            if action is not None and len(action) == BASE:
                self._simulation.command_base(Pose(*action.tolist()))
                action = None
            elif action is not None:
                self._closure = float(action[GRIPPER_COLUMN])
            self._simulation.actuate(action, len(list(same)))

    def _count_drops(self) -> None:
        """Count a lost grip as a drop, from only what the gripper itself senses."""
        if self._tightest is not None and self._closure < self._tightest - _RELEASE:
            self._tightest = None
        if self._simulation.body().gripping:
            self._tightest, self._lost = max(self._closure, self._tightest or 0.0), 0
        elif self._tightest is not None:
            self._lost += 1
            if self._lost >= _DROP_STEPS:
                self.drops, self._tightest = self.drops + 1, None
