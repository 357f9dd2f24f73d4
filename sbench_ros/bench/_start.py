"""How long `sbench run` takes to reach its first tick."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sbench_ros.bench._graph import Worker, watched_run
from sbench_ros.bench.figure import BenchOptions, Figure, MeasurementError
from sbench_ros.nodes.common.interfaces import TICK
from sbench_ros.storage.message_log import LOGS, read_log

_ROUNDS_A_RUN = 20
_LIMIT_S = 5
_POLL_S = 0.02


def measure(options: BenchOptions) -> Iterator[Figure]:
    times = [_first_tick_s() for _ in range(max(1, options.rounds // _ROUNDS_A_RUN))]
    method = (
        "From starting `sbench run --limit 1 --arms blind` until the reasoner's first tick is "
        f"logged. Median of {len(times)}; the slowest took {max(times):.1f} s."
    )
    yield Figure("start", "s", method, statistics.median(times), limit=_LIMIT_S)


def _first_tick_s() -> float:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "run")

        def watch(worker: Worker) -> float:
            while worker.is_running():
                with suppress(OSError):  # A unit's folder is renamed when it ends.
                    logs = map(read_log, out.glob(f".partial/{LOGS}/recorder"))
                    has_ticked = any(topic == TICK.name for log in logs for _, topic, _ in log)
                    if has_ticked or any(out.glob("episodes/*/*/*/queries")):
                        return time.time()
                time.sleep(_POLL_S)
            raise MeasurementError("The run ended without a tick.")

        run = watched_run(["--limit", "1", "--arms", "blind"], out, watch)
    return run.seen[0] - run.began_s
