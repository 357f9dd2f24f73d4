"""Wall time, as control steps."""

import time
from collections.abc import Callable

from sbench_ros.core.clock import STEP_NS


class WallClock:
    """Counts steps from one fixed moment, so that being late for one never delays the next."""

    def __init__(self, now_ns: Callable[[], int] = time.monotonic_ns) -> None:
        self._now_ns = now_ns
        self._start_ns = now_ns()

    @property
    def step(self) -> int:
        """The step that the world should have reached."""
        return (self._now_ns() - self._start_ns) // STEP_NS
