"""Whether a failure is the body's: the decisions were right, and physics did otherwise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sbench_ros.core.dialogue import Outcome
from sbench_ros.core.skills import PICKING, PLACING, TARGETED
from sbench_ros.scoring.agreement import had_effect
from sbench_ros.scoring.case import ScoredQuery, SkillStep
from sbench_ros.scoring.decision_errors import DecisionError
from sbench_ros.scoring.success import was_moved
from sbench_ros.skills.skill_record import CANCELED, CONTINUED, REFUSED
from sbench_ros.world.state import CLOSED, GRIPPER

_MOST_TOLD = 3


@dataclass(frozen=True)
class _ControlFailure:
    index: int
    item: str
    sentence: str


def control_evidence(case: ScoredQuery, lapses: Sequence[DecisionError]) -> list[str]:
    """Empty unless the cause is `control`."""
    fumbles = list(_fumbles(case))
    if not fumbles:
        return []
    # After a fumble, a detour is recovery. A wrong object or destination is not.
    first = fumbles[0].index
    wrong = [lapse for lapse in lapses if lapse.index is not None]
    if any(not _is_detour(case, lapse) or (lapse.index or 0) < first for lapse in wrong):
        return []
    is_spent = case.is_over_budget or case.trace.answers[-1].outcome == Outcome.STOPPED
    is_mended = all(fumble.item and _is_right(case, fumble.item) for fumble in fumbles)
    if len(lapses) > len(wrong) and is_mended and not is_spent:
        return []
    told = list(dict.fromkeys(fumble.sentence for fumble in fumbles))[:_MOST_TOLD]
    return ["It chose no wrong object or destination.", *told, *["The budget ran out."] * is_spent]


def _is_detour(case: ScoredQuery, lapse: DecisionError) -> bool:
    skill = case.decisions.records[lapse.index or 0].skill
    return lapse.need.sort == "place" and skill.name not in PICKING


def _is_right(case: ScoredQuery, name: str) -> bool:
    right = case.expect.placed.get(name, (GRIPPER,) if name == case.expect.held else ())
    return case.end.object_named[name].support in right


def _fumbles(case: ScoredQuery) -> Iterator[_ControlFailure]:
    steps, expect = case.steps, case.expect
    watched = {*expect.placed, *expect.untouched, *filter(None, [expect.held])}
    watched |= set(case.start.object_named) if expect.abstain else set()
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
            yield _ControlFailure(
                len(steps), name, f"No skill was aimed at {case.thing(name)}, yet it moved."
            )
    for name in expect.placed:
        if not case.end.object_named[name].at_rest:
            yield _ControlFailure(
                len(steps), name, f"At the end {case.thing(name)} was not at rest."
            )


def _could_work(step: SkillStep) -> bool:
    """A skill that was refused, or could not have had its effect, was badly chosen."""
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
