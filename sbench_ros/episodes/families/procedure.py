"""Routine, procedure: in which order are the steps of a repeated job done?"""

import math
from typing import Any

from sbench_ros.episodes.family import Family, Knowledge, VariantGenerator
from sbench_ros.episodes.generation.builder import EpisodeBuilder
from sbench_ros.world.layout import Receptacle

_CUE = (
    "It is time for the evening round.",
    "Let us do the morning round.",
    "Time to set things out.",
)
_USUAL = (
    "Do it as usual.",
    "Here are some new things. Do the usual round with them.",
    "Please go through the routine with these.",
)
_FIRST = (
    "Start the usual round, but do only its first step.",
    "Do just the first step of the routine.",
)
_ROUNDS = 2

_Round = list[tuple[str, Receptacle]]


def _unit(builder: EpisodeBuilder, steps: int) -> _Round:
    """A group and a place for each step. The twins begin with different steps."""
    unit = [(group, builder.some(builder.pieces(), 1)[0]) for group in builder.groups[:steps]]
    builder.rng.shuffle(unit)
    other = [*unit[1:], unit[0]] if builder.rng.random() < 0.5 else unit[::-1]
    builder.rules |= {group: place.kind for group, place in sorted(unit, key=lambda step: step[0])}
    return builder.for_twin((unit, other))


def _rounds(builder: EpisodeBuilder, unit: _Round, *, by_robot: bool = True) -> None:
    context_step, groups = builder.words(_CUE), sorted(group for group, _ in unit)
    for _ in range(_ROUNDS):
        names = {group: builder.thing(builder.source, group) for group in groups}
        builder.context.append({"say": context_step})
        slip = builder.rng.choice((0, 0, 0, 1, 2))
        mishap = builder.rng.choice(("dropped", "grasp_failed"))
        for number, (group, place) in enumerate(unit, 1):
            step = {"move": names[group], "to": place.name}
            if by_robot:
                builder.context += [step | {"outcome": mishap}, step] if number == slip else [step]
    builder.context.append({"say": "That is all for now."})


def _new_round(builder: EpisodeBuilder, unit: _Round) -> tuple[dict[str, Any], dict[str, Any]]:
    """What a query adds, and what it expects."""
    new = {group: builder.kind(group) for group in sorted(group for group, _ in unit)}
    placed = {new[group]: place.kind for group, place in unit}
    add = {name: {"at": builder.source.name} for name in new.values()}
    return add, {"placed": placed, "order": list(placed)}


def _repeated(builder: EpisodeBuilder) -> None:
    unit = _unit(builder, 3)
    _rounds(builder, unit)
    add, expect = _new_round(builder, unit)
    builder.distract()
    evidence = list(builder.objects)
    first, *later = expect["order"]
    only_first = {"placed": {first: expect["placed"][first]}, "untouched": later}
    places = len(builder.pieces())
    chance = 1 / len(unit) / places
    builder.ask(
        "first-step", builder.words(_FIRST), only_first, clear=evidence, add=add, chance=chance
    )
    say, chance = builder.words(_USUAL), places ** -len(unit) / math.factorial(len(unit))
    keys = {"mode": "stateful", "variant": "whole", "add": add, "chance": chance}
    builder.ask("whole", say, expect, clear=evidence, **keys)
    builder.ask("whole-as-left", say, expect, **keys)


def _never_shown(builder: EpisodeBuilder) -> None:
    """In one twin the round was announced, but the robot had no part in it."""
    unit = _unit(builder, 2)
    _rounds(builder, unit, by_robot=builder.side == 0)
    add, expect = _new_round(builder, unit)
    if builder.side:
        builder.rules.clear()
    builder.distract()
    evidence = list(builder.objects)
    expect = builder.for_twin((expect, {"abstain": True}))
    places = len(builder.pieces())
    keys = {
        "mode": "stateful",
        "add": add,
        "chance": builder.for_twin((places**-2 / 2, 1 / (places + 1))),
    }
    builder.ask("unanswerable", builder.words(_USUAL), expect, clear=evidence, **keys)


FAMILY = Family(
    "procedure",
    Knowledge.ORDER,
    (
        VariantGenerator("procedure-repeated", _repeated),
        VariantGenerator("procedure-unshown", _never_shown),
    ),
    parent="routine",
)
