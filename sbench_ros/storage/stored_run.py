"""A run folder, opened for reading: whatever of it is sound, and what is not."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sbench_ros.scoring.diagnosis import CAUSES, Diagnosis
from sbench_ros.scoring.row import Row
from sbench_ros.storage.checksums import find_damage
from sbench_ros.storage.manifest import MANIFEST, Manifest, first_cause, read_manifest
from sbench_ros.storage.matrix_folder import is_matrix, read_cells
from sbench_ros.storage.row_labels import labelled, row_labels
from sbench_ros.storage.run_folder import FORK

Result = Literal["success", "failure", "error"]
_LONGEST_NAME = 255  # In bytes, as for a file.


@dataclass(frozen=True)
class StoredRun:
    path: Path
    manifest: Manifest
    rows: tuple[Row, ...]
    """One for each query, in the order of results.jsonl."""
    problems: tuple[str, ...]
    """Each names a line of results.jsonl that was skipped, and why."""

    @property
    def is_fork(self) -> bool:
        """Whether the run is a fork, whose altered rows must never be pooled with results."""
        return (self.path / FORK).exists()

    def query_folder(self, row: Row) -> Path:
        """The folder of a row's query. An error row has none on disk."""
        return self.context_folder(row).parent / "queries" / row.query

    def context_folder(self, row: Row) -> Path:
        return self.path / "episodes" / row.episode / row.arm / str(row.repeat) / "context"

    def damage(self, unit: Path, *, thorough: bool = False, frames: bool = True) -> str:
        """Say how a unit's folder differs from its checksums. Empty if sound or absent."""
        if not (self.manifest.has_hashes and unit.exists()):
            return ""
        found = find_damage(unit, thorough=thorough, frames=frames)
        return found and f"{unit} is damaged: {found}"


def id_of(row: Row) -> str:
    """A query's id, as `sbench replay` takes it."""
    return f"{row.episode}/{row.arm}/{row.repeat}/{row.query}"


def result_of(row: Row) -> Result:
    return "error" if row.status == "error" else "success" if row.success else "failure"


def stored_diagnosis(row: Row) -> Diagnosis:
    """The diagnosis that the row itself holds, without reading its bag."""
    return row.diagnosis or Diagnosis(cause=next((c for c in CAUSES if c == row.cause), None))


def open_run(path: Path) -> StoredRun:
    """Read a run folder. Raises `InputError` if it is no run, or of a newer format."""
    manifest = read_manifest(path)
    results = path / "results.jsonl"
    try:
        lines = results.read_bytes().split(b"\n")
    except OSError as error:
        return StoredRun(path, manifest, (), (f"{results}: {error.strerror}",))
    rows: dict[str, tuple[int, Row]] = {}
    labels, problems = row_labels(manifest.settings), []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            row = labelled(_row(line), labels)
            if earlier := rows.get(id_of(row)):
                raise ValueError(f"{id_of(row)} is on line {earlier[0]} already")
            rows[id_of(row)] = number, row
        except ValueError as error:
            problems.append(f"{results}:{number}: skipped: {first_cause(error)}")
    return StoredRun(path, manifest, tuple(row for _, row in rows.values()), tuple(problems))


def open_runs(paths: Iterable[Path]) -> tuple[list[StoredRun], list[str]]:
    """Read runs and matrices, each run once. Raises `InputError`.

    A matrix's cell that has no rows yet is left out, and gets a sentence in the second list.
    """
    runs: dict[Path, StoredRun] = {}
    notes = []
    for path in paths:
        if not is_matrix(path):
            runs[path.resolve()] = open_run(path)
            continue
        for cell, planned in read_cells(path).items():
            if (cell / MANIFEST).exists() and (run := open_run(cell)).rows:
                runs[cell.resolve()] = run
            else:
                notes.append(f"{cell} has no rows. Queries that have yet to run: {planned}.")
    return list(runs.values()), list(dict.fromkeys(notes))


def _row(line: bytes) -> Row:
    row = Row.model_validate_json(line)
    if row.status == "scored" and row.success is None:
        raise ValueError("success: a scored row needs true or false")
    if row.chance is not None and not 0 <= row.chance <= 1:
        raise ValueError("chance: it must be from 0 to 1")
    amounts = [used.seconds for used in (*row.usage.values(), *row.context_usage.values())]
    amounts += [cost.usd or 0 for cost in (*row.cost.values(), *row.context_cost.values())]
    if not all(0 <= amount < math.inf for amount in amounts):
        raise ValueError("seconds and usd must be numbers from 0 up")
    for name in (row.episode, row.arm, row.query):  # They become parts of paths.
        is_long = len(name.encode()) > _LONGEST_NAME
        if name in ("", ".", "..") or "/" in name or "\0" in name or is_long:
            raise ValueError(f"{name!r} cannot name an episode, an arm or a query")
    return row
