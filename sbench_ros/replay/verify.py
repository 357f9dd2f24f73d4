"""Checks that a run's rows are what its bags give."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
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
from sbench_ros.storage.row_labels import labelled, row_labels
from sbench_ros.storage.run_summary import SUMMARY_FILE, read_run_summary
from sbench_ros.storage.stored_run import StoredRun, id_of, result_of
from sbench_ros.storage.unit_folder import UnitFolder

_COSTS = ("cost", "context_cost")
_CAUSE = ("cause", "diagnosis")
_AXES = ("success", "object_match", "procedure_match")
_BY_THE_RULES = ("scoring", *_AXES, "faults", "shortfall", *_CAUSE)


class Verifier:
    """Checks a run against its bags. Each check yields its differences as sentences."""

    def __init__(self, run: StoredRun, resimulator: Resimulator | None) -> None:
        self.scored = self.simulated = 0  # Counts of rows.
        self.skipped: Counter[str] = Counter()  # The rows that were not fully checked, by reason.
        self.remarks: list[str] = []
        self.of_other_rules = 0  # Rows of another scoring version, which keep their verdicts.
        self.changes: list[str] = []  # Of those, each that today's rules judge otherwise.
        if not run.manifest.has_hashes:
            unseen = "a changed memory would not show"
            self.remarks.append(f"The run's units have no checksums, so {unseen}.")
        self._run, self._resimulator = run, resimulator
        self._labels = row_labels(run.manifest.settings)
        self._contexts: set[Path] = set()
        self._hashed: set[Path] = set()

    def check_file(self) -> Iterator[str]:
        """Check that results.jsonl has one sound line for each finished query."""
        yield from self._run.problems
        listed = {self._run.query_folder(row) for row in self._run.rows}
        for folder in sorted(self._run.path.glob("episodes/*/*/*/queries/*/")):
            if folder not in listed:
                name = "/".join([*folder.parts[-5:-2], folder.name])
                yield f"{name}: it was run, and results.jsonl has no row for it"
        try:
            yield from self._check_summary()
        except InputError as error:
            yield str(error)

    def _check_summary(self) -> Iterator[str]:
        """Check the summary, which alone shows a row deleted or made an error with its folder."""
        if (summary := read_run_summary(self._run.path)) is None:
            if not self._run.is_fork:
                unseen = "an invented error, or a row deleted with its folder, would not show"
                self.remarks.append(f"The run has no {SUMMARY_FILE}, so {unseen}.")
            return
        if summary.missing:
            self.remarks.append(f"Queries that have yet to run: {summary.missing}.")
        results = {id_of(row): result_of(row) for row in self._run.rows}
        for name in summary.results | results:
            found, due = (each.get(name, "no row") for each in (results, summary.results))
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
            if folder not in self._hashed and (damage := self._run.damage(folder, thorough=True)):
                yield damage
            self._hashed.add(folder)

    def _check_query(self, row: Row) -> Iterator[str]:
        folder, settings = UnitFolder(self._run.query_folder(row)), self._run.manifest.settings
        if not folder.path.exists():
            is_planned = row.arm in settings.arm_names and 0 <= row.repeat < settings.repeats
            if row.status == "error" and row.success is None and is_planned:
                self.skipped["an error leaves no bag"] += 1
            else:
                yield f"results.jsonl has a row for it, and there is no {folder.path}"
            return
        verdict = labelled(_read_verdict(folder, Row), self._labels)
        if verdict.bag is None and verdict.success and not folder.bag.exists():
            self.skipped["the bag of a success was not kept"] += 1
            original = verdict.model_dump(exclude_unset=True)
            yield from _differences({"results.jsonl": row}, verdict, original, "verdict.json")
            return
        recording = read_recording(folder.bag, (*DECIDED, topics.VERDICT), frames=False)
        today, original = _verdicts(recording)
        if not isinstance(today, Row):
            raise BagError(f"{folder.bag} does not hold a query")
        expected = labelled(self._expected(recording, today, original), self._labels)
        stored = {"results.jsonl": row, "verdict.json": verdict}
        yield from _differences(stored, expected, original, "the bag")
        self.scored += 1
        if not self._resimulator:
            return
        if reason := why_not(settings, recording):
            self.skipped[f"scored only, since {reason}"] += 1
        else:
            yield from self._resimulator.differences(recording, self._run.context_folder(row))
            self.simulated += 1

    def _check_context(self, row: Row) -> Iterator[str]:
        folder = UnitFolder(self._run.context_folder(row))
        if row.bag is None or folder.path in self._contexts or not folder.path.exists():
            return
        self._contexts.add(folder.path)
        recording = read_recording(folder.bag, (*SCORED, topics.VERDICT), frames=False)
        verdict = _read_verdict(folder, ContextReport)
        stored = {"its context's verdict.json": verdict}
        yield from _differences(stored, *_verdicts(recording), "the bag")

    def _expected(self, recording: Recording, today: Row, original: Mapping[str, Any]) -> Row:
        """The row that a bag gives. What today's code cannot repeat is the bag's own verdict."""
        recorded = Row.model_validate(original)
        # The memory that a cause rests on is not in a bag of format 1 as data.
        has_memory = recording.unit.format > 1
        kept: tuple[str, ...] = () if has_memory else _CAUSE
        if recorded.scoring != today.scoring:
            kept = _BY_THE_RULES
            self.of_other_rules += 1
            if change := _change(recorded, today, compares_cause=has_memory):
                self.changes.append(f"{id_of(recorded)}: {change}")
        return today.model_copy(update={name: getattr(recorded, name) for name in kept})


def _read_verdict(folder: UnitFolder, kind: type[Any]) -> Any:
    try:
        return kind.model_validate_json(folder.verdict.read_bytes())
    except (OSError, ValueError):
        raise BagError(f"{folder.verdict} is missing or damaged") from None


def _verdicts(recording: Recording) -> tuple[Row | ContextReport, dict[str, Any]]:
    """A unit's verdict by today's code, and the one that its bag recorded. Raises `BagError`."""
    if recording.damage:
        raise BagError(recording.damage)
    with suppress(ValueError, LookupError):
        [original] = [json.loads(verdict.row_json) for verdict in recording.of(topics.VERDICT)]
        if today := judge(recording.unit, recording.trace):
            today.model_validate(original)
            return today, original
    raise BagError(f"{recording.path} does not hold a whole unit, with its verdict")


def _change(recorded: Row, today: Row, *, compares_cause: bool) -> str:
    """What today's rules would change in a verdict. Empty if nothing."""
    has_causes = compares_cause and not (recorded.success or today.success)
    changes = [
        f"{name} from {json.dumps(was)} to {json.dumps(now)}"
        for name in (*_AXES, *(["cause"] if has_causes else []))
        if (was := getattr(recorded, name)) != (now := getattr(today, name))
    ]
    why = f" ({'; '.join(today.faults)})" if recorded.success and today.faults else ""
    return f"today's rules would change {', '.join(changes)}{why}" if changes else ""


def _differences(
    stored: Mapping[str, BaseModel], fresh: BaseModel, original: Mapping[str, Any], source: str
) -> Iterator[str]:
    """Compare verdicts. `original`, from the run's release, shows which fields that knew."""
    expected = _unpriced(fresh)
    for place, verdict in stored.items():
        for name, value in _unpriced(verdict).items():
            is_unknown = name not in original and (name in _COSTS or _is_default(verdict, name))
            if value != expected.get(name) and not is_unknown:
                found = json.dumps(value, ensure_ascii=False)
                due = json.dumps(expected.get(name), ensure_ascii=False)
                yield f"{name} is {found} in {place}, and {source} gives {due}"


def _is_default(verdict: BaseModel, name: str) -> bool:
    default = type(verdict).model_fields[name].get_default(call_default_factory=True)
    return bool(getattr(verdict, name) == default)


def _unpriced(verdict: BaseModel) -> dict[str, Any]:
    """A verdict's fields without dollars, since a resumed run prices its rows afresh."""
    exclude = {name: {"__all__": {"usd"}} for name in _COSTS}
    return verdict.model_dump(mode="json", exclude=exclude)
