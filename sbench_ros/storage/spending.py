"""All that a run folder has paid for, kept apart from its rows since a failed unit leaves none."""

import json
import threading
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from sbench_ros.core.dialogue import details_in
from sbench_ros.core.errors import InputError
from sbench_ros.episodes.unit import Cost
from sbench_ros.scoring.cost import Costs, Prices, added, paid_call, priced, total_usd
from sbench_ros.storage.unit_folder import CALLS, UnitFolder

_FILE = "spending.jsonl"


class CostLimitError(Exception):
    """The run must spend no more. The text says why."""


class _SpendingRecord(BaseModel):
    """One line of the file: one try at one unit, whether or not it ended well."""

    format: Literal[1]
    id: str
    cost: Costs


class _CallLog:
    """Follows a unit's calls.jsonl as it grows."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / CALLS
        self._offset = 0
        self._cost: Costs = {}

    @property
    def id(self) -> str:
        """An id of this try that is the same after a crash, so that it is counted once."""
        status = self._path.stat()
        name = f"{status.st_mtime_ns}/{status.st_size}"
        # Twins on two workers can write as much in the same instant.
        worker = self._path.parent.name.partition(".partial")[2]
        return uuid.uuid5(uuid.NAMESPACE_OID, name + worker).hex

    def cost(self) -> Costs:
        if not self._path.exists():
            return self._cost
        with self._path.open("rb") as file:
            file.seek(self._offset)
            *lines, unfinished = file.read().split(b"\n")
            self._offset = file.tell() - len(unfinished)
        self._cost = added([self._cost, _cost_of(map(json.loads, lines))])
        return self._cost


def _of_finished_units(run: Path) -> Iterator[_SpendingRecord]:
    for calls in run.glob(f"episodes/**/{CALLS}*"):
        if not (unit := UnitFolder(calls.parent)).cache_mark.exists():
            yield _SpendingRecord(format=1, id=uuid.uuid4().hex, cost=_cost_of(unit.read_calls()))


def _cost_of(calls: Iterable[Mapping[str, Any]]) -> Costs:
    return added(part for call in calls if not call["cached"] for part in _paid_for(call))


def _paid_for(call: Mapping[str, Any]) -> Iterator[Costs]:
    """The cost of a line of calls.jsonl: its reply, and the tries that were not used."""
    role, details = call["role"], details_in(call["reply"])
    yield {role: paid_call(call["prompt_tokens"], call["completion_tokens"], details)}
    prompt, completion = details.discarded_prompt_tokens, details.discarded_completion_tokens
    yield {role: Cost(prompt_tokens=prompt, completion_tokens=completion)}


class Spending:
    """Tracks a run's cost and its limit.

    Thread-safe, and building one only reads. `stagings` are the folders where units in progress
    write. `usd_elsewhere` is what other runs have spent under the same limit.
    """

    def __init__(
        self,
        folder: Path,
        stagings: Iterable[Path],
        prices: Prices,
        limit: float | None,
        usd_elsewhere: float = 0.0,
    ) -> None:
        self._path = folder / _FILE
        self._prices, self._limit, self._usd_elsewhere = prices, limit, usd_elsewhere
        self._running = {staging: _CallLog(staging) for staging in stagings}
        self._unsaved: list[_SpendingRecord] = []
        if prices is not None and not self._path.exists():
            self._unsaved = list(_of_finished_units(folder))
        stored = self._path.read_bytes() if self._path.exists() else b""
        self._saved_bytes = stored.rfind(b"\n") + 1
        attempts = [*self._parse(stored.split(b"\n")[:-1]), *self._unsaved]
        self._counted = {attempt.id for attempt in attempts}
        self._settled = added(attempt.cost for attempt in attempts)
        self._lock = threading.RLock()
        self._is_halted = False

    @property
    def cost(self) -> Costs:
        """The cost so far by role, including the units in progress."""
        with self._lock:
            running = map(self._unsettled, self._running.values())
            return priced(added([self._settled, *running]), self._prices)

    @contextmanager
    def settled(self, staging: Path) -> Iterator[None]:
        """Store what a unit has spent. Its folder is then to be moved or dropped."""
        with self._lock:
            if cost := self._unsettled(self._running[staging]):
                record = _SpendingRecord(format=1, id=self._running[staging].id, cost=cost)
                self._unsaved.append(record)
                self._counted.add(record.id)
                self._settled = added([self._settled, cost])
            self._running[staging] = _CallLog(staging)
            self._save()
            yield

    def halt(self) -> None:
        """Have every worker give up its unit, as at the limit."""
        self._is_halted = True

    def _save(self) -> None:
        lines = "".join(a.model_dump_json(exclude_none=True) + "\n" for a in self._unsaved).encode()
        if lines:
            with self._path.open("ab") as file:
                # A crash or a full disk may have cut the last write short. It is made again.
                file.truncate(self._saved_bytes)
                file.write(lines)
        self._saved_bytes += len(lines)
        self._unsaved = []

    def check(self) -> None:
        """Raise `CostLimitError` once the limit is reached, or can no longer be watched."""
        if self._is_halted:
            raise CostLimitError("The run is ending.")
        if self._limit is None:
            return
        cost = self.cost
        if (spent := total_usd(cost.values())) is None:
            role, first = next((r, c) for r, c in cost.items() if c.usd is None)
            raise CostLimitError(
                f"Stopped, as --max-cost cannot be kept: {_why_unpriced(role, first)}."
            )
        if spent + self._usd_elsewhere >= self._limit:
            raise CostLimitError(
                f"Stopped by --max-cost {self._limit:g}. "
                "The same command with a higher limit goes on from here."
            )

    def _unsettled(self, calls: _CallLog) -> Costs:
        cost = calls.cost() if self._prices is not None else {}
        return cost if cost and calls.id not in self._counted else {}

    def _parse(self, lines: Iterable[bytes]) -> list[_SpendingRecord]:
        try:
            return [_SpendingRecord.model_validate_json(line) for line in lines]
        except ValidationError:
            cause = "is damaged; move it away to have the finished units counted afresh"
            raise InputError(f"{self._path} {cause}") from None


def _why_unpriced(role: str, cost: Cost) -> str:
    if cost.unmetered:
        return f"the server counted no tokens for {cost.unmetered} of the {role}'s calls"
    return f"the model of the role {role!r} has no price"
