"""Detects control failures, where the decisions were right and their execution failed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sbench_ros.core.dialogue import Outcome
from sbench_ros.core.skills import PICKING, PLACING, TARGETED
from sbench_ros.scoring.agreement import had_effect
from sbench_ros.scoring.case import ScoredQuery, SkillStep
from sbench_ros.scoring.decision_errors import DecisionError
from sbench_ros.scoring.success import is_fetched, was_moved
from sbench_ros.skills.skill_record import CANCELED, CONTINUED, REFUSED
from sbench_ros.world.state import CLOSED

_MOST_REPORTED = 3


@dataclass(frozen=True)
class _ControlFailure:
    index: int
    item: str
    sentence: str


def control_evidence(case: ScoredQuery, errors: Sequence[DecisionError]) -> list[str]:
    """The evidence that a failure's cause is `control`. Empty if it is not."""
    failures = list(_control_failures(case))
    if not failures:
        return []
    # After a control failure, a detour is recovery. A wrong object or destination is not.
    first = failures[0].index
    wrong = [error for error in errors if error.index is not None]
    if any(not _is_detour(case, error) or (error.index or 0) < first for error in wrong):
        return []
    is_spent = case.is_over_budget or case.trace.answers[-1].outcome == Outcome.STOPPED
    is_recovered = all(failure.item and _is_right(case, failure.item) for failure in failures)
    if len(errors) > len(wrong) and is_recovered and not is_spent:
        return []
    sentences = list(dict.fromkeys(failure.sentence for failure in failures))[:_MOST_REPORTED]
    budget = ["The budget ran out."] if is_spent else []
    return ["It chose no wrong object or destination.", *sentences, *budget]


def _is_detour(case: ScoredQuery, error: DecisionError) -> bool:
    skill = case.decisions.records[error.index or 0].skill
    return error.need.sort == "place" and skill.name not in PICKING


def _is_right(case: ScoredQuery, name: str) -> bool:
    if name == case.expect.held:
        return is_fetched(case, name)
    return case.end.object_named[name].support in case.expect.placed.get(name, ())


def _control_failures(case: ScoredQuery) -> Iterator[_ControlFailure]:
    steps, expect = case.steps, case.expect
    watched = set(case.start.object_named)
    for index, step in enumerate(steps):
        record = step.record
        goes_on = index + 1 < len(steps) and steps[index + 1].record.status == CONTINUED
        if not goes_on and _could_work(step) and not had_effect(record, step.after):
            yield _ControlFailure(index, record.item, f"{record.skill} {_shortfall(case, step)}.")
        for name in sorted(watched - {record.item}):
            was, now = (state.object_named[name].support for state in (step.before, step.after))
            if was != now:
                sentence = f"During {record.skill}, {case.thing(name)} came to: {now or 'nothing'}."
                yield _ControlFailure(index, name, sentence)
    for name in expect.untouched:
        if name not in case.decisions.picked and any(
            was_moved(name, case.start, state) for state in case.history
        ):
            sentence = f"No skill was aimed at {case.thing(name)}, yet it moved."
            yield _ControlFailure(len(steps), name, sentence)
    for name in expect.placed:
        if not case.end.object_named[name].at_rest:
            sentence = f"At the end {case.thing(name)} was not at rest."
            yield _ControlFailure(len(steps), name, sentence)


def _could_work(step: SkillStep) -> bool:
    """Whether a skill was not refused and could have had its effect; if not, it was misused."""
    record, name = step.record, step.record.skill.name
    if record.status == REFUSED or name not in TARGETED:
        return False
    if name == "navigate":
        return record.status != CANCELED
    piece = step.before.receptacle_named.get(record.receptacle)
    if name in PLACING and piece and piece.door == CLOSED:
        return False
    return name != "place" or step.before.held is not None or record.status == CONTINUED


def _shortfall(case: ScoredQuery, step: SkillStep) -> str:
    record = step.record
    if record.item:
        support = step.after.object_named[record.item].support
        return f"left {case.thing(record.item)} at: {support or 'nothing'}"
    if piece := step.after.receptacle_named.get(record.receptacle):
        return f"left the {piece.name} {piece.door}"
    return f"ended in the {step.after.room}"
