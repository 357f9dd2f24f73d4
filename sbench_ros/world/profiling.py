"""The seconds that this process has spent in MuJoCo's stepping and rendering, for the benchmark."""

import json
import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

VARIABLE = "SBENCH_METER"

_seconds: defaultdict[str, float] = defaultdict(float)
_calls: Counter[str] = Counter()


@contextmanager
def metered(part: Literal["stepping", "rendering"]) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    try:
        yield
    finally:
        _seconds[f"{part}_s"] += time.perf_counter() - wall
        _seconds[f"{part}_cpu_s"] += time.process_time() - cpu
        _calls[part] += 1


def write_reading() -> None:
    """Write the totals so far to the file that `VARIABLE` names, with a dot and the pid added."""
    if name := os.environ.get(VARIABLE):
        keys = ("stepping_s", "stepping_cpu_s", "rendering_s", "rendering_cpu_s")
        reading = {key: _seconds[key] for key in keys} | {"renders": _calls["rendering"]}
        Path(f"{name}.{os.getpid()}").write_text(json.dumps(reading), "utf-8")
