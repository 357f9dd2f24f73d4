"""Eight workers against one, when the model's server is slow."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sbench_ros.bench._graph import watched_run
from sbench_ros.bench._slow_mock_server import MODEL, SlowServer, slow_server
from sbench_ros.bench.figure import BenchOptions, Figure, MeasurementError

_WORKERS = 8
_REPEATS = 24
_CALL_S = 1.0
_LEAST_GAIN = 6


def measure(options: BenchOptions) -> Iterator[Figure]:
    many_s, many = _run(_WORKERS, _REPEATS)
    part_s, part = _run(1, 1)
    if len(many.calls) != _REPEATS * len(part.calls):
        counts = f"{len(many.calls)} calls, and one made {len(part.calls)}"
        raise MeasurementError(f"{_REPEATS} repeats made {counts}.")
    # It would start and end only once.
    one_s = part_s + (_REPEATS - 1) * part.busy_s
    method = (
        f"The whole of `sbench run --limit 1 --arms notes --repeats {_REPEATS} --jobs {_WORKERS}`: "
        f"{len(many.calls)} calls of {_CALL_S:g} s. The one worker did one repeat, in "
        f"{part_s:.0f} s; for each other repeat, the {part.busy_s:.0f} s from its first call to "
        f"its last are added. Once. {one_s / many_s:.1f} times as fast, and "
        f"{_REPEATS * part.busy_s / many.busy_s:.1f} times from the first call to the last."
    )
    yield Figure("workers", "s", method, many_s, one_s, peer="one worker", target=1 / _LEAST_GAIN)


def _run(jobs: int, repeats: int) -> tuple[float, SlowServer]:
    """Time a run against a slow server. Its repeats share no cached reply."""
    with tempfile.TemporaryDirectory() as folder, slow_server(_CALL_S) as server:
        # No key of the user's is sent, since no variable has this name.
        model = {"name": MODEL, "base_url": server.url, "api_key_env": "SBENCH_NO_KEY"}
        config = Path(folder, "settings.yaml")
        config.write_text(json.dumps({"agent": "openai", "model": model | {"images": False}}))
        flags = ["--config", str(config), "--limit", "1", "--arms", "notes"]
        flags += ["--repeats", str(repeats), "--jobs", str(jobs)]
        out, label = Path(folder, "run"), f"workers, --jobs {jobs}"
        no_proxy = {"no_proxy": "*", "NO_PROXY": "*"}
        run = watched_run(flags, out, lambda _: None, label=label, environment=no_proxy)
    return run.wall_s, server
