"""The cause of a failure, from a unit and its recorded messages. docs/scoring.md explains."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

from sbench_ros.core.dialogue import Outcome
from sbench_ros.core.name_matching import fold, mentioned
from sbench_ros.episodes.unit import Unit
from sbench_ros.scoring import facts
from sbench_ros.scoring.case import ScoredQuery
from sbench_ros.scoring.claims import Ask, Claim, ClaimResult, check
from sbench_ros.scoring.control import control_evidence
from sbench_ros.scoring.decision_errors import (
    DecisionError,
    Need,
    decision_errors,
    knew_the_answer,
    needs_of,
)
from sbench_ros.scoring.diagnosis import Cause, Diagnosis
from sbench_ros.scoring.evidence import holds_evidence
from sbench_ros.scoring.misleading import misleading, old_places
from sbench_ros.scoring.notes import Note
from sbench_ros.scoring.rules import rule_for
from sbench_ros.scoring.shown_memory import ShownMemory, shown_for
from sbench_ros.scoring.success import faults
from sbench_ros.scoring.trace import Trace

_NEEDS_JUDGE = "The memory has text that only a judge can read."
_PICTURES = "The memory is made of pictures."
_NOT_REPORTED = "The agent did not report what it was shown of its memory."
_NOT_ALL_SHOWN = "The memory holds more than was shown, and nothing was looked up."
_GRAPH = "The spatial graph has all that was in an inventory, and the planner did not look it up."
_KNEW = "Memory was not at fault: it knew the answer, or the request gave it."
_NO_GROUNDS = "Nothing that it had perceived supports that."
_NO_RULE = "No rule was induced: memory"
_IN_MEMORY = "The evidence is in memory."
_NOT_IN_MEMORY = "Nothing that was written from the evidence on states it."

_Attribution = tuple[Cause | None, str, list[ClaimResult]]


def explain(unit: Unit, trace: Trace, *, failed: bool, ask: Ask | None = None) -> Diagnosis:
    """Diagnose a query. `ask` calls a judge, only for what code cannot decide."""
    assert unit.query
    case = ScoredQuery(unit, unit.query, trace)
    analysis = _CauseAnalysis(case, ask)
    rules = [need for need in needs_of(case) if need.sort == "rule"]
    findings = [analysis.holds(need) for need in rules]
    answers = {finding.holds for finding in findings}
    diagnosis = Diagnosis(quotes=_merged(f.quotes for f in findings if f.holds))
    if failed:
        diagnosis = analysis.failure().model_copy(update={"misplaced": _misplaced(case)})
    induction = {
        "needs_rule": bool(rules),
        "induced": False if False in answers else True if answers == {True} else None,
        "model_labelled": diagnosis.model_labelled or any(f.by_model for f in findings),
    }
    return diagnosis.model_copy(update=induction)


class _CauseAnalysis:
    def __init__(self, case: ScoredQuery, ask: Ask | None) -> None:
        self._case, self._ask = case, ask
        self._notes: dict[tuple[str, ...], list[Note]] = {}

    @cached_property
    def _memories(self) -> list[ShownMemory]:
        return shown_for(self._case.trace.reads)

    def failure(self) -> Diagnosis:
        case = self._case
        answer = case.trace.answers[-1]
        if answer.outcome == Outcome.OVERFLOW:
            evidence = ("The memory did not fit the model's window.", answer.message)
            return Diagnosis(cause="overflow", evidence=tuple(filter(None, evidence)))
        errors = decision_errors(case)
        control = control_evidence(case, errors)
        # To ask again and again for a right skill that keeps failing is no fault of protocol.
        if answer.outcome == Outcome.PROTOCOL and not (control and answer.is_looping):
            evidence = ("It gave two invalid replies in a row.", answer.message)
            return Diagnosis(cause="protocol", evidence=tuple(filter(None, evidence)))
        if control:
            return Diagnosis(cause="control", evidence=tuple(control))
        of_memory = [error for error in errors if error.need.sort != "request"]
        if knew_the_answer(case) or not of_memory:
            sentences = [error.sentence for error in errors[:1]] or faults(case)[:1]
            return Diagnosis(cause="conduct", evidence=(*sentences, _KNEW))
        # To disturb a thing needlessly is not why it failed to do what was asked.
        return self._diagnose(min(of_memory, key=lambda error: error.need.sort == "nothing"))

    def holds(self, need: Need) -> ClaimResult:
        shown = self._shown(need)
        if shown is None or self._is_pictures(need):
            return ClaimResult(None)
        finding = self._check(self._claim(need), need)
        return ClaimResult(None) if finding.holds is False and shown.has_more else finding

    def _diagnose(self, error: DecisionError) -> Diagnosis:
        cause, why, findings = self._attribute(error)
        need, shown = error.need, self._shown(error.need)
        has_evidence = (
            holds_evidence(self._case, need, shown) if shown and need.sort != "nothing" else None
        )
        is_outdated = need.sort == "place" and any(old_places(self._case, need.name))
        if has_evidence and (cause is None or why.startswith(_NO_RULE)):
            cause, why = "read", f"{why} {_IN_MEMORY}" if cause else _IN_MEMORY
        elif has_evidence is False and cause is None and not self._is_in_graph(need):
            cause, why = "write", _NOT_IN_MEMORY
        if is_outdated and why in (_IN_MEMORY, _NOT_IN_MEMORY) and self._has_old_record(need):
            cause, why = "stale", f"It went to where the object once was. {why}"
        return Diagnosis(
            has_evidence=has_evidence,
            went_to_old_place=is_outdated,
            cause=cause,
            evidence=(error.sentence, why),
            quotes=_merged(finding.quotes for finding in findings),
            model_labelled=bool(cause) and any(finding.by_model for finding in findings),
        )

    def _has_old_record(self, need: Need) -> bool:
        item = self._case.start.object_named[need.name]
        shown = self._shown(need) or ShownMemory(())
        return any(mentioned((item.kind, item.id), fold(line)) for line in shown.lines)

    def _attribute(self, error: DecisionError) -> _Attribution:
        need, shown = error.need, self._shown(error.need)
        if shown is None or self._is_pictures(need):
            if need.sort == "nothing":
                return "conduct", _NO_GROUNDS, []
            return None, _PICTURES if shown else _NOT_REPORTED, []
        if not (
            need.sort == "nothing"
            or shown.lines
            or shown.later
            or shown.has_more
            or self._is_in_graph(need)
        ):
            return "write", "The memory was empty.", []
        asked, is_undecided = [], False
        has_rule = need.sort == "rule" and bool(self.holds(need).holds)
        for cause, claim in misleading(self._case, error, has_rule=has_rule):
            misled = self._check(claim, need)
            if misled.holds:
                what = "an outdated" if cause == "stale" else "a false"
                return cause, f"It followed {what} record: {claim.sentence}.", [misled]
            if misled.holds is None and any(map(claim.may_mislead, self._read(need))):
                return None, _NEEDS_JUDGE, [misled]
            is_undecided |= misled.holds is None
            asked.append(ClaimResult(None, by_model=misled.by_model))
        cause_found, why, findings = self._by_need(need, shown)
        # A note that cannot be read, and does not name the thing, yields only to a plain record.
        is_plain = cause_found == "conduct" or (
            cause_found == "read" and findings and not findings[0].by_model
        )
        if is_undecided and cause_found and not is_plain:
            return None, _NEEDS_JUDGE, findings
        return cause_found, why, [*findings, *asked]

    def _by_need(self, need: Need, shown: ShownMemory) -> _Attribution:
        if need.sort == "nothing":
            return "conduct", _NO_GROUNDS, []
        finding, sentence = self.holds(need), self._claim(need).sentence
        if finding.holds:
            return "read", f"Memory states that {sentence}.", [finding]
        if finding.holds is None:
            return None, _NOT_ALL_SHOWN if shown.has_more else _NEEDS_JUDGE, [finding]
        if self._is_in_graph(need) and not self._was_recalled(need):
            is_known = self._case.unit.perception == "detector"
            return ("read", _GRAPH, [finding]) if is_known else (None, _NOT_ALL_SHOWN, [])
        lack = _NO_RULE if need.sort == "rule" else "Memory"
        return "write", f"{lack} does not state that {sentence}.", [finding]

    def _is_in_graph(self, need: Need) -> bool:
        shown = self._shown(need)
        return need.sort in ("place", "origin", "done") and shown is not None and shown.has_graph

    def _was_recalled(self, need: Need) -> bool:
        claim = self._claim(need)
        return any(claim.names(n) and "; seen from (" in n.line for n in self._read(need))

    def _claim(self, need: Need) -> Claim:
        claims = {"origin": facts.began_at, "door": facts.door_was, "job": facts.was_ordered}
        return (claims | {"rule": rule_for}).get(need.sort, facts.is_at)(self._case, need.name)

    def _check(self, claim: Claim, need: Need) -> ClaimResult:
        return check(claim, self._read(need), self._ask)

    def _shown(self, need: Need) -> ShownMemory | None:
        """The memory shown for the request that names the object, or else for the last one."""
        case, memories = self._case, self._memories
        is_object = need.name in case.start.object_named and need.sort != "rule"
        index = case.request_naming(need.name) if is_object else None
        if index is None or index >= len(memories):
            return memories[-1] if memories else None
        return memories[index]

    def _read(self, need: Need) -> list[Note]:
        """The notes shown. A place omits later lookups, which may show what was seen since."""
        shown = self._shown(need) or ShownMemory(())
        lines = shown.lines if need.sort == "place" else shown.lines + shown.later
        if lines not in self._notes:
            self._notes[lines] = self._case.reader.read(lines)
        return self._notes[lines]

    def _is_pictures(self, need: Need) -> bool:
        shown, notes = self._shown(need), self._read(need)
        are_captions = bool(notes) and all(note.form == "caption" for note in notes)
        return bool(shown and shown.has_pictures) or are_captions


def _misplaced(case: ScoredQuery) -> Literal["other_rule", "unrelated"] | None:
    """Where the first wrong placement went. None if there is none, or no rules are known."""
    rules, expect, decisions = case.past.rules, case.expect, case.decisions
    if not case.knowledge.is_rule or not rules:
        return None
    ruled = set(case.kinds_of(tuple(name for right in rules.values() for name in right)))
    for name, move in decisions.first_moves.items():
        right = expect.placed.get(name, (case.start.object_named[name].support,))
        if not decisions.aims_at(move, right):
            own = set(case.kinds_of(expect.placed.get(name, ())))
            return "other_rule" if move.receptacle_kind in ruled - own else "unrelated"
    return None


def _merged(quotes: Iterator[Sequence[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(line for lines in quotes for line in lines))
