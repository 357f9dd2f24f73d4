"""Guesses at a place that ignore what is asked for. Each ranks the receptacles; the least wins."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sbench_ros.episodes.resolved import SentenceMeaning
from sbench_ros.validation.solver.knowledge import KnownReceptacle, KnownWorld

# Where each group usually goes or is found, likeliest first. Written by a model.
_USUAL = {
    "food": ("fridge", "countertop", "cabinet", "dining table", "shelf"),
    "kitchen utensils": ("drawer", "countertop", "sink", "cabinet", "dining table"),
    "dishes": ("cabinet", "sink", "countertop", "dining table", "shelf"),
    "clothes": ("laundry basket", "drawer", "bed", "cabinet", "sofa"),
    "toiletries": ("sink", "cabinet", "shelf", "drawer", "side table"),
    "stationery": ("desk", "shelf", "drawer", "side table", "coffee table"),
    "toys": ("box", "shelf", "bed", "sofa", "coffee table"),
    "tools": ("box", "drawer", "cabinet", "shelf", "desk"),
    "electronics": ("desk", "coffee table", "side table", "shelf", "drawer"),
    "sports gear": ("box", "shelf", "cabinet", "drawer", "bed"),
    "musical instruments": ("shelf", "box", "cabinet", "desk", "sofa"),
    "ornaments": ("shelf", "side table", "coffee table", "dining table", "cabinet"),
    "cleaning supplies": ("cabinet", "sink", "box", "shelf", "countertop"),
}


@dataclass(frozen=True)
class GuessInput:
    """What a guess may use. Of the object that is asked for, only common sense gets the group."""

    known: KnownWorld
    means: SentenceMeaning
    group: str
    placements: Sequence[str]  # The receptacles that the robot has put things at, in order.


Guess = Callable[[GuessInput, KnownReceptacle], float]


def _position(values: Sequence[str], wanted: str) -> float:
    return values.index(wanted) if wanted in values else math.inf


def _lying(given: GuessInput, piece: KnownReceptacle) -> list[str]:
    return [item.id for item in given.known.views.get(piece.room, ()) if item.support == piece.id]


def _unhandled(given: GuessInput, piece: KnownReceptacle) -> float:
    there = (o for o in given.known.objects.values() if o.place.at == piece.id)
    return -sum(not any(place.by_robot for place in o.places) for o in there)


def _emptied(given: GuessInput, piece: KnownReceptacle) -> float:
    objects = given.known.objects.values()
    return -sum(o.places[0].at == piece.id != o.place.at for o in objects)


def _shut(given: GuessInput) -> list[str]:
    return [skill.target for skill in given.known.skills if skill.name == "close"]


def _named(given: GuessInput, piece: KnownReceptacle) -> list[int]:
    """When the receptacle was named, before the request itself."""
    return [time for time, means in given.known.heard[:-1] if any(map(piece.fits, means.to))]


def _last_picked_from(given: GuessInput, piece: KnownReceptacle) -> float:
    """The room of the object that the robot took last."""
    picked = [
        s.target for s in given.known.skills if s.name == "pick" and s.target in given.known.objects
    ]
    places = given.known.objects[picked[-1]].places[-2:] if picked else ()
    return not (places and places[0].room == piece.room)


def _nearest(given: GuessInput, piece: KnownReceptacle) -> float:
    here = next((item.position for item in given.known.views[given.known.room]), piece.position)
    return math.dist(here, piece.position)


def _first_listed(given: GuessInput, piece: KnownReceptacle) -> float:
    offered = [place.kind for place in given.means.to]
    return _position(
        offered or sorted(p.kind for p in given.known.receptacles.values()), piece.kind
    )


MEMORYLESS: dict[str, Guess] = {
    "usual place": lambda given, piece: _position(_USUAL.get(given.group, ()), piece.kind),
    "nearest": _nearest,
    "first listed": _first_listed,
}
REMEMBERING: dict[str, Guess] = {
    "gained most": lambda given, piece: -given.placements.count(piece.id),
    "first used": lambda given, piece: _position(given.placements, piece.id),
    "last used": lambda given, piece: _position(given.placements[::-1], piece.id),
    "most unhandled": _unhandled,
    "last seen fuller": lambda given, piece: -len(_lying(given, piece)),
    "emptied most": _emptied,
    "first door shut": lambda given, piece: _position(_shut(given), piece.id),
    "last door shut": lambda given, piece: _position(_shut(given)[::-1], piece.id),
    "named last": lambda given, piece: -max(_named(given, piece), default=0),
    "never named": lambda given, piece: (
        len(_named(given, piece)) + given.placements.count(piece.id)
    ),
    "same room as before": _last_picked_from,
}
