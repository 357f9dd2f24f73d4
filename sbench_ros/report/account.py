"""What the robot did in a query, in words: what it picked up, and whether it might give up."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from sbench_ros.core.dialogue import Outcome
from sbench_ros.episodes.generation.sentences import listed
from sbench_ros.episodes.resolved import Expectation
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.success import SEARCHED
from sbench_ros.world.state import GRIPPER, ObjectState, WorldState

_FINDING = "finding"


def sought(expect: Expectation, row: Row) -> tuple[str, ...]:
    """The objects whose place the robot had to know."""
    if row.family == _FINDING:
        return expect.targets
    return (expect.held,) if expect.held else ()


def where_found(name: str, states: Sequence[WorldState]) -> ObjectState | None:
    """An object as it lay until the robot moved it. Nobody else moves things during a query."""
    first = next(filter(None, (state.object_named.get(name) for state in states)), None)
    return None if first is None or first.support == GRIPPER else first


def _taken(states: Sequence[WorldState]) -> dict[str, ObjectState]:
    """What the robot picked up, in order. `pick_and_place` leaves no state in which it is held."""
    return {
        item.name: item
        for before, after in pairwise(states)
        for item in after.objects
        if item.support != before.object_named.get(item.name, item).support
        and (item.support == GRIPPER or item.support in after.receptacle_named)
    }


def account(expect: Expectation | None, row: Row, states: Sequence[WorldState]) -> list[str]:
    """The sentences under a query's result. Without its bag, `expect` is None."""
    sentences = []
    names = sought(expect, row) if expect else ()
    if states and not row.success and (names or row.family == _FINDING):
        sentences = [
            f"The robot searched, which counts as not knowing: it {fault.removeprefix(SEARCHED)}."
            for fault in row.faults
            if fault.startswith(SEARCHED)
        ]
        sentences += [f"{'It' if sentences else 'The robot'} {_picking(names, states)}."]
        sentences += _right_places(names, states)
    return [*sentences, *_giving_up(expect, row, states)]


def _giving_up(expect: Expectation | None, row: Row, states: Sequence[WorldState]) -> Iterator[str]:
    if row.outcome != Outcome.ABORT:
        if expect and expect.abstain and row.success:
            yield "Nothing remained to be done, so the robot was right to do nothing."
        elif expect and expect.abstain and row.family == _FINDING:
            yield "Nothing supported an answer, so the robot should have given up."
    elif not row.success:
        if expect and not (expect.abstain or expect.may_abstain):
            yield "The robot gave up, although the query has an answer."
    elif expect and expect.abstain:
        yield "The robot gave up, which was allowed: here that is the right answer."
    elif expect and expect.may_abstain:
        yield (
            "The robot gave up, which was allowed: this query accepts giving up with nothing "
            "moved, as well as doing the task."
        )
    elif expect and _taken(states):
        yield "The robot did all that was asked and then gave up, which was allowed."
    else:
        yield "The robot gave up, which was allowed."


def _picking(names: Sequence[str], states: Sequence[WorldState]) -> str:
    kinds = {item.kind for item in states[-1].objects if item.name in names}
    phrases = []
    for name, item in _taken(states).items():
        phrase = f"the {name}"
        if name not in names and item.kind in kinds:
            rivals = [o for o in states[-1].objects if o.kind == item.kind and o.name not in names]
            phrase = f"{'the other' if len(rivals) == 1 else 'another'} {item.kind} ({name})"
        origin = where_found(name, states)
        phrases.append(f"{phrase} from the {origin.support}" if origin else phrase)
    return f"picked up {listed(phrases) if phrases else 'nothing'}"


def _right_places(names: Sequence[str], states: Sequence[WorldState]) -> Iterator[str]:
    taken = _taken(states)
    for item in filter(None, (where_found(name, states) for name in names if name not in taken)):
        piece = states[-1].receptacle_named.get(item.support)
        place = (
            f"{piece.relation} the {piece.name}" if piece else f"on the floor in the {item.room}"
        )
        has_rivals = sum(other.kind == item.kind for other in states[-1].objects) > 1
        subject = f"right {item.kind} ({item.name})" if has_rivals else item.name
        yield f"The {subject} was {place}."
