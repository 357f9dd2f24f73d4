"""Restoring: where was it at first? The house ends up the same in both twins."""

from typing import Any

from sbench_ros.episodes.generation.builder import Design, Plot

_BACK = (
    "Put the {it} back where it was at first.",
    "Please return the {it} to its original place.",
    "The {it} should go back where it started.",
)
_SOMEONE_MOVED = (
    "Someone has moved the {it}. Put it back where it was.",
    "The {it} does not belong here. Please return it to its original place.",
)
_ALL_BACK = (
    "Put everything back.",
    "Put everything back as it was.",
    "Please restore the house: objects and doors.",
)


def _moved(plot: Plot) -> None:
    surfaces = plot.pieces(seen=True)
    homes = plot.some(surfaces, 2), plot.some(surfaces, 2)
    once, twice = (plot.any_thing(plot.mine(pair)) for pair in homes)
    stopover = plot.some([piece for piece in plot.pieces() if piece not in homes[1]], 1)[0]
    plot.tour([*homes[0], *homes[1]])
    plot.someone_moves(once, plot.source)
    plot.errand(twice, stopover, mishap=0.3)
    plot.errand(twice, plot.source)

    placed = {once: plot.mine(homes[0]).name, twice: plot.mine(homes[1]).name}
    everything: dict[str, Any] = {"placed": placed}
    kinds = [piece.kind for piece in plot.site.layout.receptacles]
    if doors := [piece for piece in plot.pieces(doors=True) if kinds.count(piece.kind) == 1]:
        door = plot.dice.choice(doors)
        plot.context.append({"open": door.name})
        everything["closed"] = [door.name]
    plot.distract()

    for variant, name, other in (("moved-once", once, twice), ("moved-twice", twice, once)):
        expect = {"placed": {name: placed[name]}, "untouched": [other]}
        plot.ask(variant, plot.words(_BACK, it=name), expect, chance=1 / len(surfaces))
    chance = len(surfaces) ** -2
    plot.ask("everything", plot.words(_ALL_BACK), everything, mode="stateful", chance=chance)


def _moved_unseen(plot: Plot) -> None:
    """In one twin it was moved before the robot ever saw it."""
    home = plot.some(plot.pieces(seen=True), 1)[0]
    name = plot.any_thing(plot.mine((home, plot.source)))
    plot.tour([home])
    if plot.side == 0:
        plot.someone_moves(name, plot.source)
    plot.distract()
    expect = plot.mine(({"placed": {name: home.name}}, {"abstain": True}))
    chance = 1 / (len(plot.pieces(seen=True)) + 1)
    plot.ask("unanswerable", plot.words(_SOMEONE_MOVED, it=name), expect, chance=chance)


DESIGNS = (
    Design("restoring-moved", "restoring", None, _moved),
    Design("restoring-unseen", "restoring", None, _moved_unseen),
)
