"""What the reference agent concludes about a household from what it remembers."""

from collections import Counter
from collections.abc import Callable
from itertools import combinations, takewhile
from operator import eq

from sbench_ros.agent.baselines.reference.language import Destination, Meaning, group_of
from sbench_ros.agent.baselines.reference.prompt_reader import ObjectFact, ParsedMemory

Understand = Callable[[str], Meaning]
Habit = Callable[[ObjectFact, ParsedMemory, Understand], Destination | None]

_SHORTEST_ROUTINE = 2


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


def unwelcome_at(memory: ParsedMemory) -> set[str]:
    """The kinds of receptacle from which someone has taken what it put there."""
    put: dict[str, ObjectFact] = {}
    kinds = set()
    for fact in memory.facts:
        before = put.get(fact.id)
        if before and fact.at != before.at:
            kinds.add(before.under)
        if fact.verb == "put":
            put[fact.id] = fact
        elif fact.verb == "picked up":
            put.pop(fact.id, None)
    return kinds


def routine_of(memory: ParsedMemory) -> list[tuple[str, str, str]]:
    """The longest run of moves that followed the user's words twice: group, from, and to."""
    stretches: list[list[tuple[str, str, str]]] = [[]]
    taken_from: dict[str, str] = {}
    for event in memory.events:
        if isinstance(event, str):
            stretches.append([])
        elif event.verb == "put":
            stretches[-1].append((group_of(event.kind), taken_from.get(event.id, ""), event.under))
        elif event.at:
            taken_from.setdefault(event.id, event.under)
    shared = (
        one[: sum(takewhile(bool, map(eq, one, other)))]
        for one, other in combinations(filter(None, stretches), 2)
    )
    longest: list[tuple[str, str, str]] = max(shared, key=len, default=[])
    return longest if len(longest) >= _SHORTEST_ROUTINE else []
