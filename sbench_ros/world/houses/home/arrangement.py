"""Arranges one room's furniture, and so finds the room's size and where it may have doorways.

The room's pose is the origin, and faces +y. Furniture stands against the far wall, and one piece
perhaps against a side wall. Doorways lie behind and beside the pose, where no view shows them.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf, prod

from sbench_ros.core.catalogue import ReceptacleKind
from sbench_ros.world.box import Box
from sbench_ros.world.houses.floor_plan import WALL
from sbench_ros.world.houses.home.sightlines import Standing, hidden_shares, nearest_view
from sbench_ros.world.houses.packing import free_spot

_BASE_RADIUS = 0.36
_DOOR_SWEEP = 0.62
FRONT_DOOR = ReceptacleKind("front door", "", 1.1, 0.02, 2.1, (-0.1, 0.1, 0.0, 0.0), 1.0)
"""Takes its place in a row as furniture does, but is only drawn."""

_FROM_WALL = WALL + 0.04
_STAND_OFF = 0.75
_STAND_GAP = 0.48  # Between a stand and anything else.
_BEHIND = 0.65  # From the pose to the wall behind it.
_BESIDE = 1.6  # From the pose to either side wall, at least.
_AHEAD = 2.5  # From the pose to the far wall, at least.
_UNSEEN_AHEAD = 0.6  # So far ahead of the pose, the side walls are still out of the frame.
_FLOOR_AHEAD, _FLOOR_ASIDE = 0.95, 1.7  # The frame shows the floor beyond and within these.
_DROPPED, _DROPPED_HALF_SIZE = 4, (0.14, 0.14)
_TRIES = 120
_MOST_WORSE = 2.0
# On anything longer or higher, objects that are seen from one end would hide each other.
_FIT_FOR_A_SIDE = ("coffee table", "side table")
_FITTED = {"countertop", "sink", "fridge"}  # These stand close together.
_PAIRS = ({"bed", "side table"}, {"sofa", "coffee table"}, {"countertop", "sink"})


@dataclass(frozen=True)
class Arrangement:
    """A furnished room. `bounds` hold its walls, and doorways must lie within `unseen`."""

    pieces: tuple[Standing, ...]
    bounds: Box
    unseen: Box
    cost: float  # It is low for a small room that shows every surface well.


def arrange(kinds: Sequence[ReceptacleKind], rng: random.Random) -> list[Arrangement]:
    """The best random arrangements with a piece on the left, on the right and on neither side."""
    drawn = sorted((_draw(kinds, rng) for _ in range(_TRIES)), key=lambda room: room.cost)
    best: dict[int, Arrangement] = {}
    for room in drawn:
        if room.cost < drawn[0].cost + _MOST_WORSE:
            best.setdefault(sum(piece.quarters for piece in room.pieces), room)
    return [*map(_with_free_floor, best.values())]


def stand_of(piece: Standing) -> complex:
    off = _DOOR_SWEEP + _BASE_RADIUS if piece.kind.door else _STAND_OFF
    return piece.point(-1j * (piece.kind.depth / 2 + off))


def swept_by(piece: Standing) -> Box:
    """Its footprint, with the floor that its door passes over."""
    x, y = piece.kind.width / 2, piece.kind.depth / 2
    return piece.box(Box(-x, x, -y - (_DOOR_SWEEP if piece.kind.door else 0.0), y))


def keep_clear_of(room: Arrangement) -> Iterator[Box]:
    """Where nothing is dropped: all but the open floor that the room's pose shows."""
    bounds = room.bounds
    yield replace(bounds, y_max=_FLOOR_AHEAD)
    if bounds.x_min < -_FLOOR_ASIDE:
        yield replace(bounds, x_max=-_FLOOR_ASIDE)
    if bounds.x_max > _FLOOR_ASIDE:
        yield replace(bounds, x_min=_FLOOR_ASIDE)
    for piece in room.pieces:
        swept, stand = swept_by(piece).shrunk(-0.1), stand_of(piece)
        yield replace(swept, y_max=bounds.y_max)
        yield Box.around(stand.real, stand.imag, _BASE_RADIUS, _BASE_RADIUS)


def _with_free_floor(room: Arrangement) -> Arrangement:
    """Move the far wall away until several dropped objects fit on the floor."""
    taken, floor = [*keep_clear_of(room)], room.bounds.shrunk(0.1)
    for _ in range(_DROPPED):
        if not (spot := free_spot(floor, _DROPPED_HALF_SIZE, taken)):
            pieces = tuple(piece._replace(centre=piece.centre + 0.1j) for piece in room.pieces)
            bounds = replace(room.bounds, y_max=round(room.bounds.y_max + 0.1, 2))
            return _with_free_floor(replace(room, pieces=pieces, bounds=bounds))
        taken.append(spot)
    return room


def _draw(kinds: Sequence[ReceptacleKind], rng: random.Random) -> Arrangement:
    """Lay the room out from its far left corner, then move the origin to its pose."""
    order = rng.sample(range(len(kinds)), len(kinds))
    options = [number for number in order if kinds[number].name in _FIT_FOR_A_SIDE]
    aside = options[0] if options and len(kinds) > 2 and rng.random() < 0.6 else None
    quarters = rng.choice((1, -1))
    corners = rng.sample([rng.uniform(0.62, 0.75), rng.uniform(0.15, 0.7)], 2)
    if aside is not None:
        corners[quarters < 0] = rng.uniform(0.62, kinds[aside].depth + 0.4)
    pieces, width = _row([(n, kinds[n]) for n in order if n != aside], corners, rng)
    hinges = [piece.footprint.x_min for piece in pieces if piece.kind.door == "hinge"]
    # An open door hides nothing from where it is seen edge on.
    x = rng.choice(hinges) + rng.uniform(0.0, 0.3) if hinges else width / 2
    left, right = min(0.0, x - _BESIDE), max(width, x + _BESIDE)
    if aside is not None:
        wall = left if quarters > 0 else right
        pieces.append(_beside(pieces, aside, kinds[aside], wall, quarters))
    stands = (stand_of(piece).imag - _UNSEEN_AHEAD - 0.1 for piece in pieces)
    y = min(nearest_view(pieces, x), -_AHEAD, *stands) if pieces else -_AHEAD
    pose = complex(round(x, 2), round(y, 2))
    moved = tuple(piece._replace(centre=piece.centre - pose) for piece in pieces)
    bounds = Box(round(left - pose.real, 2), round(right - pose.real, 2), -_BEHIND, -pose.imag)
    return Arrangement(moved, bounds, _unseen(moved, bounds), _cost(moved, bounds))


def _row(
    kinds: list[tuple[int, ReceptacleKind]], corners: list[float], rng: random.Random
) -> tuple[list[Standing], float]:
    """The pieces against the far wall, and that wall's length."""
    row: list[Standing] = []
    edge = corners[0]
    for number, kind in kinds:
        if row:
            is_fitted = {kind.name, row[-1].kind.name} <= _FITTED
            edge += 0.08 if is_fitted else rng.uniform(0.12, 0.3)
        centre = complex(edge + kind.width / 2, -_FROM_WALL - kind.depth / 2)
        row.append(Standing(number, kind, centre, 0))
        edge += kind.width
    return row, edge + corners[1]


def _beside(
    row: Sequence[Standing], number: int, kind: ReceptacleKind, wall: float, quarters: int
) -> Standing:
    """A piece against a side wall, as far ahead as leaves space at every stand."""
    centre = complex(wall + quarters * (_FROM_WALL + kind.depth / 2), -0.1 - kind.width / 2)
    taken = [(swept_by(other), stand_of(other)) for other in row]
    while True:
        piece = Standing(number, kind, centre, quarters)
        own, stand = piece.footprint, stand_of(piece)
        if not any(
            own.overlaps(box.shrunk(-0.1))
            or box.distance(stand.real, stand.imag) < _STAND_GAP
            or own.distance(other.real, other.imag) < _STAND_GAP
            for box, other in taken
        ):
            return piece
        centre -= 0.1j


def _unseen(pieces: Sequence[Standing], bounds: Box) -> Box:
    """From the stand at a side wall, that wall shows, and perhaps an end of the wall behind."""
    left, right = -inf, inf
    for piece in pieces:
        stand = stand_of(piece)
        reach = stand.imag - 0.55
        if piece.quarters > 0:
            left = max(bounds.x_min + 0.1, stand.real - reach)
        elif piece.quarters < 0:
            right = min(bounds.x_max - 0.1, stand.real + reach)
    return Box(left, right, -inf, _UNSEEN_AHEAD)


def _cost(pieces: Sequence[Standing], bounds: Box) -> float:
    half_width, half_depth = bounds.half_size
    cost = 0.9 * half_width * half_depth + 3 * max(half_width / half_depth - 1.4, 0.0)
    cost += 15 * sum(hidden_shares(pieces, 0j))
    if surfaces := [piece for piece in pieces if piece.kind.relation == "on"]:
        # The most objects lie on the largest, where those in line would hide each other.
        largest = max(surfaces, key=lambda piece: prod(Box(*piece.kind.region).half_size))
        cost += abs(largest.centre.real)
    for pair in _PAIRS:
        found = [piece for piece in pieces if piece.kind.name in pair]
        if len(found) == 2:
            cost += 0.3 * abs(found[0].centre - found[1].centre)
    return round(cost, 6)
