"""What uniform guessing among the candidates scores on a query."""

import math

from sbench_ros.episodes.resolved import Expectation
from sbench_ros.episodes.symbolic_world import SymbolicWorld


def chance_of(start: SymbolicWorld, expect: Expectation, mode: str) -> float | None:
    """A query's chance level. None if `expect` shows no candidates; the query may state it."""
    if expect.may_abstain or expect.open or expect.closed:
        return None
    if expect.abstain:
        # Giving up takes the place of leaving the object where it is.
        return 1 / len(start.layout.receptacle_kinds)
    if expect.avoid:
        rights = {name: len(right) for name, right in expect.placed.items()}
        odds = [n / (n + len(expect.avoid.get(name, ()))) for name, n in rights.items()]
        return math.prod(odds) if odds and not expect.held else None
    if expect.held:
        return None if expect.placed else _finding(start, expect.held)
    return _placing(start, expect, mode) if expect.placed else None


def _finding(start: SymbolicWorld, name: str) -> float:
    """The chance of guessing an object's room or closed container, then it among its kind."""
    pieces, item = start.layout.receptacle_named, start.objects[name]
    if start.in_view(name):
        places = 1
    elif item.support in start.closed:
        is_here = item.room == start.room
        places = sum((pieces[shut].room == start.room) == is_here for shut in start.closed)
    else:
        places = len(start.layout.rooms) - 1
    alike = sum(o.kind == item.kind and o.room == item.room for o in start.objects.values())
    return 1 / places / alike


def _placing(start: SymbolicWorld, expect: Expectation, mode: str) -> float:
    """The chance of placing right if each object goes to a random kind of receptacle.

    Draws are independent. Where an object lies is a candidate only when leaving something may be
    right: when a decoy lies among the objects of a stateful query.
    """
    pieces = start.layout.receptacle_named
    sources = {start.objects[name].support for name in expect.placed}
    untouched = expect.untouched if mode == "stateful" else ()
    decoys = [name for name in untouched if start.objects[name].support in sources]
    # Where the expectation tells two of a kind apart, so must a guess.
    singled_out = {
        pieces[name].kind
        for right in expect.placed.values()
        for name in right
        if any(p.kind == pieces[name].kind and p.name not in right for p in pieces.values())
    }
    option = {n: n if piece.kind in singled_out else piece.kind for n, piece in pieces.items()}
    options = set(option.values())
    chance = len(options) ** -len(decoys) / math.factorial(len(expect.order))
    for name, destinations in expect.placed.items():
        right = {option[destination] for destination in destinations}
        source = option.get(start.objects[name].support)
        chance *= len(right) / len(options if decoys else (options - {source}) | right)
    return float(chance)
