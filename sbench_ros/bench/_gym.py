"""What a step of the Gymnasium environment costs beyond its skill."""

import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import gymnasium

from sbench_ros.bench.figure import BenchOptions, Figure, MeasurementError
from sbench_ros.gym import MemoryEnv
from sbench_ros.nodes.timing_probe import record_timings
from sbench_ros.runner.domain import claim_domain

_EPISODES = 50
_LIMIT_MS = 25


def measure(options: BenchOptions) -> Iterator[Figure]:
    free = claim_domain(fall_back=True)
    free.claim.close()
    os.environ["ROS_DOMAIN_ID"] = str(free.id)
    ended: list[bool] = []
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
        timings = pool.submit(record_timings, free.id, lambda: not ended)
        try:
            with MemoryEnv("demo", out=Path(folder, "run")) as env:
                steps = list(_random_steps(env))
        finally:
            ended.append(True)
    extra_ms = [
        1000 * (end - start - (lap.end.wall_s - lap.start.wall_s))
        for start, end in steps
        for lap in timings.result().laps
        if start < lap.start.wall_s < end
    ]
    if not extra_ms:
        raise MeasurementError("The stopwatch heard no skill.")
    method = (
        f"A random agent plays {_EPISODES} episodes of `demo`. The time of `step`, less that from "
        f"the goal's acceptance to its result. Median of {len(extra_ms):,}; "
        f"95% are under {statistics.quantiles(extra_ms, n=20)[-1]:.1f} ms."
    )
    yield Figure("gym step", "ms", method, statistics.median(extra_ms), limit=_LIMIT_MS)


def _random_steps(env: gymnasium.Env[Any, Any]) -> Iterator[tuple[float, float]]:
    """When each step began and ended, by the system's clock."""
    env.action_space.seed(0)
    for episode in range(_EPISODES):
        env.reset(seed=None if episode else 0)
        has_ended = False
        while not has_ended:
            action, start = env.action_space.sample(), time.time()
            has_ended = env.step(action)[2]
            yield start, time.time()
