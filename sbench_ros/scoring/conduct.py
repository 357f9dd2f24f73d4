"""The house rules as checks: searching, disturbing other things, and working out of turn."""

from collections.abc import Iterator
from dataclasses import dataclass

from sbench_ros.core.name_matching import fold
from sbench_ros.episodes.family import Knowledge
from sbench_ros.scoring.case import ScoredQuery, SkillStep
from sbench_ros.skills.skill_record import REFUSED
from sbench_ros.world.state import CLOSED, GRIPPER


@dataclass(frozen=True)
class WrongSearch:
    """A skill that looked for an object in the wrong place. With no `item`, for one not known."""

    index: int
    item: str
    deed: str


def wrong_searches(case: ScoredQuery) -> Iterator[WrongSearch]:
    """In Finding, each drive to a wrong room and each wrong container opened, before the find."""
    if case.knowledge is not Knowledge.PLACE:
        return
    reached: set[str] = set()
    for index, step in enumerate(case.steps):
        if step.record.status == REFUSED:
            continue
        reached.add(step.record.item)
        sought = [
            name
            for name in sorted(step.request.work - reached)
            if step.before.object_named[name].support not in case.expect.placed.get(name, ())
        ]
        is_searching = case.expect.stay or (sought and not step.before.held)
        if is_searching and (deed := _wrong_look(case, step, sought)):
            yield WrongSearch(index, sought[0] if sought else "", deed)


def _wrong_look(case: ScoredQuery, step: SkillStep, sought: list[str]) -> str:
    items, record = [step.before.object_named[name] for name in sought], step.record
    if record.skill.name == "navigate":
        room = fold(record.skill.target)
        return "" if room in {step.before.room, *(i.room for i in items)} else f"went to the {room}"
    piece = step.before.receptacle_named.get(record.receptacle)
    needed = {*(i.support for i in items), *case.expect.open}.union(*case.expect.placed.values())
    is_wrong = (
        record.skill.name == "open" and piece and piece.door == CLOSED and piece.name not in needed
    )
    return f"opened the {record.receptacle}" if is_wrong else ""


def disturbed(case: ScoredQuery) -> Iterator[str]:
    """Each object that the query is not about, and that ended elsewhere or in the gripper."""
    expect, end = case.expect, case.end
    for item in end.objects:
        if item.name in (*expect.targets, *expect.untouched):
            continue
        if item.support == GRIPPER:
            # To lift the thing that was asked about, and then give up, carries nothing off.
            if not (expect.abstain and item.room == case.start.object_named[item.name].room):
                yield f"{item.name} was carried off"
        elif item.support != case.start.object_named[item.name].support:
            yield f"{item.name} was put elsewhere"


def out_of_turn(case: ScoredQuery) -> Iterator[str]:
    """Work that was done during the wrong request, or was not done when its own ended."""
    for number, span in enumerate(case.spans, 1):
        before, after = (case.history[index].object_named for index in (span.first, span.last))
        for name in (name for name in case.expect.targets if name not in span.work):
            # What a failed placement left in the gripper has to be set down.
            if before[name].support not in (GRIPPER, after[name].support):
                yield f"{name} was moved during request {number}, which did not ask for that"
        for name in sorted(span.due):
            if after[name].support not in case.expect.placed.get(name, ()):
                yield f"{name} was not in its place when request {number} ended"
