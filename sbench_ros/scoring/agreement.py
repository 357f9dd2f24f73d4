"""How often the agent's own verdicts on its skills agree with physics."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel

from sbench_ros.core.dialogue import Outcome
from sbench_ros.core.name_matching import fold
from sbench_ros.core.skills import DOORS, TARGETED
from sbench_ros.scoring.trace import Trace
from sbench_ros.skills.skill_record import SkillRecord
from sbench_ros.world.state import CLOSED, GRIPPER, OPEN, WorldState


class Agreement(BaseModel):
    """Verdict counts. An accept claims that a skill had its effect; physics says if it did."""

    true_accepts: int = 0
    false_accepts: int = 0
    true_rejects: int = 0
    false_rejects: int = 0

    @classmethod
    def total(cls, parts: Iterable["Agreement"]) -> "Agreement":
        return cls(**sum((Counter(part.model_dump()) for part in parts), Counter[str]()))


def agreement(trace: Trace, records: Sequence[SkillRecord]) -> Agreement:
    """Compare the agent's verdicts with physics. `records` has every skill run or refused."""
    pairs = Counter(_claimed_and_actual(trace, records))
    return Agreement(
        true_accepts=pairs[True, True],
        false_accepts=pairs[True, False],
        true_rejects=pairs[False, False],
        false_rejects=pairs[False, True],
    )


def _claimed_and_actual(
    trace: Trace, records: Sequence[SkillRecord]
) -> Iterator[tuple[bool, bool]]:
    # In a query, the robot stops to look for each request and at the end of each skill.
    ends = [index for index in trace.stops if index not in trace.prompted]
    ended = [
        (end, record)
        for end, record in zip(ends, records, strict=False)
        if record.skill.name in TARGETED
    ]
    history = trace.history
    for verdict in trace.verdicts:
        meant = [r for end, r in ended if end <= verdict.observation and r.skill == verdict.skill]
        if meant and verdict.observation <= len(history):
            yield verdict.complete, had_effect(meant[-1], history[verdict.observation - 1])
    last_request = [record for end, record in ended if end > max(trace.prompted, default=0)]
    if trace.answers[-1].outcome == Outcome.DONE and last_request:
        yield True, all(had_effect(record, history[-1]) for record in _final_commands(last_request))


def _final_commands(records: Sequence[SkillRecord]) -> list[SkillRecord]:
    """The last command overall, and the last for each object and each door."""
    objects = {record.item: record for record in records if record.item}
    doors = {r.receptacle: r for r in records if r.skill.name in DOORS and r.receptacle}
    return [*objects.values(), *doors.values(), records[-1]]


def had_effect(record: SkillRecord, state: WorldState) -> bool:
    name = record.skill.name
    if name == "navigate":
        return state.room == fold(record.skill.target)
    if name in DOORS:
        piece = state.receptacle_named.get(record.receptacle)
        return piece is not None and piece.door == (OPEN if name == "open" else CLOSED)
    if (item := state.object_named.get(record.item)) is None:
        return False
    if name == "pick":
        return item.support == GRIPPER
    if (under := state.receptacle_named.get(item.support)) is None:
        return False
    if record.receptacle:
        return under.name == record.receptacle
    return under.kind == record.receptacle_kind
