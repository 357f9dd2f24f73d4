"""Checks that a policy's actions are in the action space that the settings name.

A wrong action is the policy's failure, and is scored. Only a run of actions that fit another
space is a fault of the set-up.
"""

from collections import Counter, deque
from collections.abc import Sequence

import numpy as np

from sbench_ros.world.robot.action_chunk import GRIPPER_COLUMN, Actions

WINDOW = 8  # The actions that are judged together.
_ENOUGH = 6
_NEARLY_CLOSED = 0.9
_WIDEST_CHANGE = 1.25  # Velocities run from -1 to 1, and a model may overshoot that.
_LEAP_RAD = 1.0
_NEAR = 0.6  # A distance from the arm's pose, as a share of the distance from zero.
_FASTEST_RAD_S = 4.5  # The arm's large joints reach 2.6.
_LONGEST_STEP_RAD = 0.3  # DROID's limit is 0.2 an action.


class ActionSpaceCheck:
    """Checks one skill's actions. `closed` is the protocol's command that closes the gripper."""

    def __init__(self, joints: str | None, closed: float) -> None:
        self._joints, self._closed = joints, closed
        self._findings: deque[str] = deque(maxlen=WINDOW)

    def contradiction(self, rows: Actions, arm: Sequence[float], period_s: float) -> str:
        """What a reply shows to be wrong with the set-up, or "". `arm` is the joints sent."""
        # The later actions of a long chunk may rightly be far from the arm.
        with np.errstate(over="ignore", invalid="ignore"):
            self._findings.extend(self._judge(r, np.array(arm), period_s) for r in rows[:WINDOW])
        counts = Counter(filter(None, self._findings))
        return next((finding for finding, count in counts.items() if count >= _ENOUGH), "")

    def _judge(self, row: Actions, arm: Actions, period_s: float) -> str:
        if found := self._other_space(row[:GRIPPER_COLUMN], arm, period_s):
            return f"{found}, but policy.joints is {self._joints}; correct it with --policy-joints"
        if self._closed != 1 and _NEARLY_CLOSED < row[GRIPPER_COLUMN] <= 1:
            return f"gripper commands from 0 to 1, where the protocol's run to {self._closed:g}"
        return ""

    def _other_space(self, values: Actions, arm: Actions, period_s: float) -> str:
        size = np.abs(values).max()
        if self._joints == "absolute":
            if size <= _WIDEST_CHANGE and np.abs(values - arm).max() > _LEAP_RAD:
                return "velocities or changes (near zero, and far from the arm's pose)"
            return "degrees, and not radians" if _is_pose(np.radians(values), arm) else ""
        if _is_pose(values, arm):
            return "absolute joint angles (near the arm's pose)"
        if self._joints == "relative" and size > max(_LONGEST_STEP_RAD, _FASTEST_RAD_S * period_s):
            return "velocities (as changes, they are far faster than the arm can move)"
        return ""


def _is_pose(values: Actions, arm: Actions) -> bool:
    is_near = np.linalg.norm(values - arm) < _NEAR * np.linalg.norm(values)
    return bool(is_near and np.abs(values).max() > _WIDEST_CHANGE)
