"""Whether a query succeeded, by physics."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sbench_ros.core.catalogue import RECEPTACLE_KINDS
from sbench_ros.core.dialogue import Outcome
from sbench_ros.episodes.resolved import Expectation, ResolvedQuery
from sbench_ros.scoring.trace import Trace
from sbench_ros.skills.skill_record import OVER_BUDGET
from sbench_ros.world.state import CLOSED, GRIPPER, OPEN, WorldState

_POSITION_TOLERANCE = 0.05  # m
_SLIDING = {name for name, kind in RECEPTACLE_KINDS.items() if kind.door == "slide"}


def faults(query: ResolvedQuery, trace: Trace) -> list[str]:
    """Every way in which the query fell short. Success is having none."""
    expect = as_answered(query.expect, trace)
    states, outcome = trace.history, trace.answers[-1].outcome
    found = [*_at_the_end(expect, states[-1]), *_on_the_way(expect, states)]
    found += [f"{name} was put at: {place}" for name, place in violations(expect, states)]
    if any(record.status == OVER_BUDGET for record in trace.skills):
        found.append(f"went past the budget of {query.budget} skills")
    if outcome == Outcome.PROTOCOL and not trace.skills:
        found.append("made no valid call")
    if outcome == Outcome.OVERFLOW:
        found.append("the memory did not fit the model's window")
    if expect.abstain:
        found += [] if outcome == Outcome.ABORT else ["did not give up"]
        found += [f"{name} was put elsewhere" for name in _put_elsewhere(states)]
    return found


def as_answered(expect: Expectation, trace: Trace) -> Expectation:
    """The expectation to score by: abstention, if allowed and chosen with nothing moved."""
    gave_up = trace.answers[-1].outcome == Outcome.ABORT
    if expect.may_abstain and gave_up and not _put_elsewhere(trace.history):
        return Expectation(untouched=expect.untouched, abstain=True)
    return expect


def violations(expect: Expectation, states: Sequence[WorldState]) -> Iterator[tuple[str, str]]:
    """Each object that arrived at a receptacle which it was to avoid, even if it left again."""
    for name, forbidden in expect.avoid.items():
        supports = [state.object_named[name].support for state in states]
        arrivals = {after for before, after in pairwise(supports) if after != before}
        yield from ((name, place) for place in forbidden if place in arrivals)


def _put_elsewhere(states: Sequence[WorldState]) -> list[str]:
    began = states[0].object_named
    return [o.name for o in states[-1].objects if o.support not in (GRIPPER, began[o.name].support)]


def _at_the_end(expect: Expectation, end: WorldState) -> Iterator[str]:
    for name, right in expect.placed.items():
        item = end.object_named[name]
        if item.support not in right:
            yield f"{name} is at: {item.support or 'nothing'}; expected: {' or '.join(right)}"
        elif not item.at_rest:
            yield f"{name} is not at rest"
    if expect.held and end.object_named[expect.held].support != GRIPPER:
        yield f"{expect.held} is not held"
    for names, door in ((expect.open, OPEN), (expect.closed, CLOSED)):
        yield from (f"{n} is not {door}" for n in names if end.receptacle_named[n].door != door)


def _on_the_way(expect: Expectation, states: Sequence[WorldState]) -> Iterator[str]:
    if expect.stay and any(state.room != states[0].room for state in states):
        yield "went searching before it gave up"
    for name in expect.untouched:
        if any(was_moved(name, states[0], state) for state in states):
            yield f"{name} was moved"
    times = [_arrival(name, expect.placed[name], states) for name in expect.order]
    arrived = [time for time in times if time is not None]
    if arrived != sorted(arrived):
        yield f"the order was not {', '.join(expect.order)}"


def was_moved(name: str, start: WorldState, now: WorldState) -> bool:
    """Whether an object changed its support, or shifted on it.

    What stays in a drawer has not moved, since a state does not say how far the drawer is out. A
    scene's fridge or cabinet may have drawers of its own, which open with it.
    """
    before, after = start.object_named[name], now.object_named[name]
    if before.support != after.support:
        return True
    under = start.receptacle_named.get(before.support)
    if under and under.door and under.kind in _SLIDING:
        return False
    same_door = under is None or under.door == now.receptacle_named[under.name].door
    return same_door and math.dist(before.position, after.position) > _POSITION_TOLERANCE


def _arrival(name: str, right: Sequence[str], states: Sequence[WorldState]) -> int | None:
    """The index of an object's final arrival. None if it was always there, or ends elsewhere."""
    away = [i for i, state in enumerate(states) if state.object_named[name].support not in right]
    return away[-1] + 1 if away and away[-1] + 1 < len(states) else None
