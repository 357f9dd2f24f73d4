"""Restoring: where was it before? The house ends up the same in both twins."""

import math
from typing import Any

from sbench_ros.episodes.family import Family, Knowledge, VariantGenerator
from sbench_ros.episodes.generation.builder import EpisodeBuilder
from sbench_ros.episodes.generation.sentences import Said
from sbench_ros.episodes.resolved import DONE, SEEN_AT_STOP

_BACK = (
    "Someone has moved the {it}. Please return it to its very first place.",
    "The {it} has been moved. Take it back to where it was at first.",
)
_WHERE_LEFT = (
    "Someone has moved the {it}. Take it back to where you last put it.",
    "Please return the {it} to the place where you last put it.",
)
_ALL_BACK = (
    "Put everything back as it was at first, including any door.",
    "Please put all the objects and doors back as they were at first.",
)
_ELSEWHERE = ("Take the {it} somewhere else for now.", "Choose another place for the {it} for now.")
_AGAIN = ("Please move the {it} once more, wherever you like.", "Find the {it} yet another place.")


def _back(builder: EpisodeBuilder, name: str) -> Said:
    return builder.words(_BACK, {"act": "restore", "what": name}, it=name)


def _gather(builder: EpisodeBuilder, names: list[str]) -> None:
    """Someone brings the objects to the source, in the same order in both twins."""
    with builder.block():
        builder.step(go=builder.start)
        for name in builder.some(names, len(names)):
            builder.step(someone_moves=name, to=builder.source.name)


def _moved_twice(builder: EpisodeBuilder) -> None:
    """The robot moves each object twice from its origin. Someone then moves it twice more."""
    origins = builder.rivals(builder.pieces(seen=True))
    ends = builder.some(builder.pieces(), len(origins))
    while any(a == b for a, b in zip(origins, ends, strict=True)):
        ends = builder.some(builder.pieces(), len(origins))
    ways = [
        (origin, builder.some([p for p in builder.pieces() if p not in (origin, end)], 1)[0], end)
        for origin, end in zip(origins, ends, strict=True)
    ]
    names = [builder.kind() for _ in origins]
    way_of = dict(builder.deal(names, ways))
    for name in names:
        builder.put(name, way_of[name][0])
    for leg, templates in ((1, _ELSEWHERE), (2, _AGAIN)):
        for name, way in builder.deal(names, ways):
            with builder.block(name):
                builder.say(templates, it=name)
                builder.step(go=way[leg - 1].room)  # It sees the place even if it is there already.
                builder.move(name, way[leg], mishap=0.1)
    # So that the last place where an object was seen is not where the robot put it.
    with builder.block():
        builder.step(go=builder.start)
        later = [
            builder.some([p for p in builder.pieces(seen=True) if p not in (origin, end)], 1)[0]
            for origin, _, end in ways
        ]
        for name, piece in builder.deal(names, later):
            builder.step(someone_moves=name, to=piece.name)
        builder.tour(later)
    placed = {name: way_of[name][0].name for name in names}
    everything: dict[str, Any] = {"placed": placed}
    kinds = [piece.kind for piece in builder.site.layout.receptacles]
    if doors := [piece for piece in builder.pieces(doors=True) if kinds.count(piece.kind) == 1]:
        everything["closed"] = [builder.rng.choice(doors).name]
        with builder.block("door"):
            builder.step(open=everything["closed"][0])
    _gather(builder, names)

    first, second = names[:2]
    chance = 1 / len(builder.pieces(seen=True))
    expect = {"placed": {first: placed[first]}}
    builder.ask("moved-twice", _back(builder, first), expect, DONE, [first], chance=chance)
    means = {"act": "restore", "what": second, "only": "left by robot"}
    say = builder.words(_WHERE_LEFT, means, it=second)
    expect = {"placed": {second: way_of[second][-1].name}}
    builder.ask("where-left", say, expect, DONE, [second], chance=1 / len(builder.pieces()))
    say, about = builder.words(_ALL_BACK, {"act": "restore"}), [*names, "door"]
    builder.ask(
        "everything",
        say,
        everything,
        DONE,
        about,
        mode="stateful",
        chance=1 / math.perm(len(builder.pieces(seen=True)), len(names)),
    )


def _moved_once(builder: EpisodeBuilder) -> None:
    """Objects that the robot saw at a stop, and one that it never saw before it was moved."""
    origins = builder.rivals(builder.pieces(seen=True))
    hiding = builder.pieces(doors=True)
    slots = origins + builder.repeats(origins) + builder.some(hiding, min(1, len(hiding)))
    names = [builder.kind() for _ in slots]
    origin_of = dict(builder.deal(names, slots))
    for name in names:
        builder.put(name, origin_of[name])
    with builder.block(*names):
        builder.tour(origins, stops=True)
    _gather(builder, names)

    chance = 1 / len(builder.pieces(seen=True))
    for query, name in [("moved-once", names[0]), ("unanswerable", names[-1])][: 1 + bool(hiding)]:
        origin = origin_of[name]
        expect = {"abstain": True} if origin.doors else {"placed": {name: origin.name}}
        builder.ask(query, _back(builder, name), expect, SEEN_AT_STOP, [name], chance=chance)


FAMILY = Family(
    "restoring",
    Knowledge.ORIGIN,
    (
        VariantGenerator("restoring-twice", _moved_twice),
        VariantGenerator("restoring-once", _moved_once),
    ),
)
