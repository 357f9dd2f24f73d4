"""How long a life takes to generate, to record with its frames, and to write with a further arm."""

import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from sbench_ros.bench._graph import watched_run
from sbench_ros.bench._slow_mock_server import MODEL, slow_server
from sbench_ros.bench.figure import BenchOptions, Figure
from sbench_ros.episodes.life.generator import generate_life
from sbench_ros.storage.shared_cache import VARIABLE

_WEEK, _MONTH = 7, 28
_LIMITS = {"generate": 10, "record": 180, "write": 60}  # Seconds for a week.
_MONTH_FACTOR = 5


def measure(options: BenchOptions) -> Iterator[Figure]:
    yield from life_times("week", _WEEK, "detector")
    yield from life_times("week-camera", _WEEK, "camera")
    yield from life_times("month", _MONTH, "detector")


def life_times(name: str, days: int, perception: str) -> Iterator[Figure]:
    def figure(what: str, method: str, seconds: float) -> Figure:
        limit = _LIMITS[what] * (_MONTH_FACTOR if days == _MONTH else 1)
        return Figure(f"{name}-{what}", "s", method, seconds, limit=limit)

    began = time.monotonic()
    (life, compiled), _ = generate_life(0, days, days)
    seconds, steps = time.monotonic() - began, compiled.episode.context.steps
    subgoals = 1 + sum(step.is_prompted for step in steps)
    yield figure("generate", f"A house and both twins, of {subgoals:,} subgoals each.", seconds)
    life = {key: value for key, value in life.items() if key != "twin"}
    with tempfile.TemporaryDirectory() as scratch, slow_server(0) as server:
        file = Path(scratch, "life.json")
        file.write_text(json.dumps(life | {"queries": life["queries"][:1]}), "utf-8")
        flags = [str(file), "--perception", perception, "--memory-budget", "8000"]
        flags += ["--agent", "openai", "--model", MODEL, "--base-url", server.url]
        cache = {VARIABLE: str(Path(scratch, "cache"))}
        for what, arm in (("record", "blind"), ("write", "retrieval")):
            out, arms = Path(scratch, arm), ["--arms", arm]
            run = watched_run([*flags, *arms], out, lambda _: None, label=name, environment=cache)
            method = f"The whole of `sbench run --arms {arm}` on one twin, with one query."
            yield figure(what, method, run.wall_s)
