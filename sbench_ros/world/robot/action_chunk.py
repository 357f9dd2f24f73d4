"""A chunk of position commands, and the check that every chunk passes before it is played."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbench_ros.core.clock import STEP_NS

Actions = NDArray[np.float64]

# The widths of an action. ActionChunk.msg explains each.
BASE, ARM, WHOLE_BODY = 3, 8, 11
GRIPPER_COLUMN = 7
MOST_ACTIONS = 4096


class ChunkError(ValueError):
    """The chunk cannot be played."""


@dataclass(frozen=True, eq=False)
class Chunk:
    start_step: int
    period_ns: int
    actions: Actions
    offset_ns: int = 0
    is_last: bool = False

    def played(self, step: int) -> float:
        """How many of its actions have passed by a step."""
        elapsed = max(0, step - self.start_step) * STEP_NS + self.offset_ns
        return min(elapsed / self.period_ns, len(self.actions))

    def step_after(self, count: int) -> int:
        """The first step by which so many actions have passed."""
        return self.start_step + max(0, -((self.offset_ns - count * self.period_ns) // STEP_NS))

    def step_before(self, count: int) -> int:
        """The last step by which no more than so many actions have passed."""
        return self.start_step + max(0, (count * self.period_ns - self.offset_ns) // STEP_NS)


def checked(actions: ArrayLike, widths: tuple[int, ...] = (BASE, ARM, WHOLE_BODY)) -> Actions:
    try:
        array = np.array(actions, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise ChunkError("the actions are not an array of numbers") from None
    if array.ndim != 2 or array.shape[1] not in widths or not 0 < len(array) <= MOST_ACTIONS:
        wanted = " or ".join(map(str, widths))
        raise ChunkError(f"expected 1 to {MOST_ACTIONS} rows of {wanted}, not shape {array.shape}")
    if not np.isfinite(array).all():
        raise ChunkError("the actions hold NaN or infinity")
    return array


def limited(actions: Actions, arm_limits: ArrayLike) -> Actions:
    """The actions, clipped to the joints' limits and the gripper's range."""
    if actions.shape[1] == BASE:
        return actions
    low, high = np.vstack([arm_limits, (0.0, 1.0)]).T
    return np.hstack([actions[:, :ARM].clip(low, high), actions[:, ARM:]])
