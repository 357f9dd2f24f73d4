"""How long the robot waits between two skills of one request."""

import statistics
import tempfile
from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from sbench_ros.bench._graph import watched_run
from sbench_ros.bench.figure import BenchOptions, Figure, MeasurementError
from sbench_ros.nodes.timing_probe import Timings, record_timings

_FLAGS = ("smoke", "--arms", "notes")
_LIMIT_MS = 15


def measure(options: BenchOptions) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "run")
        run = watched_run(_FLAGS, out, lambda w: record_timings(w.domain, w.is_running))
    if not (gaps := gaps_ms(run.seen[0])):
        raise MeasurementError("The stopwatch heard no two skills of one request.")
    method = (
        f"In `sbench run {' '.join(_FLAGS)}`, from a skill's result to the acceptance of the next "
        f"goal of the same request. Median of {len(gaps):,}."
    )
    yield Figure("turnaround", "ms", method, statistics.median(gaps), limit=_LIMIT_MS)


def gaps_ms(heard: Timings) -> list[float]:
    """The waits between consecutive goals with no prompt between them."""
    return [
        1000 * (later.start.wall_s - lap.end.wall_s)
        for lap, later in pairwise(heard.laps)
        if bisect(heard.prompts_s, lap.start.wall_s) == bisect(heard.prompts_s, later.start.wall_s)
    ]
