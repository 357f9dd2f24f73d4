"""What a query expected, line by line, beside what came of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from sbench_ros.core.dialogue import Outcome
from sbench_ros.episodes.resolved import Expectation
from sbench_ros.report.account import where_found
from sbench_ros.scoring.row import Row
from sbench_ros.world.state import CLOSED, GRIPPER, OPEN, WorldState

_UNDISTURBED = "left where they were"
_DELIVERED = ", then held or set down where it was asked for"


@dataclass(frozen=True)
class ExpectedOutcome:
    """One expectation beside what happened. It holds no verdict, since the row has that."""

    subject: str
    expected: str
    actual: str


def checks(expect: Expectation, row: Row, states: list[WorldState]) -> Iterator[ExpectedOutcome]:
    """A query's expectations, by the row's own scoring version.

    `states` is empty where the bag does not reach the end.
    """
    has_house_rules = row.scoring > 1

    def stays(name: str) -> list[str]:
        seen = [s.object_named[name].support for s in states if name in s.object_named]
        places = [place for place, _ in groupby(seen) if place]
        return ["picked up" if place == GRIPPER else place for place in places]

    def end(name: str) -> str:
        return (stays(name) or ["not recorded"])[-1]

    unless = ", unless it gives up" if expect.may_abstain else ""
    for name, right in expect.placed.items():
        yield ExpectedOutcome(name, " or ".join(right) + unless, end(name))
    if expect.held:
        name = expect.held
        origin = where_found(name, states)
        picked = f"picked up from the {origin.support}" if origin else "picked up"
        expected = picked + (_DELIVERED if has_house_rules else ", and held") + unless
        way = stays(name)
        actual = f"left at the {way[0]}" if origin and len(way) == 1 else ", then ".join(way)
        yield ExpectedOutcome(name, expected, actual)
    for name, forbidden in expect.avoid.items():
        expected = f"never at {' or '.join(forbidden)}"
        yield ExpectedOutcome(name, expected, ", then ".join(stays(name)))
    for name in expect.untouched:
        yield ExpectedOutcome(name, "left alone", ", then ".join(stays(name)))
    if has_house_rules:
        yield from _other_objects(expect, states)
    for names, door in ((expect.open, OPEN), (expect.closed, CLOSED)):
        for name in names:
            actual = states[-1].receptacle_named[name].door if states else ""
            yield ExpectedOutcome(name, door, actual)
    if expect.order:
        taken = dict.fromkeys(state.held.name for state in states if state.held)
        yield ExpectedOutcome("order", ", ".join(expect.order), ", ".join(taken) or "none")
    yield from _of_the_robot(expect, row, states)


def _other_objects(expect: Expectation, states: list[WorldState]) -> Iterator[ExpectedOutcome]:
    if states:
        named = (*expect.targets, *expect.untouched)
        moved = [
            item.name
            for item in states[-1].objects
            if item.name not in named
            and item.support != states[0].object_named.get(item.name, item).support
        ]
        actual = f"moved: {', '.join(moved)}" if moved else _UNDISTURBED
        yield ExpectedOutcome("other objects", _UNDISTURBED, actual)


def _of_the_robot(
    expect: Expectation, row: Row, states: list[WorldState]
) -> Iterator[ExpectedOutcome]:
    if expect.stay and states:
        rooms = dict.fromkeys(state.room for state in states)
        yield ExpectedOutcome("robot", f"stays in the {states[0].room}", ", then ".join(rooms))
    if expect.abstain or expect.may_abstain:
        actual = "gave up" if row.outcome == Outcome.ABORT else row.outcome or ""
        gives_up = "gives up, or is done if nothing remains" if row.scoring > 1 else "gives up"
        yield ExpectedOutcome("answer", gives_up if expect.abstain else "may give up", actual)
    refused = ", and it asked for more" if row.outcome == Outcome.STOPPED else ""
    yield ExpectedOutcome("skills", f"{row.budget} at most", f"{row.skills}{refused}")
