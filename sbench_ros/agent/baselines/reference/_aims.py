"""Turns a request into what is to be moved where, in order."""

import re
from dataclasses import dataclass, field

from sbench_ros.agent.baselines.reference._situation import Situation
from sbench_ros.agent.baselines.reference.habits import (
    Habit,
    chosen_place,
    first_place,
    routine_of,
    unwelcome_at,
)
from sbench_ros.agent.baselines.reference.language import Destination, MoveClause, group_of
from sbench_ros.agent.baselines.reference.prompt_reader import ObjectFact

Move = tuple[ObjectFact, Destination | None]


@dataclass
class MovePlan:
    """The moves and doors that a request needs. A destination of None is not known."""

    moves: list[Move] = field(default_factory=list)
    doors: list[tuple[Destination, str]] = field(default_factory=list)
    is_single: bool = False  # It ends when one object has been set down.
    source: Destination | None = None  # To be looked at before it ends.
    is_unfound: bool = False  # What was named has not been found yet.
    is_groundless: bool = False


def aim_of(now: Situation, habit: Habit) -> MovePlan:
    aims = {"resume": _resume, "usual": _usual, "back": _back, "door": _door}
    return aims[now.request.intent](now) if now.request.intent in aims else _put(now, habit)


def is_meant(now: Situation, order: MoveClause, thing: ObjectFact) -> bool:
    """Whether a clause covers an object. A held or dropped one may be from its source."""
    if pointed := now.prompt.pointed:
        return thing.id == pointed.id
    is_adrift = thing.is_held or not thing.under or thing.verb == "dropped"
    if order.source and not (is_adrift or order.source.holds(thing)):
        return False
    if order.room and not (thing.is_held or thing.room == order.room):
        return False
    return order.covers(thing) if order.names_objects else bool(order.source or order.room)


def _put(now: Situation, habit: Habit) -> MovePlan:
    orders = [order if order != MoveClause() else _the_rest(now) for order in now.request.orders]
    moves = [
        (thing, _destination(now, order, thing, habit))
        for order in orders
        for thing in now.beliefs
        if is_meant(now, order, thing)
    ]
    first = orders[0]
    is_single = bool(now.prompt.pointed) or (len(orders) == 1 and first.is_single)
    is_sought = bool(now.prompt.pointed) or any(o.kinds and not o.source for o in orders)
    unknown = {kind for o in orders for kind in o.kinds} - {thing.kind for thing in now.beliefs}
    is_choice = len(first.goals) > 1
    is_unknown = (is_single or is_choice) and bool(moves) and not any(place for _, place in moves)
    return MovePlan(
        moves,
        is_single=is_single,
        source=None if now.prompt.pointed else first.source,
        is_unfound=is_sought and (not moves or bool(unknown and not now.memory.is_empty)),
        is_groundless=is_unknown or (first == MoveClause() and not moves and not now.has_acted),
    )


def _the_rest(now: Situation) -> MoveClause:
    """The clause if nothing is named: what lies where it last picked, or else what is here."""
    taken = [fact for fact in now.memory.facts if fact.verb == "picked up" and fact.at]
    if taken and re.search(r"\b(rest|remaining|left|else)\b", now.request.text):
        return MoveClause(source=Destination(taken[-1].under, taken[-1].room, taken[-1].at))
    return MoveClause(room=now.here.room) if not now.has_acted or now.here.holding else MoveClause()


def _destination(
    now: Situation, order: MoveClause, thing: ObjectFact, habit: Habit
) -> Destination | None:
    if len(order.goals) == 1:
        return order.goals[0]
    if order.goals:
        unwelcome = unwelcome_at(now.memory, now.understand)
        allowed = [goal for goal in order.goals if goal.kind not in unwelcome]
        is_decided = 0 < len(allowed) < len(order.goals)
        return allowed[0] if is_decided else now.guess(thing.kind, order.goals)
    return habit(thing, now.memory, now.understand) or now.guess_place(thing.kind, order.source)


def _resume(now: Situation) -> MovePlan:
    """Plan the latest unfinished order, of that name if one is given.

    A later order overrides an earlier one. A step that it once got done stays done.
    """
    settled: set[str] = set()
    put_since: list[ObjectFact] = []
    for event in reversed(now.memory.events):
        if not isinstance(event, str):
            put_since += [event] if event.verb == "put" else []
            continue
        said = now.understand(event)
        steps = [
            (thing, order.goals[0])
            for order in said.orders
            if len(order.goals) == 1 and order.names_objects
            for thing in now.beliefs
            if thing.id not in settled and is_meant(now, order, thing)
        ]
        left: list[Move] = [
            (thing, place)
            for thing, place in steps
            if not any(fact.id == thing.id and place.holds(fact) for fact in (thing, *put_since))
        ]
        if left and now.request.name in ("", said.name):
            return MovePlan(left)
        settled |= {thing.id for thing, _ in steps}
    return MovePlan(is_groundless=not (now.has_acted or now.memory.is_empty))


def _usual(now: Situation) -> MovePlan:
    is_single = "first" in now.request.text
    if now.memory.is_empty:
        things = sorted(now.here.objects, key=lambda thing: now.roll(thing.kind))
        return MovePlan([(thing, now.guess_place("")) for thing in things], is_single=is_single)
    routine = routine_of(now.memory, now.understand, now.request.name)
    source = now.request.orders[0].source
    moves: list[Move] = [
        (thing, Destination(step.goal))
        for step in routine
        for thing in now.beliefs
        if group_of(thing.kind) == step.group
        and (thing.is_held or (source or Destination(step.source)).holds(thing))
    ]
    is_recalled = {step.group for step in routine} <= {group_of(f.kind) for f, _ in moves}
    unseen = None if is_recalled else source
    return MovePlan(moves, is_single=is_single, source=unseen, is_groundless=not routine)


def _back(now: Situation) -> MovePlan:
    order = now.request.orders[0]
    is_named = bool(now.prompt.pointed or order.names_objects)
    things = [thing for thing in now.beliefs if not is_named or is_meant(now, order, thing)]
    if now.memory.is_empty:
        moves = [(thing, now.guess_place(thing.kind)) for thing in things]
    else:
        earlier_place = chosen_place if now.request.is_of_own_deed else first_place
        moves = [(thing, earlier_place(thing, now.memory)) for thing in things]
    doors = [
        (Destination(piece.kind, piece.room, piece.id), door)
        for key, door in now.memory.first_doors.items()
        if not is_named and (piece := now.furniture[key]).door != door
    ]
    is_single = bool(now.prompt.pointed) or order.is_single
    is_groundless = not (doors or now.has_acted or any(place for _, place in moves))
    return MovePlan(
        moves, doors, is_single, is_unfound=is_named and not things, is_groundless=is_groundless
    )


def _door(now: Situation) -> MovePlan:
    place = now.request.orders[0].source
    if place is None or now.prompt.skill.name in ("open", "close"):
        return MovePlan(is_groundless=place is None)
    return MovePlan(doors=[(place, "open" if "open" in now.request.text else "closed")])
