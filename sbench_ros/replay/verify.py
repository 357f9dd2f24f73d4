"""Checks that a run's rows are what its bags give."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from sbench_ros.core import topics
from sbench_ros.core.errors import InputError
from sbench_ros.episodes.unit import ContextReport
from sbench_ros.nodes.replay.recorded_decisions import DECIDED
from sbench_ros.replay.resimulation import Resimulator, why_not
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.trace_builder import judge
from sbench_ros.storage.recording import SCORED, BagError, Recording, read_recording
from sbench_ros.storage.run_summary import SUMMARY_FILE, read_run_summary
from sbench_ros.storage.stored_run import StoredRun, id_of, result_of
from sbench_ros.storage.unit_folder import UnitFolder

_COSTS = ("cost", "context_cost")


@dataclass
class VerifyCounts:
    """Of rows. `passed_over` counts, by its reason, what could not be checked."""

    scored: int = 0
    simulated: int = 0
    passed_over: Counter[str] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)


class Verifier:
    """Each method yields the differences that it finds, as sentences."""

    def __init__(self, run: StoredRun, rerunner: Resimulator | None) -> None:
        self.tally = VerifyCounts()
        if not run.manifest.has_hashes:
            unseen = "a changed memory would not show"
            self.tally.remarks.append(f"The run's units have no checksums, so {unseen}.")
        self._run, self._rerunner = run, rerunner
        self._contexts: set[Path] = set()
        self._summed: set[Path] = set()

    def check_file(self) -> Iterator[str]:
        """That results.jsonl has one sound line for each finished query."""
        yield from self._run.problems
        listed = {self._run.query_folder(row) for row in self._run.rows}
        for folder in sorted(self._run.path.glob("episodes/*/*/*/queries/*/")):
            if folder not in listed:
                name = "/".join([*folder.parts[-5:-2], folder.name])
                yield f"{name}: it was run, and results.jsonl has no row for it"
        try:
            yield from self._check_closing()
        except InputError as error:
            yield str(error)

    def _check_closing(self) -> Iterator[str]:
        """A row that is deleted, or made an error, along with its folder shows only here."""
        if (closing := read_run_summary(self._run.path)) is None:
            if not self._run.is_fork:
                unseen = "an invented error, or a row deleted with its folder, would not show"
                self.tally.remarks.append(f"The run has no {SUMMARY_FILE}, so {unseen}.")
            return
        if closing.missing:
            self.tally.remarks.append(f"Queries that have yet to run: {closing.missing}.")
        results = {id_of(row): result_of(row) for row in self._run.rows}
        for name in closing.results | results:
            found, due = (each.get(name, "no row") for each in (results, closing.results))
            if found != due:
                yield f"{name}: results.jsonl has {found}, and {SUMMARY_FILE} has {due}"

    def check_row(self, row: Row) -> Iterator[str]:
        for check in (self._check_files, self._check_query, self._check_context):
            try:
                yield from (f"{id_of(row)}: {text}" for text in check(row))
            except BagError as error:
                yield f"{id_of(row)}: {error}"

    def _check_files(self, row: Row) -> Iterator[str]:
        for folder in (self._run.query_folder(row), self._run.context_folder(row)):
            if folder not in self._summed and (damage := self._run.damage(folder, thorough=True)):
                yield damage
            self._summed.add(folder)

    def _check_query(self, row: Row) -> Iterator[str]:
        folder, settings = UnitFolder(self._run.query_folder(row)), self._run.manifest.settings
        if not folder.path.exists():
            is_planned = row.arm in settings.arms and 0 <= row.repeat < settings.repeats
            if row.status == "error" and row.success is None and is_planned:
                self.tally.passed_over["an error leaves no bag"] += 1
            else:
                yield f"results.jsonl has a row for it, and there is no {folder.path}"
            return
        filed = _read_verdict(folder, Row)
        if filed.bag is None and filed.success and not folder.bag.exists():
            self.tally.passed_over["the bag of a success was not kept"] += 1
            yield from _differences(
                {"results.jsonl": row}, filed, filed.model_dump(exclude_unset=True), "verdict.json"
            )
            return
        recording = read_recording(folder.bag, (*DECIDED, topics.VERDICT))
        yield from _rescored(recording, {"results.jsonl": row, "verdict.json": filed})
        self.tally.scored += 1
        if not self._rerunner:
            return
        if reason := why_not(settings, recording):
            self.tally.passed_over[f"scored only, since {reason}"] += 1
        else:
            yield from self._rerunner.differences(recording, self._run.context_folder(row))
            self.tally.simulated += 1

    def _check_context(self, row: Row) -> Iterator[str]:
        folder = UnitFolder(self._run.context_folder(row))
        if row.bag is None or folder.path in self._contexts or not folder.path.exists():
            return
        self._contexts.add(folder.path)
        recording = read_recording(folder.bag, (*SCORED, topics.VERDICT))
        filed = _read_verdict(folder, ContextReport)
        yield from _rescored(recording, {"its context's verdict.json": filed})


def _read_verdict(folder: UnitFolder, kind: type[Any]) -> Any:
    try:
        return kind.model_validate_json(folder.verdict.read_bytes())
    except (OSError, ValueError):
        raise BagError(f"{folder.verdict} is missing or damaged") from None


def _rescored(recording: Recording, stored: Mapping[str, BaseModel]) -> Iterator[str]:
    if recording.damage:
        raise BagError(recording.damage)
    try:
        fresh = judge(recording.unit, recording.trace)
        [original] = [json.loads(verdict.row_json) for verdict in recording.of(topics.VERDICT)]
    except (ValueError, LookupError):
        fresh = None
    if fresh is None:
        raise BagError(f"{recording.path} does not hold a whole unit, with its verdict")
    if recording.unit.format == 1 and isinstance(fresh, Row):
        # The memory that its causes rest on is not in such a bag as data.
        recorded = Row.model_validate(original)
        fresh = fresh.model_copy(update={n: getattr(recorded, n) for n in ("cause", "diagnosis")})
    yield from _differences(stored, fresh, original, "the bag")


def _differences(
    stored: Mapping[str, BaseModel], fresh: BaseModel, original: Mapping[str, Any], source: str
) -> Iterator[str]:
    """`original` is what the run's release concluded, and so shows which fields it knew."""
    expected = _unpriced(fresh)
    for place, verdict in stored.items():
        for name, value in _unpriced(verdict).items():
            is_unknown = name not in original and (name in _COSTS or _is_default(verdict, name))
            if value != expected.get(name) and not is_unknown:
                found, due = (
                    json.dumps(v, ensure_ascii=False) for v in (value, expected.get(name))
                )
                yield f"{name} is {found} in {place}, and {source} gives {due}"


def _is_default(verdict: BaseModel, name: str) -> bool:
    default = type(verdict).model_fields[name].get_default(call_default_factory=True)
    return bool(getattr(verdict, name) == default)


def _unpriced(verdict: BaseModel) -> dict[str, Any]:
    """A resumed run prices its rows afresh."""
    exclude = {name: {"__all__": {"usd"}} for name in _COSTS}
    return verdict.model_dump(mode="json", exclude=exclude)
