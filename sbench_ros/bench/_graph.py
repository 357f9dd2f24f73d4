"""Runs `sbench run` as a user does, and times or watches its graphs."""

import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from sbench_ros.bench.figure import MeasurementError, tell
from sbench_ros.nodes.timing_probe import SkillTiming, record_timings
from sbench_ros.scoring.row import Row
from sbench_ros.storage.bag import read_bag
from sbench_ros.storage.shared_cache import VARIABLE as CACHE_VARIABLE

Seen = TypeVar("Seen")

SBENCH = (sys.executable, "-P", "-c", "from sbench_ros.cli import main; main()")
_DOMAINS = re.compile(r"ROS_DOMAIN_ID=(\d+(?:, \d+)*)")
_PROGRESS = re.compile(r"\d+/\d+ rows")
_MOST_WORKERS = 128
_UTIME, _STIME = 11, 12  # Among the fields of /proc/PID/stat that follow the name.


@dataclass(frozen=True)
class Worker:
    """A worker being watched. `runner` is the id of the process that started every worker."""

    domain: int
    is_first: bool
    runner: int
    is_running: Callable[[], bool]


@dataclass(frozen=True)
class WatchedRun(Generic[Seen]):
    """A finished run. `began_s` is by `time.time`; `seen` has each worker's watcher's result."""

    rows: list[Row]
    began_s: float
    wall_s: float
    cpu_s: float
    seen: list[Seen]
    said: list[str]


@dataclass(frozen=True)
class TimedRun:
    """A run's rows and each skill's timing, in order. The first rows' timings may be missing."""

    rows: list[Row]
    laps: list[SkillTiming]


def watched_run(
    arguments: Sequence[str],
    out: Path,
    watch: Callable[[Worker], Seen],
    *,
    label: str = "",
    environment: Mapping[str, str] | None = None,
    sbench: Sequence[str] = SBENCH,
) -> WatchedRun[Seen]:
    """Run `sbench run`, calling `watch` on each worker in a thread. A `label` shows progress.

    Unless `environment` names one, it has an empty cache of its own.
    Raises `MeasurementError` unless every query is scored.
    """
    command = [*sbench, "run", *arguments, "--out", str(out)]
    watches: list[Future[Seen]] = []
    lines: list[str] = []
    said, began_s, cpu_s = "", time.time(), ended_cpu_s()
    variables = {**os.environ, CACHE_VARIABLE: f"{out}-cache", **(environment or {})}
    with (
        ThreadPoolExecutor(_MOST_WORKERS) as pool,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=variables
        ) as run,
    ):
        try:
            for said in run.stdout or ():
                lines.append(said)
                if not watches and (found := _DOMAINS.search(said)):
                    for domain in map(int, found[1].split(", ")):
                        each = Worker(domain, not watches, run.pid, lambda: run.returncode is None)
                        watches.append(pool.submit(watch, each))
                elif label and _PROGRESS.match(said):
                    tell(f"{label}: {said.strip()} after {time.time() - began_s:.0f} s")
            run.wait()
            wall_s, cpu_s = time.time() - began_s, ended_cpu_s() - cpu_s
        finally:
            run.terminate()
            run.wait()
    results = out / "results.jsonl"
    stored = results.read_bytes().splitlines() if results.exists() else []
    rows = [Row.model_validate_json(line) for line in stored]
    if not rows:
        raise MeasurementError(f"`sbench run` gave no rows: {said.strip()}")
    for row in rows:
        if row.status == "error":
            raise MeasurementError(f"Query {row.query} failed: {row.error}")
    if run.returncode:
        raise MeasurementError(f"`sbench run` stopped after {len(rows)} rows: {said.strip()}")
    return WatchedRun(rows, began_s, wall_s, cpu_s, [done.result() for done in watches], lines)


def timed_run(arguments: Sequence[str], out: Path) -> TimedRun:
    """Time a run of one worker. `MeasurementError` unless all queries succeed, the last timed."""

    def watch(worker: Worker) -> list[SkillTiming]:
        return record_timings(worker.domain, worker.is_running, partial(_cpu_s, worker.runner)).laps

    run = watched_run(arguments, out, watch)
    rows, [laps] = run.rows, run.seen
    for row in rows:
        if not row.success:
            raise MeasurementError(f"Query {row.query} failed: {row.faults}")
    # The probe can be discovered too late for the first skills, and hears all from then on.
    if len(laps) < (skills := rows[-1].skills or 0):
        raise MeasurementError(f"The stopwatch saw {len(laps)} of the last {skills} skills.")
    return TimedRun(rows, laps)


def simulated_s(bag: Path) -> float:
    """How long a unit lasted by the world's clock."""
    times = [time_ns for _, _, time_ns, _ in read_bag(bag)]
    return (max(times) - min(times)) / 1e9


def descendants(pid: int) -> list[int]:
    """A process's living descendants, whichever thread started them."""
    children: list[int] = []
    with suppress(OSError):  # Each may end at any moment.
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            with suppress(OSError):
                children += map(int, listing.read_text().split())
    return [each for child in children for each in (child, *descendants(child))]


def _cpu_s(pid: int) -> float:
    """The CPU time of a process and its living descendants, to the kernel's tick of 10 ms."""
    ticks = 0
    for each in (pid, *descendants(pid)):
        with suppress(OSError):
            fields = Path(f"/proc/{each}/stat").read_text().rpartition(")")[2].split()
            ticks += int(fields[_UTIME]) + int(fields[_STIME])
    return ticks / os.sysconf("SC_CLK_TCK")


def ended_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
