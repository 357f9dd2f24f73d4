"""diagnoses.json: how each failure went when it was asked again with its evidence supplied."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from sbench_ros.core.files import read_record, read_text, write_atomically
from sbench_ros.scoring.diagnosis import Diagnosis, SecondTry
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.success import SCORING
from sbench_ros.storage.stored_run import StoredRun, id_of

SECOND_TRIES = "diagnoses.json"


class StoredTry(SecondTry):
    first_try: str  # A digest of the row, since a damaged unit that is run again gets a new one.


class SecondTries(BaseModel):
    """The contents of the file: each second try, by its query's id."""

    format: Literal[1] = 1
    queries: dict[str, StoredTry] = Field(default_factory=dict)

    def of(self, row: Row) -> SecondTry | None:
        found = self.queries.get(id_of(row))
        return found if found and found.first_try == _digest(row) else None

    def settle(self, row: Row, diagnosis: Diagnosis) -> Diagnosis:
        """A row's diagnosis, with the cause that its second try shows, if it had one."""
        found = None if row.success or row.cause or row.object_match else self.of(row)
        return found.settle(diagnosis) if found else diagnosis

    def add(self, run: Path, first: Row, second: Row) -> None:
        """Record a second try, and write the file. Only for the holder of the run's lock."""
        fields = second.model_dump(include=set(SecondTry.model_fields))
        self.queries[id_of(first)] = StoredTry(first_try=_digest(first), **fields)
        write_atomically(run / SECOND_TRIES, f"{self.model_dump_json(indent=1)}\n".encode())


def read_second_tries(run: Path) -> SecondTries:
    """Read the file, which is empty where it is absent. Raises `InputError`."""
    path = run / SECOND_TRIES
    return read_record(SecondTries, read_text(path), str(path)) if path.exists() else SecondTries()


def why_not_asked_again(run: StoredRun) -> str:
    """Why a run's queries cannot be asked again, if they cannot."""
    if run.manifest.settings.is_external:
        return "an external agent's memory is its own, so no evidence can be added to it"
    if run.is_fork:
        return "a fork does not follow from its context alone; diagnose the original run"
    if others := {row.scoring for row in run.rows} - {SCORING}:
        return (
            f"its rows have scoring version {min(others)}, and a second try would have version "
            f"{SCORING}, so a success could be due to the rules"
        )
    return ""


def to_ask_again(run: StoredRun, diagnosis: Callable[[Row], Diagnosis]) -> list[Row]:
    """The failures that have no cause, and have had no second try."""
    if why_not_asked_again(run):
        return []
    failures = (row for row in run.rows if row.success is False and not row.object_match)
    return [row for row in failures if not (diagnosis(row).cause or diagnosis(row).asked_again)]


def _digest(row: Row) -> str:
    """Of what tells one try at a query from another, and is the same after resuming a run."""
    calls = [
        [role, used.calls, used.prompt_tokens, used.completion_tokens, used.seconds]
        for usage in (row.context_usage, row.usage)
        for role, used in sorted(usage.items())
    ]
    return hashlib.sha256(json.dumps([row.faults, row.skills, calls]).encode()).hexdigest()[:16]
