"""What a measurement returns, and the fair way to time two sides."""

import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class Figure:
    """Our value beside a peer's from the same run. Lower is better.

    `target` is the most that `ratio` should be. `absent` says why there is no `theirs`.
    `limit` is the most that `ours` should be, for a figure that has no peer.
    """

    name: str
    unit: str
    method: str
    ours: float
    theirs: float | None = None
    _: KW_ONLY
    peer: str = ""
    target: float | None = None
    absent: str = ""
    limit: float | None = None

    @property
    def ratio(self) -> float | None:
        return self.ours / self.theirs if self.theirs else None

    @property
    def met(self) -> bool | None:
        if self.limit is not None:
            return self.ours <= self.limit
        return None if self.ratio is None or self.target is None else self.ratio <= self.target


@dataclass(frozen=True)
class TimeSpent:
    """Seconds of one piece of work: by the clock, of all its processes' CPU, and in the world."""

    wall_s: float
    cpu_s: float
    simulated_s: float


class MeasurementError(Exception):
    """The work that was to be timed did not succeed, so its time means nothing."""


@dataclass(frozen=True)
class BenchOptions:
    """The flags of `sbench bench`. `rounds` is how often to repeat what takes milliseconds."""

    rounds: int
    robot_dir: str = ""
    suite: str = "standard"
    release: str = ""  # The `sbench` of another install.


def tell(progress: str) -> None:
    """Print progress on stderr, apart from the results, which may be JSON."""
    print(progress, file=sys.stderr, flush=True)


Side = Callable[[], Callable[[], object]]
"""Prepares one round, which is not timed, and returns the work that is."""


def median_ms(sides: Sequence[Side], rounds: int, warm_up: int = 3) -> list[float]:
    """The median wall time of each side. They take turns, so that other load hits all alike."""
    samples: list[list[float]] = [[] for _ in sides]
    order = list(zip(sides, samples, strict=True))
    for _ in range(warm_up + rounds):
        for side, times in order:
            work = side()
            started = time.perf_counter()
            work()
            times.append(time.perf_counter() - started)
        order.reverse()
    return [1000 * statistics.median(times[warm_up:]) for times in samples]
