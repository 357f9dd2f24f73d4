"""What the reference agent concludes about a household from what it remembers."""

from collections import Counter
from collections.abc import Callable
from itertools import combinations, takewhile
from operator import eq
from typing import NamedTuple

from sbench_ros.agent.baselines.reference.language import Destination, Meaning, group_of
from sbench_ros.agent.baselines.reference.prompt_reader import ObjectFact, ParsedMemory

Understand = Callable[[str], Meaning]
Habit = Callable[[ObjectFact, ParsedMemory, Understand], Destination | None]

_SHORTEST_ROUTINE = 2


class RoutineStep(NamedTuple):
    """A move of one group's objects between two kinds of receptacle."""

    group: str
    source: str
    goal: str


def home_of(thing: ObjectFact, memory: ParsedMemory, understand: Understand) -> Destination | None:
    """Where an object belongs, by its group: as told, else as it put one, else as it saw one."""
    group, facts = group_of(thing.kind), memory.facts
    orders = (order for text in reversed(memory.told) for order in understand(text).orders)
    told = [order for order in orders if len(order.goals) == 1]
    for order in told:
        if order.covers(thing):
            return order.goals[0]
    for order in told:
        if group in map(group_of, order.kinds):
            return order.goals[0]

    related = [f for f in facts if f.at and f.id != thing.id and group_of(f.kind) == group]
    if done := [fact for fact in related if fact.verb == "put"]:
        return Destination(done[-1].under, near=done[-1].room)

    # What lies where the object itself was found, or where things are taken from, is not put away.
    origin = next((f.under for f in (*facts, thing) if f.id == thing.id and f.at), "")
    sources = {fact.under for fact in facts if fact.verb == "picked up"}
    lying = [fact for fact in {fact.id: fact for fact in related}.values() if fact.under != origin]
    counts = Counter(fact.under for fact in lying)
    best = max(lying, key=lambda f: (f.under not in sources, counts[f.under]), default=None)
    return Destination(best.under, near=best.room) if best else None


def first_place(thing: ObjectFact, memory: ParsedMemory) -> Destination | None:
    """Where it first knew an object to be, if it has known it anywhere else since."""
    places = [fact for fact in (*memory.facts, thing) if fact.id == thing.id]
    first = next((fact for fact in places if fact.at), None)
    has_moved = first and any(fact.at != first.at for fact in places)
    return Destination(first.under, first.room, first.at) if first and has_moved else None


def chosen_place(thing: ObjectFact, memory: ParsedMemory) -> Destination | None:
    """Where it last put an object."""
    puts = (f for f in reversed(memory.facts) if f.id == thing.id and f.verb == "put")
    return next((Destination(fact.under, fact.room, fact.at) for fact in puts), None)


def unwelcome_at(memory: ParsedMemory, understand: Understand) -> set[str]:
    """The kinds of receptacle from which someone took what it put there, other than to use it."""
    put: dict[str, ObjectFact] = {}
    kinds = set()
    for event in memory.events:
        if isinstance(event, str):
            said = understand(event)
            kinds |= {f.under for f in put.values() if any(o.covers(f) for o in said.removes)}
            for use in said.uses:
                put = {key: f for key, f in put.items() if use.names_objects and not use.covers(f)}
            continue
        before = put.get(event.id)
        if before and event.at != before.at:
            kinds.add(before.under)
        if event.verb == "put":
            put[event.id] = event
        elif event.verb == "picked up":
            put.pop(event.id, None)
    return kinds


def routine_of(memory: ParsedMemory, understand: Understand, name: str = "") -> list[RoutineStep]:
    """The longest run of moves that followed the user's words twice.

    With a `name`, only words that gave that name count, and once is enough.
    """
    stretches = [steps for said, steps in _stretches(memory, understand) if name in ("", said)]
    shared = (
        one[: sum(takewhile(bool, map(eq, one, other)))]
        for one, other in combinations(stretches, 2)
    )
    longest: list[RoutineStep] = max(shared, key=len, default=[])
    if len(longest) >= _SHORTEST_ROUTINE:
        return longest
    return stretches[-1] if name and stretches else []


def _stretches(memory: ParsedMemory, understand: Understand) -> list[tuple[str, list[RoutineStep]]]:
    """Each run of moves between the user's words, with the name that those words gave it."""
    stretches: list[tuple[str, list[RoutineStep]]] = [("", [])]
    taken_from: dict[str, str] = {}
    for event in memory.events:
        if isinstance(event, str):
            stretches.append((understand(event).name, []))
        elif event.verb == "put":
            step = RoutineStep(group_of(event.kind), taken_from.get(event.id, ""), event.under)
            stretches[-1][1].append(step)
        elif event.at:
            taken_from.setdefault(event.id, event.under)
    return [(name, steps) for name, steps in stretches if steps]
