"""The user's sentences, each with its meaning as an episode's file gives it."""

import random
from collections.abc import Sequence
from typing import Any

from sbench_ros.world.layout import Receptacle

Said = dict[str, Any]

_ORDERS = ("Put {what}.", "Please put {what}.", "Could you put {what}?")


def at(piece: Receptacle) -> str:
    """`on the desk in the study`. The robot has no map of the furniture, so the room is named."""
    return f"{piece.relation} the {piece.kind} in the {piece.room}"


def listed(parts: Sequence[str], conjunction: str = "and") -> str:
    """`a, b and c`."""
    return f" {conjunction} ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))


def sentence(
    rng: random.Random, templates: Sequence[str], means: Said | None = None, **values: str
) -> Said:
    """One of the templates, filled in."""
    text = rng.choice(templates).format(**values)
    return {"say": text[0].upper() + text[1:], "means": means or {"act": "talk"}}


def order(
    rng: random.Random,
    moves: Sequence[tuple[str, Receptacle]],
    templates: Sequence[str] = _ORDERS,
    name: str = "",
) -> Said:
    """An order to make these moves. With a `name`, it is a job that can be referred to later."""
    if len({piece for _, piece in moves}) == 1:
        what = f"{listed([f'the {kind}' for kind, _ in moves])} {at(moves[0][1])}"
    else:
        what = listed([f"the {kind} {at(piece)}" for kind, piece in moves])
    means = {"act": "put", "what": [k for k, _ in moves], "to": [p.name for _, p in moves]}
    return sentence(rng, templates, means | ({"name": name} if name else {}), what=what, name=name)
