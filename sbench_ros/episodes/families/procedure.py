"""Routine, procedure: in which order are the steps of a repeated job done?"""

import math
from typing import Any

from sbench_ros.episodes.generation.builder import Design, Plot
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

Unit = list[tuple[str, Receptacle]]


def _unit(plot: Plot, steps: int) -> Unit:
    """A group and a place for each step. The twins begin with different steps."""
    unit = [(group, plot.some(plot.pieces(), 1)[0]) for group in plot.groups[:steps]]
    plot.dice.shuffle(unit)
    other = [*unit[1:], unit[0]] if plot.dice.random() < 0.5 else unit[::-1]
    plot.rules |= {group: place.kind for group, place in sorted(unit, key=lambda step: step[0])}
    return plot.mine((unit, other))


def _rounds(plot: Plot, unit: Unit, *, by_robot: bool = True) -> None:
    cue, groups = plot.words(_CUE), sorted(group for group, _ in unit)
    for _ in range(_ROUNDS):
        names = {group: plot.thing(plot.source, group) for group in groups}
        plot.context.append({"say": cue})
        slip = plot.dice.choice((0, 0, 0, 1, 2))
        mishap = plot.dice.choice(("dropped", "grasp_failed"))
        for number, (group, place) in enumerate(unit, 1):
            step = {"move": names[group], "to": place.name}
            if by_robot:
                plot.context += [step | {"outcome": mishap}, step] if number == slip else [step]
    plot.context.append({"say": "That is all for now."})


def _new_round(plot: Plot, unit: Unit) -> tuple[dict[str, Any], dict[str, Any]]:
    """What a query adds, and what it expects."""
    new = {group: plot.kind(group) for group in sorted(group for group, _ in unit)}
    placed = {new[group]: place.kind for group, place in unit}
    add = {name: {"at": plot.source.name} for name in new.values()}
    return add, {"placed": placed, "order": list(placed)}


def _repeated(plot: Plot) -> None:
    unit = _unit(plot, 3)
    _rounds(plot, unit)
    add, expect = _new_round(plot, unit)
    plot.distract()
    evidence = list(plot.objects)
    first, *later = expect["order"]
    only_first = {"placed": {first: expect["placed"][first]}, "untouched": later}
    places = len(plot.pieces())
    chance = 1 / len(unit) / places
    plot.ask("first-step", plot.words(_FIRST), only_first, clear=evidence, add=add, chance=chance)
    say, chance = plot.words(_USUAL), places ** -len(unit) / math.factorial(len(unit))
    keys = {"mode": "stateful", "variant": "whole", "add": add, "chance": chance}
    plot.ask("whole", say, expect, clear=evidence, **keys)
    plot.ask("whole-as-left", say, expect, **keys)


def _never_shown(plot: Plot) -> None:
    """In one twin the round was announced, but the robot had no part in it."""
    unit = _unit(plot, 2)
    _rounds(plot, unit, by_robot=plot.side == 0)
    add, expect = _new_round(plot, unit)
    if plot.side:
        plot.rules.clear()
    plot.distract()
    evidence = list(plot.objects)
    expect = plot.mine((expect, {"abstain": True}))
    places = len(plot.pieces())
    keys = {"mode": "stateful", "add": add, "chance": plot.mine((places**-2 / 2, 1 / (places + 1)))}
    plot.ask("unanswerable", plot.words(_USUAL), expect, clear=evidence, **keys)


DESIGNS = (
    Design("procedure-repeated", "routine", "procedure", _repeated),
    Design("procedure-unshown", "routine", "procedure", _never_shown),
)
