"""Reads a run's units for export. A damaged one is never read."""

from collections.abc import Iterable
from pathlib import Path

from sbench_ros.core.errors import InputError
from sbench_ros.scoring.row import Row
from sbench_ros.storage.bag import STORAGE
from sbench_ros.storage.stored_run import StoredRun
from sbench_ros.storage.unit_folder import UnitFolder


def scored_rows(run: StoredRun) -> list[Row]:
    """The rows whose queries ran to their end, in an order that no sweep changes."""
    rows = (row for row in run.rows if row.status == "scored")
    return sorted(rows, key=lambda row: (row.episode, row.query, row.arm, row.repeat))


def sound_bag(run: StoredRun, units: Iterable[Path]) -> Path:
    """The first whole bag of some units that stand for each other. Raises `InputError`."""
    causes = []
    for unit in units:
        bag = UnitFolder(unit).bag
        if (bag / STORAGE).is_file():
            causes.append(run.damage(unit))
        elif run.manifest.settings.bags == "failed":
            causes.append(f"{unit} has no bag, since the run kept only those of failures")
        else:
            causes.append(f"{bag / STORAGE} is missing")
        if not causes[-1]:
            return bag
    raise InputError(f"{causes[0]}. Export the run's suite, which records it again.")
