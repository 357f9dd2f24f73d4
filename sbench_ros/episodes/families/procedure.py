"""Routine, procedure: in which order are the steps of a repeated job done?"""

import math
from collections.abc import Sequence
from itertools import permutations
from typing import Any

from sbench_ros.episodes.family import Family, Knowledge, VariantGenerator
from sbench_ros.episodes.generation.builder import EpisodeBuilder
from sbench_ros.episodes.resolved import DONE

_ROUNDS = ("morning", "noon", "evening", "night", "weekend", "holiday")
_BEGIN = (
    "It is time for the {name} round, in the usual order.",
    "Let us do the {name} round, in its usual order.",
)
_END = ("Good, that is how the {name} round goes.",)
_USED = ("We have used the things, and they are back on the {source} now.",)
_WHOLE = (
    "Do the {name} round as usual, with the things on the {source}.",
    "Please go through the usual {name} round with what is on the {source}.",
)
_FIRST = (
    "Do only the first step of the usual {name} round, with what is on the {source}.",
    "Using what is on the {source}, do just the first step of the usual {name} round.",
)
_STEPS = 3
_SHOWINGS = 2
_SHOWN = 4  # Rounds.
_NEAREST = 4  # The places are drawn from so many near the start, to keep the context short.


def _are_rivals(orders: Sequence[tuple[str, ...]]) -> bool:
    """Every step begins some round, and the two whose first step is asked for begin differently."""
    return len({order[0] for order in orders}) == _STEPS and orders[1][0] != orders[2][0]


def _rounds(builder: EpisodeBuilder) -> None:
    """Four named rounds move the same groups to the same places, each in an order of its own.

    A fifth name belongs to no round, and the twins differ in which name has which order.
    """
    groups, rooms = builder.groups[:_STEPS], builder.site.rooms
    near = sorted(builder.pieces(), key=lambda piece: rooms.index(piece.room))[:_NEAREST]
    places = builder.rivals(near)
    homes = {group: places[index % len(places)] for index, group in enumerate(groups)}
    builder.rules |= {group: home.kind for group, home in homes.items()}
    asked = {group: builder.kind(group) for group in groups}
    sets = [{g: builder.put(builder.kind(g)) for g in groups} for _ in range(_SHOWINGS)]
    orders = builder.rng.choice(
        list(filter(_are_rivals, permutations(permutations(groups), _SHOWN)))
    )
    names, slots = builder.some(_ROUNDS, _SHOWN + 1), [*orders, ()]
    for things in sets:
        shown = [(name, steps) for name, steps in builder.deal(names, slots) if steps]
        for name, steps in shown:
            with builder.block(name):
                builder.say(_BEGIN, {"act": "routine", "name": name}, name=name)
                for group in steps:
                    builder.move(things[group], homes[group])
                builder.say(_END, name=name)
                # The next round uses the same things. After the last, they stay where they are.
                if name != shown[-1][0]:
                    for group in groups:
                        builder.step(someone_moves=things[group], to=builder.source.name)
                    builder.say(_USED, source=builder.source.kind)
    order_of = dict(builder.deal(names, slots))

    def ask(query: str, name: str, *, first_only: bool = False, **keys: Any) -> None:
        steps = order_of[name][: 1 if first_only else _STEPS]
        placed = {asked[group]: homes[group].kind for group in steps}
        later = [asked[group] for group in groups if group not in steps]
        expect = (
            {"placed": placed, "order": list(placed), "untouched": later}
            if steps
            else {"abstain": True}
        )
        means = {"act": "routine", "name": name, "source": builder.source.name}
        means |= {"only": "first step"} if first_only else {}
        say = builder.words(
            _FIRST if first_only else _WHOLE, means, name=name, source=builder.source.kind
        )
        keys |= {
            "add": builder.on_source(*asked.values()),
            "mode": "direct" if first_only else "stateful",
        }
        builder.ask(query, say, expect, DONE, [name], **{"cleared": True} | keys)

    whole = 1 / math.perm(len(near), len(places)) / math.factorial(_STEPS)
    ask("first-step", names[1], first_only=True, chance=1 / _STEPS / len(near))
    ask("whole", names[0], chance=whole)
    ask("unanswerable", names[-1], chance=whole if order_of[names[-1]] else 1 / len(near))
    ask("whole-as-left", names[0], variant="whole", cleared=False, chance=whole)


FAMILY = Family(
    "procedure", Knowledge.ORDER, (VariantGenerator("procedure", _rounds),), parent="routine"
)
