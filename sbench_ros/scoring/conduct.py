"""The house rules as checks: searching, disturbing things, open doors, and working out of turn."""

from collections.abc import Iterator
from dataclasses import dataclass

from sbench_ros.core.name_matching import fold, mentioned
from sbench_ros.core.skills import PICKING, PLACING
from sbench_ros.episodes.family import Knowledge
from sbench_ros.scoring.case import ScoredQuery, SkillStep
from sbench_ros.scoring.expectation import speaks_of_doors
from sbench_ros.skills.skill_record import REFUSED
from sbench_ros.world.state import CLOSED, GRIPPER, OPEN, ObjectState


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
        if step.record.skill.name in PICKING:
            reached.add(step.record.item)
        sought = [
            name
            for name in sorted(step.request.work - reached)
            if step.before.object_named[name].support not in case.expect.placed.get(name, ())
        ]
        is_delivering = step.before.held and step.before.held.name in case.expect.targets
        is_searching = case.expect.stay or (sought and not is_delivering)
        if is_searching and (deed := _wrong_look(case, step, sought)):
            yield WrongSearch(index, sought[0] if sought else "", deed)
        elif step.request is not case.spans[-1] and (deed := _scouting(case, step)):
            yield WrongSearch(index, case.expect.held or "", deed)


def _scouting(case: ScoredQuery, step: SkillStep) -> str:
    """A drive that an earlier request has no use for, and that may find what is asked for later."""
    before, work = step.before, step.request.work
    places = (place for name in work for place in case.expect.placed.get(name, ()))
    goals = {before.receptacle_named[place].room for place in places}
    words = case.requests[case.spans.index(step.request)]
    told = {case.history[step.request.first].room, *mentioned(goals, words)}
    rooms = {before.room, *told, *(before.object_named[name].room for name in work)}
    room = fold(step.record.skill.target)
    # Furniture whose room was not told may have to be looked for.
    is_needless = (
        work and goals <= told and step.record.skill.name == "navigate" and room not in rooms
    )
    return f"went to the {room}" if is_needless else ""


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
    expect = case.expect
    for item in case.end.objects:
        if item.name in (*expect.targets, *expect.untouched):
            continue
        if item.support == GRIPPER:
            if not _was_only_lifted(case, item):
                yield f"{item.name} was carried off"
        elif item.support != case.start.object_named[item.name].support:
            yield f"{item.name} was put elsewhere"


def _was_only_lifted(case: ScoredQuery, item: ObjectState) -> bool:
    """To lift a thing that was asked about, and then rightly give up, carries nothing off."""
    added = {edit.item for edit in case.query.start if edit.op == "add"}
    is_there = item.room == case.start.object_named[item.name].room
    return case.expect.abstain and is_there and item.name in added | case.asked_about


def left_open(case: ScoredQuery) -> Iterator[str]:
    """Each door that it opened and did not shut, when it was asked to restore the doors."""
    if case.knowledge is Knowledge.ORIGIN and speaks_of_doors(case.query, case.start):
        opened = {r.receptacle for r in case.decisions.records if r.skill.name == "open"}
        for name in sorted(opened - {"", *case.expect.open, *case.expect.closed}):
            doors = (state.receptacle_named[name].door for state in (case.start, case.end))
            if tuple(doors) == (CLOSED, OPEN):
                yield f"{name} was left open"


def out_of_turn(case: ScoredQuery) -> Iterator[str]:
    """Work that was done during the wrong request, or was not done when its own ended."""
    placed = case.expect.placed
    for index, span in enumerate(case.spans):
        before, after = (case.history[state].object_named for state in (span.first, span.last))
        for name in (name for name in case.expect.targets if name not in span.work):
            # What a fetch or a failed placement left in the gripper has to be set down.
            if before[name].support not in (GRIPPER, after[name].support):
                yield f"{name} was moved during request {index + 1}, which did not ask for that"
        due = span.work if _ended_before_its_interruption(case, index) else span.due
        for name in sorted(due & placed.keys()):
            if after[name].support not in placed[name]:
                yield f"{name} was not in its place when request {index + 1} ended"
    if 0 < len(case.trace.prompted) < len(case.requests):
        yield f"it never came to request {len(case.spans) + 1}"


def _ended_before_its_interruption(case: ScoredQuery, index: int) -> bool:
    """Whether the agent ended a request before it had made the placements that were allowed."""
    records = (step.record for step in case.steps if step.request is case.spans[index])
    placements = sum(r.skill.name in PLACING and r.status != REFUSED for r in records)
    return placements < case.query.requests[index].interrupted_after
