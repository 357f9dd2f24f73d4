"""The diagnosis of every row of a stored run. Its rows and units are never changed."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from sbench_ros.core import topics
from sbench_ros.core.dialogue import MemoryRead
from sbench_ros.core.errors import InputError
from sbench_ros.episodes.history import History
from sbench_ros.episodes.symbolic_world import history_of
from sbench_ros.episodes.unit import Unit
from sbench_ros.report.cause_judge import CauseJudge, build_judge
from sbench_ros.scoring.causes import explain
from sbench_ros.scoring.claims import ClaimResult, JudgeQuestion
from sbench_ros.scoring.diagnosis import Diagnosis
from sbench_ros.scoring.row import Row, score
from sbench_ros.scoring.success import SCORING
from sbench_ros.storage.recording import BagError, read_recording
from sbench_ros.storage.second_tries import SecondTries, read_second_tries
from sbench_ros.storage.stored_run import StoredRun, id_of, stored_diagnosis

__all__ = ["CauseJudge", "Diagnoses", "build_judge", "diagnose"]

_MOST_NAMED = 10
_NO_BAG = "Its bag cannot be read."
_OTHER_RULES = "It was scored by other rules, and today's give it another verdict."


@dataclass(frozen=True)
class Diagnoses:
    """A run's diagnoses. `problems` tell the user of an unreadable bag or a silent judge."""

    by_id: dict[str, Diagnosis]
    problems: tuple[str, ...] = ()

    def of(self, row: Row) -> Diagnosis:
        """A row's diagnosis, which is empty for an error."""
        return self.by_id.get(id_of(row)) or Diagnosis()


def diagnose(run: StoredRun, judge: CauseJudge | None = None) -> Diagnoses:
    """Diagnose each scored row. A bag is opened only for the judge, or for an undiagnosed row.

    What `sbench diagnose` found comes before a judge's opinion.
    """
    diagnoser, problems = _Diagnoser(run, judge), []
    try:
        tries = read_second_tries(run.path)
    except InputError as error:
        tries, problems = SecondTries(), [str(error)]
    scored = (row for row in run.rows if row.status == "scored")
    by_id = {id_of(row): tries.settle(row, diagnoser.diagnose(row)) for row in scored}
    return Diagnoses(by_id, (*problems, *diagnoser.problems()))


class _Diagnoser:
    def __init__(self, run: StoredRun, judge: CauseJudge | None) -> None:
        self._run, self._judge = run, judge
        self._pasts: dict[str, History] = {}
        self._damaged: list[str] = []
        self._unanswered: Counter[str] = Counter()

    def diagnose(self, row: Row) -> Diagnosis:
        known = stored_diagnosis(row)
        if row.diagnosis:
            is_open = not (row.success or known.cause)
            is_open |= known.needs_rule and known.induced is None
            if not (self._judge and is_open):
                return known
        elif row.success and row.family != "routine":
            return known
        bag = self._run.query_folder(row) / "bag"
        if row.success and not bag.exists():  # A run may keep its failures only.
            return known
        try:
            return self._from_bag(row, bag)
        except BagError as error:
            self._damaged.append(str(error))
        except (LookupError, ValueError) as error:  # A corrupt bag can still decode.
            self._damaged.append(f"{bag} is corrupt: its messages disagree ({error!r})")
        return known.model_copy(update={"evidence": (*known.evidence, _NO_BAG)})

    def problems(self) -> tuple[str, ...]:
        found = [f"No cause could be drawn from a bag: {text}" for text in self._damaged]
        if len(found) > _MOST_NAMED:
            found[_MOST_NAMED:] = [f"Nor from {len(found) - _MOST_NAMED} more bags."]
        for fault, count in self._unanswered.most_common(_MOST_NAMED):
            found.append(f"Rows on which the judge gave no verdict: {count}. {fault}")
        return tuple(found)

    def _from_bag(self, row: Row, bag: Path) -> Diagnosis:
        recording = read_recording(bag, frames=False)
        if recording.damage:
            raise BagError(recording.damage)
        unit, trace = recording.unit, recording.trace
        if not (unit.query and trace.states and trace.answers):
            raise BagError(f"{bag} does not hold a whole query")
        faults: list[str] = []
        answers: dict[JudgeQuestion, ClaimResult] = {}

        def ask(question: JudgeQuestion) -> ClaimResult:
            assert self._judge
            if question not in answers:
                answers[question] = self._judge.ask(question, self._run.path)
                faults.extend([self._judge.fault] if answers[question].holds is None else [])
            return answers[question]

        unit = self._with_past(unit, row)
        if unit.format == 1 and not unit.external:
            trace = replace(trace, reads=[self._memory_of(row)])
        found = explain(unit, trace, failed=not row.success, ask=ask if self._judge else None)
        if row.scoring != SCORING:
            found = _within_stored_verdict(row, score(unit, trace), found)
        if not faults:
            return found
        self._unanswered[faults[0]] += 1
        remark = f"The judge gave no verdict. {faults[0]}"
        return found.model_copy(update={"evidence": (*found.evidence, remark)})

    def _memory_of(self, row: Row) -> MemoryRead:
        """For a bag of format 1: the memory as the context's changes left it."""
        recording = read_recording(self._run.context_folder(row) / "bag", [topics.MEMORY_EVENT])
        if recording.damage:
            raise BagError(recording.damage)
        lines: list[str] = []
        for event in recording.of(topics.MEMORY_EVENT):
            lines = [*(line for line in lines if line not in event.removed), *event.added]
        if row.arm == "sectioned":
            return MemoryRead(0, tuple(line for line in lines if line[:2] == "- "), has_graph=True)
        return MemoryRead(0, tuple(lines))

    def _with_past(self, unit: Unit, row: Row) -> Unit:
        """The unit, with any missing past taken from the context's bag, which holds no rules."""
        if unit.query is None or unit.query.past:
            return unit
        if row.episode not in self._pasts:
            bag = self._run.context_folder(row) / "bag"
            recording = read_recording(bag, ())
            if recording.damage or (context := recording.unit.context) is None:
                raise BagError(recording.damage or f"{bag} does not hold a context")
            self._pasts[row.episode] = history_of(context, unit.scene_spec.layout)
        return unit.model_copy(update={"query": replace(unit.query, past=self._pasts[row.episode])})


def _within_stored_verdict(row: Row, today: Row, found: Diagnosis) -> Diagnosis:
    """Today's diagnosis of a row of another scoring version, as far as the row bears it out."""
    stored = stored_diagnosis(row)
    is_same = (today.success, today.object_match) == (row.success, row.object_match)
    if row.success or (is_same and stored.cause in (None, found.cause)):
        return found
    findings = found.model_dump(include={"needs_rule", "induced", "has_evidence", "model_labelled"})
    remark = () if is_same else (_OTHER_RULES,)
    return stored.model_copy(update=findings | {"evidence": (*stored.evidence, *remark)})
