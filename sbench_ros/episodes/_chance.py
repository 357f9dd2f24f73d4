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
    kinds = set(start.layout.receptacle_kinds)
    chance = len(kinds) ** -len(decoys) / math.factorial(len(expect.order))
    for name, destinations in expect.placed.items():
        right = {pieces[destination].kind for destination in destinations}
        source = pieces.get(start.support_of[name] or "")
        candidates = kinds if decoys or not source else (kinds - {source.kind}) | right
        chance *= len(right) / len(candidates)
    return float(chance)
