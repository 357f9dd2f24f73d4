"""Restoring: where was it at first? The house ends up the same in both twins."""

from typing import Any

from sbench_ros.episodes.family import Family, Knowledge, VariantGenerator
from sbench_ros.episodes.generation.builder import EpisodeBuilder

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


def _moved(builder: EpisodeBuilder) -> None:
    surfaces = builder.pieces(seen=True)
    homes = builder.some(surfaces, 2), builder.some(surfaces, 2)
    once, twice = (builder.any_thing(builder.for_twin(pair)) for pair in homes)
    stopover = builder.some([piece for piece in builder.pieces() if piece not in homes[1]], 1)[0]
    builder.tour([*homes[0], *homes[1]])
    builder.someone_moves(once, builder.source)
    builder.job(twice, stopover, mishap=0.3)
    builder.job(twice, builder.source)

    placed = {once: builder.for_twin(homes[0]).name, twice: builder.for_twin(homes[1]).name}
    everything: dict[str, Any] = {"placed": placed}
    kinds = [piece.kind for piece in builder.site.layout.receptacles]
    if doors := [piece for piece in builder.pieces(doors=True) if kinds.count(piece.kind) == 1]:
        door = builder.rng.choice(doors)
        builder.context.append({"open": door.name})
        everything["closed"] = [door.name]
    builder.distract()

    for variant, name, other in (("moved-once", once, twice), ("moved-twice", twice, once)):
        expect = {"placed": {name: placed[name]}, "untouched": [other]}
        builder.ask(variant, builder.words(_BACK, it=name), expect, chance=1 / len(surfaces))
    chance = len(surfaces) ** -2
    builder.ask("everything", builder.words(_ALL_BACK), everything, mode="stateful", chance=chance)


def _moved_unseen(builder: EpisodeBuilder) -> None:
    """In one twin it was moved before the robot ever saw it."""
    home = builder.some(builder.pieces(seen=True), 1)[0]
    name = builder.any_thing(builder.for_twin((home, builder.source)))
    builder.tour([home])
    if builder.side == 0:
        builder.someone_moves(name, builder.source)
    builder.distract()
    expect = builder.for_twin(({"placed": {name: home.name}}, {"abstain": True}))
    chance = 1 / (len(builder.pieces(seen=True)) + 1)
    builder.ask("unanswerable", builder.words(_SOMEONE_MOVED, it=name), expect, chance=chance)


FAMILY = Family(
    "restoring",
    Knowledge.ORIGIN,
    (
        VariantGenerator("restoring-moved", _moved),
        VariantGenerator("restoring-unseen", _moved_unseen),
    ),
)
