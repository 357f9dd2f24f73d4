"""What uniform guessing among the candidates scores on a query."""

import math

from sbench_ros.episodes._rehearsal import Rehearsal
from sbench_ros.episodes._script import Expectation


def placement_chance(start: Rehearsal, expect: Expectation) -> float | None:
    """Each object goes to one of the house's kinds of receptacle, drawn independently.

    Where it lies is a candidate only when leaving something may be right: when a decoy lies among
    the objects. None where the candidates cannot be told from the expectation.
    """
    if not expect.placed or expect.held or expect.avoid or expect.open or expect.closed:
        return None
    pieces = start.layout.receptacle_named
    sources = {start.support_of[name] for name in expect.placed}
    decoys = [name for name in expect.untouched if start.support_of[name] in sources]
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
        source = option.get(start.support_of[name] or "")
        chance *= len(right) / len(options if decoys else (options - {source}) | right)
    return float(chance)
