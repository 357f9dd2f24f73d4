"""Ways to answer without the memory that a query tests, scored without running them."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sbench_ros.core.perception import Point
from sbench_ros.episodes.family import Knowledge
from sbench_ros.validation._case import RecordedQuery, mentioned
from sbench_ros.world.state import CLOSED, ObjectState, ReceptacleState

ELIMINATION = "elimination"
ALWAYS_ABORT = "always abort"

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
}

_Rank = tuple[float | str, ...]


@dataclass(frozen=True)
class _Shortcut:
    """Ranks the receptacles for an object, and the objects among themselves. The least wins."""

    place: Callable[[RecordedQuery, ObjectState, ReceptacleState], _Rank]
    thing: Callable[[RecordedQuery, ObjectState], _Rank]


def _robot(case: RecordedQuery) -> Point:
    return case.asked.state.pose.x, case.asked.state.pose.y, 0.0


def _usual(case: RecordedQuery, item: ObjectState, piece: ReceptacleState) -> _Rank:
    usual = _USUAL.get(case.group_of(item), ())
    return (usual.index(piece.kind) if piece.kind in usual else len(usual), piece.id)


def _nearest(case: RecordedQuery, item: ObjectState, piece: ReceptacleState) -> _Rank:
    origin = _robot(case) if item in case.sought else item.position
    return (math.dist(origin[:2], piece.position[:2]), piece.id)


def _listed(case: RecordedQuery, item: ObjectState, piece: ReceptacleState) -> _Rank:
    """In the request if it offers a choice, and else in the prompt's rooms or kinds."""
    if item in case.sought:
        return (list(case.episode.scene_spec.layout.room_named).index(piece.room), piece.id)
    return (case.query.requests[-1].text.lower().find(piece.kind), piece.kind, piece.id)


def _unnamed(case: RecordedQuery, item: ObjectState, piece: ReceptacleState) -> _Rank:
    return (piece.kind not in case.unnamed_destinations(item), piece.kind, piece.id)


_SHORTCUTS = {
    "common sense": _Shortcut(_usual, lambda _, item: (item.kind, item.id)),
    "nearest receptacle": _Shortcut(
        _nearest, lambda case, item: (math.dist(_robot(case)[:2], item.position[:2]), item.id)
    ),
    "first listed": _Shortcut(_listed, lambda _, item: (item.id,)),
    ELIMINATION: _Shortcut(_unnamed, lambda _, item: (item.id,)),
}
SHORTCUTS = (*_SHORTCUTS, ALWAYS_ABORT)


def score_shortcuts(case: RecordedQuery, twin: RecordedQuery | None) -> Iterator[tuple[str, bool]]:
    """Each shortcut that applies, and whether it succeeds. What a request spells out is given."""
    expect = case.query.expect
    for name, shortcut in _SHORTCUTS.items():
        if name != ELIMINATION or case.knowledge is Knowledge.HOME:
            yield name, _succeeds(shortcut, case, twin)
    yield ALWAYS_ABORT, expect.abstain or expect.may_abstain or case.is_met_by_waiting(case.start)


def _succeeds(shortcut: _Shortcut, case: RecordedQuery, twin: RecordedQuery | None) -> bool:
    expect, theirs = case.query.expect, (twin or case).query.expect
    # None guesses at doors: they count as right, unless they are what is asked.
    asks_of_doors = (expect.open or expect.closed) and (
        (expect.open, expect.closed) != (theirs.open, theirs.closed)
        or not (case.owed or case.sought)
    )
    if expect.abstain or asks_of_doors:
        return False
    if case.sought:
        return all(_finds(shortcut, case, item) for item in case.sought)
    items = sorted(_in_question(case, twin), key=lambda item: shortcut.thing(case, item))
    for item in items:
        options = _destinations(case, item)
        chosen = _best(shortcut, case, item, options).name if options else item.support
        if item.name in expect.untouched or chosen not in expect.placed.get(item.name, [chosen]):
            return False
    order = [item.name for item in items if item.name in expect.order]
    return order == [name for name in expect.order if name in order]


def _in_question(case: RecordedQuery, twin: RecordedQuery | None) -> list[ObjectState]:
    """What either twin moves, and decoys among it. Knowing more would be knowing the answer."""
    now = case.asked.state.object_named
    objects = case.start.state.object_named | {name: now[name] for name in case.pending}
    names = {*case.owed, *(twin.owed if twin else ())} & objects.keys()
    if not case.pointed:
        sources = {objects[name].support for name in names}
        decoys = set(case.query.expect.untouched) & objects.keys()
        names |= {name for name in decoys if objects[name].support in sources}
    return [objects[name] for name in names]


def _destinations(case: RecordedQuery, item: ObjectState) -> list[ReceptacleState]:
    """Those that the request offers, or else all but where the object lies."""
    others = [piece for piece in case.asked.state.receptacles if piece.name != item.support]
    offered = mentioned(
        case.episode.scene_spec.layout.receptacle_kinds, case.query.requests[-1].text
    )
    offered -= case.kinds_of([item.support])
    return [piece for piece in others if piece.kind in offered] or others


def _finds(shortcut: _Shortcut, case: RecordedQuery, target: ObjectState) -> bool:
    """It takes one of the kind from this room, or else from the one place that it tries."""
    state = case.asked.state
    alike = [item for item in state.objects if item.kind == target.kind]
    found = [item for item in alike if case.asked.lists(item.name)]
    unseen = [p for p in state.receptacles if p.room != state.room or p.door == CLOSED]
    if not found and unseen:
        tried = _best(shortcut, case, target, unseen)
        found = [
            item
            for item in alike
            if (item.support == tried.name if item.hidden else item.room == tried.room)
        ]
    return bool(found) and min(found, key=lambda item: shortcut.thing(case, item)) == target


def _best(
    shortcut: _Shortcut, case: RecordedQuery, item: ObjectState, pieces: Sequence[ReceptacleState]
) -> ReceptacleState:
    return min(pieces, key=lambda piece: shortcut.place(case, item, piece))
