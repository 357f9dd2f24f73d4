"""Where the reference agent thinks that an object belongs."""

import hashlib
from collections import Counter
from collections.abc import Callable

from sbench_ros.agent._reference._language import Order, group_of
from sbench_ros.agent._reference._reading import Fact, Memory


def home_of(thing: Fact, memory: Memory, understand: Callable[[str], Order]) -> str | None:
    """A kind of receptacle: by what it was told, else what it did, else what it saw."""
    group = group_of(thing.kind)
    told = [order for order in map(understand, reversed(memory.told)) if order.destination]
    for order in told:
        if thing.kind in order.kinds or group in order.groups:
            return order.destination

    related = [f for f in memory.facts if f.at and f.id != thing.id and group_of(f.kind) == group]
    if done := [fact.under for fact in related if fact.verb == "put"]:
        return done[-1]
    for order in told:
        if group in map(group_of, order.kinds):
            return order.destination

    # What lies where the object itself was found, or where things are taken from, is not put away.
    origins = [f.under for f in (*memory.facts, thing) if f.id == thing.id and f.at]
    sources = {fact.under for fact in memory.facts if fact.verb == "picked up"}
    lying = Counter(fact.under for fact in {fact.id: fact for fact in related}.values())
    candidates = [kind for kind in lying if kind not in origins[:1]]
    return max(candidates, key=lambda kind: (kind not in sources, lying[kind]), default=None)


def guess(dice: str, words: str, kind: str, receptacle_kinds: list[str]) -> str | None:
    """With an empty memory. The same words and kind give the same guess, in both twins."""
    digest = hashlib.sha256(f"{dice}:{words}:{kind}".encode()).digest()
    return (
        receptacle_kinds[int.from_bytes(digest) % len(receptacle_kinds)]
        if receptacle_kinds
        else None
    )
