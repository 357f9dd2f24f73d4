"""The memory of a run's workers, early and late."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sbench_ros.bench._graph import Worker, descendants

_POLL_S = 0.25


@dataclass(frozen=True)
class Footprint:
    """A worker's memory in MB. PSS divides a shared page among its users; RSS counts it for each.

    `own` is the PSS without mapped files, whose pages the kernel may drop and so hide a growth.
    """

    pss: float
    rss: float
    own: float


def footprints(
    worker: Worker, results: Path, jobs: int, marks: Sequence[int]
) -> dict[int, Footprint]:
    """The mean footprint at each mark, in queries a worker. Marks never reached are absent."""
    found: dict[int, Footprint] = {}
    rows = offset = 0
    for mark in marks:
        while rows < mark * jobs:
            if not worker.is_running():
                return found
            time.sleep(_POLL_S)
            with suppress(OSError), results.open("rb") as file:
                file.seek(offset)
                rows, offset = rows + file.read().count(b"\n"), file.tell()
        if (kib := _kib(descendants(worker.runner)))["Pss:"]:
            sizes = kib["Pss:"], kib["Rss:"], kib["Pss:"] - kib["Pss_File:"]
            found[mark] = Footprint(*(size * 1024 / 1e6 / jobs for size in sizes))
    return found


def _kib(processes: Sequence[int]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for pid in processes:
        with suppress(OSError):
            for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()[1:]:
                key, size, *_ = line.split()
                sizes[key] += int(size)
    return sizes


def peak_mb(worker: Worker) -> float:
    """The largest PSS that a run's only worker reaches."""
    peak = 0
    while worker.is_running():
        peak = max(peak, _kib(descendants(worker.runner))["Pss:"])
        time.sleep(_POLL_S)
    return peak * 1024 / 1e6


def disk_mb(*folders: Path) -> float:
    """The room that folders take, as `du` counts it."""
    statuses = (path.lstat() for top in folders for path in top.rglob("*"))
    files = {status.st_ino: status.st_blocks for status in statuses}
    return sum(files.values()) * 512 / 1e6
