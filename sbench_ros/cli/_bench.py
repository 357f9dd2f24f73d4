"""`sbench bench`: prints each figure beside the peer's."""

import json
import os
import platform
import sys
from collections.abc import Sequence
from dataclasses import asdict

from rich import box
from rich.console import Console
from rich.table import Table

from sbench_ros.bench import MEASUREMENTS, BenchOptions, Figure, MeasurementError, measure_all, tell

_FORMAT = 1
_ROUNDS = 100


def run_bench(
    as_json: bool,
    only: str | None = None,
    robot_dir: str | None = None,
    suite: str | None = None,
    release: str | None = None,
) -> int:
    """Measure and print. A missed target is no failure, since a busy machine can cause one."""
    names = MEASUREMENTS if only is None else [name.strip() for name in only.split(",")]
    figures, status = [], 0
    suite = BenchOptions.suite if suite is None else suite
    options = BenchOptions(_ROUNDS, robot_dir or "", suite, release or "")
    try:
        for figure in measure_all(options, names):
            figures.append(figure)
            tell(f"{figure.name}: {_amount(figure.ours, figure.unit)}. {figure.method}")
    except MeasurementError as error:
        print(f"sbench: a measurement failed. {error}", file=sys.stderr)
        status = 1
    machine = f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    if as_json:
        rows = [asdict(f) | {"ratio": f.ratio, "met": f.met} for f in figures]
        print(json.dumps({"format": _FORMAT, "machine": machine, "figures": rows}, indent=2))
        return status
    console = Console(highlight=False, markup=False, emoji=False)
    console.print(_table(figures), "")
    for figure in figures:
        console.print(f"{figure.name}: {figure.method}")
    console.print(f"Measured on {machine}.")
    for peer, cause in dict.fromkeys((f.peer, f.absent) for f in figures if f.absent):
        console.print(f"Nothing was compared with {peer}. {cause}")
    return status


def _table(figures: Sequence[Figure]) -> Table:
    table = Table("", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in ("ours", "theirs", "ratio", "target"):
        table.add_column(heading, justify="right", overflow="fold")
    table.add_column("peer", overflow="fold")
    for figure in figures:
        table.add_row(
            figure.name,
            _amount(figure.ours, figure.unit),
            "not measured" if figure.absent else _amount(figure.theirs, figure.unit),
            "-" if figure.ratio is None else f"{figure.ratio:.2f}",
            _target(figure),
            figure.peer,
        )
    return table


def _target(figure: Figure) -> str:
    outcome = {True: ", met", False: ", missed", None: ""}[figure.met]
    if figure.limit is not None:
        return f"{figure.limit:,g} {figure.unit}{outcome}"
    return "-" if figure.target is None else f"{figure.target:.2f}{outcome}"


def _amount(value: float | None, unit: str) -> str:
    return "-" if value is None else f"{value:,.{0 if value >= 100 else 1}f} {unit}"
