"""`sbench bench`: our speed beside a peer's, from the same run.

A measurement is one module with a function `measure(options)` that yields figures. Name it below.
"""

import shutil
from collections.abc import Iterator, Sequence
from importlib import import_module

from sbench_ros.bench.figure import BenchOptions, Figure, MeasurementError, tell
from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import unknown
from sbench_ros.episodes.named_suites import NAMES
from sbench_ros.world.backends.robot_files import find_robot

__all__ = ["MEASUREMENTS", "BenchOptions", "Figure", "MeasurementError", "measure_all", "tell"]

MEASUREMENTS: tuple[str, ...] = ("tick", "request", "write", "recall", "pick", "report")
MEASUREMENTS += ("start", "turnaround", "sweep", "workers", "release", "length", "life", "gym")


def measure_all(options: BenchOptions, names: Sequence[str] = MEASUREMENTS) -> Iterator[Figure]:
    """Run the measurements. An unknown name, suite or robot raises `InputError` before any."""
    for name in names:
        if name not in MEASUREMENTS:
            raise InputError(unknown("measurement", name, MEASUREMENTS))
    if options.suite not in NAMES:
        raise InputError(unknown("suite", options.suite, NAMES))
    if options.release and not shutil.which(options.release):
        raise InputError(f"--release: {options.release} is not a program; name an install's sbench")
    if options.robot_dir:
        find_robot(options.robot_dir)
    for name in dict.fromkeys(names):
        tell(f"Measuring {name}.")
        yield from import_module(f"{__name__}._{name}").measure(options)
