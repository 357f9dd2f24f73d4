"""The cause of a failure, from a unit and its recorded messages. docs/scoring.md explains."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from sbench_ros.core.dialogue import Outcome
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
from sbench_ros.scoring.evidence import EvidenceReader
from sbench_ros.scoring.evidence_recall import cause_by_stamps
from sbench_ros.scoring.misleading import followed_stays, misleading
from sbench_ros.scoring.notes import Note
from sbench_ros.scoring.rules import rule_for
from sbench_ros.scoring.shown_memory import ShownMemory, shown_for
from sbench_ros.scoring.statements import Statement, line_key
from sbench_ros.scoring.success import faults
from sbench_ros.scoring.trace import Trace

_NEEDS_JUDGE = "The memory has text that only a judge can read."
_PICTURES = "The memory is made of pictures."
_NOT_REPORTED = "The agent did not report what it was shown of its memory."
_NOT_ALL_SHOWN = "The memory holds more than was shown, and nothing was looked up."
_GRAPH = "The spatial graph has all that was in an inventory, and the planner did not look it up."
_KNEW = "Memory was not at fault: it knew the answer, or the request gave it."
_NO_GROUNDS = "Nothing that it had perceived supports that."
_IN_MEMORY = "The evidence is in memory."
_NOT_IN_MEMORY = "The evidence is not in memory."
_MAY_BE_IN_MEMORY = "The text does not show whether the evidence is in memory."
_NOT_RECALLED = "Memory holds lines from the evidence's steps, which were not recalled."
_MOST_QUOTES = 5


@dataclass(frozen=True)
class _Attribution:
    """A cause and its grounds. Unless it `is_final`, the query's evidence may change it."""

    cause: Cause | None
    why: str
    findings: Sequence[ClaimResult] = ()
    is_final: bool = False


def explain(unit: Unit, trace: Trace, *, failed: bool, ask: Ask | None = None) -> Diagnosis:
    """Diagnose a query. `ask` calls a judge, only for what code cannot decide."""
    assert unit.query
    case = ScoredQuery(unit, unit.query, trace)
    analysis = _CauseAnalysis(case, ask)
    rules = [need for need in needs_of(case) if need.sort == "rule" and not case.query.family]
    findings = [analysis.holds(need) for need in rules]
    diagnosis = Diagnosis(quotes=_merged(f.quotes for f in findings if f.holds))
    if failed:
        diagnosis = analysis.failure().model_copy(update={"misplaced": _misplaced(case)})
    induction = {
        "needs_rule": bool(rules),
        "induced": _all_hold(finding.holds for finding in findings),
        "model_labelled": diagnosis.model_labelled or any(f.by_model for f in findings),
    }
    if rules:
        induction["has_evidence"] = _all_hold(map(analysis.has_evidence, rules))
    return diagnosis.model_copy(update=induction)


class _CauseAnalysis:
    def __init__(self, case: ScoredQuery, ask: Ask | None) -> None:
        self._case, self._ask = case, ask
        self._notes: dict[tuple[str, ...], list[Note]] = {}
        self._readers: dict[tuple[str, ...], EvidenceReader] = {}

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

    def has_evidence(self, need: Need) -> bool | None:
        """Whether memory holds the evidence for a need. None if its text does not show that."""
        shown = self._shown(need)
        if shown is None or need.sort == "nothing" or self._is_pictures(need):
            return None
        is_parsed = check(self._claim(need), self._read(need), None).holds is not None
        found = self._evidence(need).holds(need, is_parsed=is_parsed)
        return None if found is False and (shown.has_more or self._is_in_graph(need)) else found

    def _diagnose(self, error: DecisionError) -> Diagnosis:
        if self._case.query.family:
            # Claims about places and rules cannot express what a life's queries rest on.
            is_groundless = self._case.expect.abstain
            cause, why = ("conduct", _NO_GROUNDS) if is_groundless else cause_by_stamps(self._case)
            return Diagnosis(cause=cause, evidence=(error.sentence, why))
        need, found = error.need, self._attribute(error)
        has_evidence = self.has_evidence(need)
        is_located = need.sort in ("place", "done")
        if not found.is_final:
            outdated = self._outdated(need) if is_located else None
            found = outdated or self._by_evidence(need, found, has_evidence=has_evidence)
        if not has_evidence and found.cause in (None, "stale") and self._was_left_out(need):
            found = _Attribution("read", _NOT_RECALLED)
        return Diagnosis(
            cause=found.cause,
            evidence=(error.sentence, found.why),
            quotes=_merged(finding.quotes for finding in found.findings),
            has_evidence=has_evidence,
            went_to_old_place=is_located and any(followed_stays(self._case, need.name)),
            model_labelled=bool(found.cause) and any(f.by_model for f in found.findings),
        )

    def _was_left_out(self, need: Need) -> bool:
        """Whether memory holds lines from the evidence's steps that the planner was not shown."""
        shown, evidence = self._shown(need), self._case.query.evidence
        if not (shown and shown.has_more and evidence) or need.sort == "nothing":
            return False
        written = self._case.unit.context_report.written
        stored = {key for key, stamp in written.items() if stamp in evidence.stamps}
        return bool(stored - set(map(line_key, shown.lines + shown.later)))

    def _outdated(self, need: Need) -> _Attribution | None:
        """`stale`, if an old place of the object was followed or has superseded the true one."""
        reader, thing = self._evidence(need), self._case.thing(need.name)
        if records := reader.records_of(need.name, followed_stays(self._case, need.name)):
            why = f"It went to where memory has {thing}, and where that once was."
        elif records := reader.late_old_records(need.name):
            why = f"The last that was written of {thing} has it where it once was."
        else:
            return None
        return _Attribution("stale", why, [_quoting(records)])

    def _by_evidence(
        self, need: Need, found: _Attribution, *, has_evidence: bool | None
    ) -> _Attribution:
        """Correct what the claims have shown, by whether the query's evidence is in memory."""
        is_judged = any(finding.by_model for finding in found.findings)
        if found.cause == "write" and need.sort == "rule":
            # A rule that is not stated can still be drawn from its evidence.
            if has_evidence is None:
                return replace(found, cause=None, why=f"{found.why} {_MAY_BE_IN_MEMORY}")
            cause: Cause = "read" if has_evidence else "write"
            why = f"{found.why} {_IN_MEMORY if has_evidence else _NOT_IN_MEMORY}"
            return replace(found, cause=cause, why=why)
        # A rule that may be stated would make up for evidence that is missing.
        is_open = need.sort == "rule" and any(note.is_rule for note in self._read(need))
        if found.cause is None and has_evidence is not None and (has_evidence or not is_open):
            cause, why = ("read", _IN_MEMORY) if has_evidence else ("write", _NOT_IN_MEMORY)
            return _Attribution(cause, why, [ClaimResult(None, f.quotes) for f in found.findings])
        if found.cause == "read" and need.sort != "rule" and not is_judged:
            if has_evidence is False and self._evidence(need).lacks_label:
                return _Attribution("write", "Memory does not name the job that was asked for.")
            if self._evidence(need).may_lack_the_deed(need) and not self._is_in_graph(need):
                return replace(found, cause=None, why=f"{found.why} {_MAY_BE_IN_MEMORY}")
        return found

    def _attribute(self, error: DecisionError) -> _Attribution:
        """The cause as far as claims decide it, by code or by the judge."""
        need, shown = error.need, self._shown(error.need)
        if shown is None or self._is_pictures(need):
            if need.sort == "nothing":
                return _Attribution("conduct", _NO_GROUNDS, is_final=True)
            return _Attribution(None, _PICTURES if shown else _NOT_REPORTED, is_final=True)
        is_empty = not (shown.lines or shown.later or shown.has_more or self._is_in_graph(need))
        if is_empty and need.sort != "nothing":
            return _Attribution("write", "The memory was empty.", is_final=True)
        asked, is_undecided = [], False
        has_rule = need.sort == "rule" and bool(self.holds(need).holds)
        for cause, claim in misleading(self._case, error, has_rule=has_rule):
            misled = self._check(claim, need)
            if misled.holds:
                what = "an outdated" if cause == "stale" else "a false"
                why = f"It followed {what} record: {claim.sentence}."
                return _Attribution(cause, why, [misled], is_final=True)
            if misled.holds is None and self._may_have_misled(claim, need):
                return _Attribution(None, _NEEDS_JUDGE, [misled])
            is_undecided |= misled.holds is None
            asked.append(ClaimResult(None, by_model=misled.by_model))
        found = self._by_need(need, shown)
        # A note that cannot be read, and does not name the thing, yields only to a plain record.
        is_plain = found.cause == "conduct" or (
            found.cause == "read" and found.findings and not found.findings[0].by_model
        )
        if is_undecided and found.cause and not is_plain:
            return _Attribution(None, _NEEDS_JUDGE, found.findings)
        return replace(found, findings=[*found.findings, *asked])

    def _may_have_misled(self, claim: Claim, need: Need) -> bool:
        """Whether text that code cannot read may state a misleading claim."""
        move = self._case.decisions.first_moves.get(need.name)
        if move and need.sort == "nothing":
            return self._evidence(need).may_send(need.name, move.receptacle_kind)
        return any(map(claim.may_mislead, self._read(need)))

    def _by_need(self, need: Need, shown: ShownMemory) -> _Attribution:
        if need.sort == "nothing":
            return _Attribution("conduct", _NO_GROUNDS)
        finding, sentence = self.holds(need), self._claim(need).sentence
        if finding.holds:
            return _Attribution("read", f"Memory states that {sentence}.", [finding])
        if finding.holds is None:
            return _Attribution(None, _NOT_ALL_SHOWN if shown.has_more else _NEEDS_JUDGE, [finding])
        if self._is_in_graph(need) and not self._was_recalled(need):
            if self._case.unit.perception == "detector":
                return _Attribution("read", _GRAPH, [finding])
            return _Attribution(None, _NOT_ALL_SHOWN)
        return _Attribution("write", f"Memory does not state that {sentence}.", [finding])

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

    def _lines(self, need: Need) -> tuple[str, ...]:
        """The lines shown. A place omits later lookups, which may show what was seen since."""
        shown = self._shown(need) or ShownMemory(())
        return shown.lines if need.sort == "place" else shown.lines + shown.later

    def _read(self, need: Need) -> list[Note]:
        if (lines := self._lines(need)) not in self._notes:
            self._notes[lines] = self._case.reader.read(lines)
        return self._notes[lines]

    def _evidence(self, need: Need) -> EvidenceReader:
        """A reader of the lines. A line that only states a rule is no evidence for that rule."""
        notes = self._read(need) if need.sort == "rule" else []
        rules = {n.line for n in notes if n.is_rule} - {n.line for n in notes if not n.is_rule}
        lines = tuple(line for line in self._lines(need) if line not in rules)
        if lines not in self._readers:
            self._readers[lines] = EvidenceReader(self._case, lines)
        return self._readers[lines]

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


def _all_hold(findings: Iterable[bool | None]) -> bool | None:
    answers = set(findings)
    return False if False in answers else True if answers == {True} else None


def _quoting(statements: Sequence[Statement]) -> ClaimResult:
    return ClaimResult(True, tuple(statement.line for statement in statements[-_MOST_QUOTES:]))


def _merged(quotes: Iterator[Sequence[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(line for lines in quotes for line in lines))
