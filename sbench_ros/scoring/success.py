"""The verdict on a query: every way in which it failed. docs/scoring.md has the rules."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from sbench_ros.core.catalogue import RECEPTACLE_KINDS
from sbench_ros.core.dialogue import Outcome
from sbench_ros.episodes.family import Knowledge
from sbench_ros.episodes.resolved import NOTHING_KNOWN, Expectation
from sbench_ros.scoring.case import ScoredQuery
from sbench_ros.scoring.conduct import disturbed, left_open, out_of_turn, wrong_searches
from sbench_ros.skills.skill_record import REFUSED
from sbench_ros.world.state import CLOSED, GRIPPER, OPEN, WorldState

SCORING = 2  # The version of these rules. Rows of different versions are never pooled.
SEARCHED = "searched: "  # How the fault of a wrong search begins.

_POSITION_TOLERANCE = 0.05  # m
_SLIDING = {name for name, kind in RECEPTACLE_KINDS.items() if kind.door == "slide"}


def faults(case: ScoredQuery) -> list[str]:
    """Every way in which the query fell short. Success is having none.

    Running out of skills is no fault: the query ends there, and is judged as it stands.
    """
    expect, states, outcome = case.expect, case.history, case.trace.answers[-1].outcome
    found = [*_at_the_end(case), *_on_the_way(expect, states)]
    found += [f"{name} was put at: {place}" for name, place in violations(expect, states)]
    found += [SEARCHED + search.deed for search in islice(wrong_searches(case), 1)]
    found += [*disturbed(case), *left_open(case), *out_of_turn(case)]
    if outcome == Outcome.PROTOCOL and not case.trace.skills:
        found.append("made no valid call")
    if outcome == Outcome.OVERFLOW:
        found.append("the memory did not fit the model's window")
    if expect.abstain and not has_abstained(case):
        found.append("did not give up")
    return found


def has_abstained(case: ScoredQuery) -> bool:
    """Whether it gave up, or said `Done` where nothing remained to be done."""
    outcome = case.trace.answers[-1].outcome
    if case.query.ability == NOTHING_KNOWN:  # Its job or event never was, so nothing is done.
        return outcome == Outcome.ABORT
    if outcome == Outcome.DONE and case.knowledge is Knowledge.ORIGIN:
        lives = map(case.past.objects.get, case.asked_about or case.past.objects)
        return all(life and life.stays[0].at == life.stays[-1].at for life in lives)
    return outcome == Outcome.ABORT or (outcome == Outcome.DONE and case.knowledge is Knowledge.JOB)


def is_fetched(case: ScoredQuery, name: str) -> bool:
    """Whether, when its request ended, it was held, or had been set down where it was asked for."""
    span = next((span for span in case.spans if span.fetches), None)
    if span is None:
        return False
    states = case.history[span.first : span.last + 1]
    item = states[-1].object_named[name]
    was_picked = any(
        step.record.item == name and step.record.status != REFUSED for step in case.steps
    )
    is_delivered = item.room == states[0].room and item.support in case.end.receptacle_named
    has_moved = any(was_moved(name, states[0], state) for state in states)
    return item.support == GRIPPER or (was_picked and has_moved and is_delivered)


def violations(expect: Expectation, states: Sequence[WorldState]) -> Iterator[tuple[str, str]]:
    """Each object that arrived at a receptacle which it was to avoid, even if it left again."""
    for name, forbidden in expect.avoid.items():
        supports = [state.object_named[name].support for state in states]
        arrivals = {after for before, after in pairwise(supports) if after != before}
        yield from ((name, place) for place in forbidden if place in arrivals)


def _at_the_end(case: ScoredQuery) -> Iterator[str]:
    expect, end = case.expect, case.end
    for name, right in expect.placed.items():
        item = end.object_named[name]
        if item.support not in right:
            yield f"{name} is at: {item.support or 'nothing'}; expected: {' or '.join(right)}"
        elif not item.at_rest:
            yield f"{name} is not at rest"
    if expect.held and not is_fetched(case, expect.held):
        yield f"{expect.held} was not fetched"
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
    """The index of an object's first arrival. None if it was always there, or never came."""
    there = [state.object_named[name].support in right for state in states]
    return next((i for i, (was, now) in enumerate(pairwise(there), 1) if now and not was), None)
