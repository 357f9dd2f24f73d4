"""What uniform guessing among the candidates scores on a query."""

import math

from sbench_ros.episodes.resolved import Expectation
from sbench_ros.episodes.symbolic_world import SymbolicWorld


def chance_of(start: SymbolicWorld, expect: Expectation, mode: str) -> float | None:
    """None where the expectation does not show the candidates; a query can then state it."""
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
    """Any other room, or any container if it is shut away; then any of its kind that is there."""
    pieces = start.layout.receptacle_named
    if start.in_view(name):
        places = 1
    elif start.objects[name].support in start.closed:
        is_here = start.objects[name].room == start.room
        places = sum((pieces[shut].room == start.room) == is_here for shut in start.closed)
    else:
        places = len(start.layout.rooms) - 1
    kind, room = start.objects[name].kind, start.objects[name].room
    alike = [
        o
        for o, prop in start.objects.items()
        if prop.kind == kind and start.objects[o].room == room
    ]
    return 1 / places / len(alike)


def _placing(start: SymbolicWorld, expect: Expectation, mode: str) -> float:
    """Each object goes to one of the house's kinds of receptacle, drawn independently.

    Where it lies is a candidate only when leaving something may be right: when a decoy lies among
    the objects of a stateful query.
    """
    pieces = start.layout.receptacle_named
    sources = {start.objects[name].support for name in expect.placed}
    decoys = [
        name
        for name in expect.untouched
        if start.objects[name].support in sources and mode == "stateful"
    ]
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
