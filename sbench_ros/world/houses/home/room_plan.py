"""Fits rooms together into a house, and chooses its doorways.

Two bands of rooms lie back to back, with up to two more rooms across each end. Every room faces
outward, so its far wall can have windows, and its doorways lie toward the middle of the house.
"""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, combinations, pairwise
from math import inf
from operator import itemgetter

from sbench_ros.world.box import Box
from sbench_ros.world.houses.floor_plan import WALL
from sbench_ros.world.houses.home.arrangement import Arrangement

_DOORWAY = 1.0
_FROM_CORNER = 0.14
_STARTS, _CHANGES = 15, 45  # For each room.
_MOST_DEEPENED = 0.45  # To line a room's far wall up with its neighbours'.
_NEAR = 3  # Doorways on a short drive.
_SHORT_DRIVES = 0.82  # The share that thinning the doorways must leave.
_DEAD_ENDS = ("bath", "toilet")
_PRIVATE = ("bed", "child", "guest", "nursery")
_NEIGHBOURS = (("kitchen", "dining room"), ("hall", "living room"), ("kitchen", "utility room"))

Doorways = dict[tuple[str, str], Box]


@dataclass(frozen=True)
class Sited:
    """A room in the house: its arrangement, turned by `quarters`, with its pose at `origin`."""

    room: Arrangement
    origin: complex
    quarters: int

    def point(self, local: complex) -> complex:
        return self.origin + local * 1j**self.quarters

    def box(self, local: Box) -> Box:
        return local.turned(self.quarters).moved(self.origin.real, self.origin.imag).rounded()

    @cached_property
    def bounds(self) -> Box:
        return self.box(self.room.bounds)

    @cached_property
    def unseen(self) -> Box:
        return self.box(self.room.unseen)


@dataclass(frozen=True)
class _Sketch:
    """The rooms in order: those at each end, then those of each band."""

    rooms: tuple[tuple[str, Arrangement], ...]
    counts: tuple[int, int, int]  # Of rooms at each end, and in the first band.
    shifts: tuple[float, float]  # For a lone room at an end, the share beside one band.


def fit_together(
    rooms: Mapping[str, Sequence[Arrangement]], rng: random.Random
) -> tuple[dict[str, Sited], Doorways]:
    """Improve a plan by random changes. Raises `ValueError` if it does not join every room."""
    names = list(rooms)

    def judged(sketch: _Sketch) -> tuple[float, _Sketch, dict[str, Sited], Doorways]:
        sited = _sited(sketch, names)
        doorways = _possible_doorways(sited, rng)
        return _cost(sited, doorways), sketch, sited, doorways

    fresh = (judged(_fresh(rooms, rng)) for _ in range(_STARTS * len(names)))
    best = min(fresh, key=itemgetter(0))
    for _ in range(_CHANGES * len(names)):
        best = min(best, judged(_changed(best[1], rooms, rng)), key=itemgetter(0))
    cost, _, sited, doorways = best
    if cost == inf:
        raise ValueError("found no floor plan that joins these rooms")
    return sited, _thinned(names, doorways, rng)


def _fresh(rooms: Mapping[str, Sequence[Arrangement]], rng: random.Random) -> _Sketch:
    order = [(name, rng.choice(rooms[name])) for name in rng.sample(list(rooms), len(rooms))]
    west = min(rng.choice((0, 1, 2, 2)), max(len(order) - 2, 0))
    east = min(rng.choice((0, 1, 2, 2)), max(len(order) - 2 - west, 0))
    north = (len(order) - west - east + rng.randrange(2)) // 2
    shifts = rng.uniform(0.3, 0.7), rng.uniform(0.3, 0.7)
    return _Sketch(tuple(order), (west, east, north), shifts)


def _changed(
    sketch: _Sketch, rooms: Mapping[str, Sequence[Arrangement]], rng: random.Random
) -> _Sketch:
    """Two rooms swap places and are arranged anew, and now and then the outline changes too."""
    order = list(sketch.rooms)
    one, other = rng.randrange(len(order)), rng.randrange(len(order))
    for index, name in ((one, order[other][0]), (other, order[one][0])):
        order[index] = name, rng.choice(rooms[name])
    return replace(_fresh(rooms, rng) if rng.random() < 0.15 else sketch, rooms=tuple(order))


def _sited(sketch: _Sketch, names: list[str]) -> dict[str, Sited]:
    cuts = pairwise([0, *accumulate(sketch.counts), len(names)])
    west, east, north, south = (dict(sketch.rooms[start:stop]) for start, stop in cuts)
    length = max(sum(map(_width, band.values())) for band in (north, south))
    sited = _band(north, length, 0j, 0, names[0]) | _band(south, length, length + 0j, 2, names[0])
    for end, x, quarters, shift in zip(
        (west, east), (0, length), (1, 3), sketch.shifts, strict=True
    ):
        if widths := [*map(_width, end.values())]:
            before = widths[0] if len(end) > 1 else round(widths[0] * shift, 2)
            sited |= _band(end, sum(widths), x - before * 1j**quarters, quarters, names[0])
    return {name: sited[name] for name in names}


def _width(room: Arrangement) -> float:
    return room.bounds.x_max - room.bounds.x_min


def _band(
    rooms: Mapping[str, Arrangement], length: float, start: complex, quarters: int, hall: str
) -> dict[str, Sited]:
    """Rooms side by side from `start`, with their backs in line, widened to fill `length`.

    The hall takes all the width that is to spare, since it then borders on more rooms.
    """
    sited, edge = {}, 0.0
    spare = length - sum(map(_width, rooms.values()))
    deepest = max((room.bounds.y_max for room in rooms.values()), default=0.0)
    for index, (name, room) in enumerate(rooms.items()):
        wider = round(spare * (name == hall if hall in rooms else 1 / (len(rooms) - index)), 2)
        spare -= wider
        # A wall with furniture against it stays where it is.
        left = 0.0 if room.unseen.x_min > -inf else wider if room.unseen.x_max < inf else wider / 2
        deeper = deepest - room.bounds.y_max
        was, deeper = room.bounds, deeper if deeper < _MOST_DEEPENED else 0.0
        bounds = Box(was.x_min - left, was.x_max + wider - left, was.y_min - deeper, was.y_max)
        origin = start + complex(edge - bounds.x_min, -bounds.y_min) * 1j**quarters
        sited[name] = Sited(replace(room, bounds=bounds), origin, quarters)
        edge += bounds.x_max - bounds.x_min
    return sited


def _possible_doorways(sited: Mapping[str, Sited], rng: random.Random) -> Doorways:
    doorways = {
        (one, other): doorway
        for one, other in combinations(sited, 2)
        if (doorway := _doorway(sited[one], sited[other], rng))
    }
    # No way leads through a bathroom, if the house has enough other rooms.
    dead_ends = [name for name in sited if any(word in name for word in _DEAD_ENDS)]
    for name in dead_ends[: len(sited) // 5]:
        own = [pair for pair in doorways if name in pair]
        for pair in rng.sample(own, max(len(own) - 1, 0)):
            del doorways[pair]
    return doorways


def _doorway(one: Sited, other: Sited, rng: random.Random) -> Box | None:
    """A gap through both rooms' walls, where neither room's views show it."""
    wall = one.bounds.shared_with(other.bounds)
    if wall.x_min > wall.x_max or wall.y_min > wall.y_max:
        return None
    free = wall.shared_with(one.unseen).shared_with(other.unseen)
    if free.x_min > free.x_max or free.y_min > free.y_max:
        return None
    is_along_x = wall.y_min == wall.y_max
    if is_along_x:
        low = max(wall.x_min + _FROM_CORNER, free.x_min)
        high = min(wall.x_max - _FROM_CORNER, free.x_max)
    else:
        low = max(wall.y_min + _FROM_CORNER, free.y_min)
        high = min(wall.y_max - _FROM_CORNER, free.y_max)
    if high - low < _DOORWAY:
        return None
    middle = rng.uniform(low + _DOORWAY / 2, high - _DOORWAY / 2)
    if is_along_x:
        return Box.around(middle, wall.y_min, _DOORWAY / 2, WALL).rounded()
    return Box.around(wall.x_min, middle, WALL, _DOORWAY / 2).rounded()


def _cost(sited: Mapping[str, Sited], doorways: Doorways) -> float:
    names = list(sited)
    short = _share_of_short_drives(names, list(doorways))
    if short is None:
        return inf
    halves = [room.bounds.half_size for room in sited.values()]
    half_x, half_y = Box.spanning([room.bounds for room in sited.values()]).half_size
    cost = 0.4 * sum(x * y for x, y in halves) + 0.15 * half_x * half_y + 0.7 * abs(half_x - half_y)
    cost += 0.5 * sum(site.room.cost for site in sited.values())
    cost += 50 * (1 - short) + 20 * (len(doorways) < len(names))
    cost -= 1.2 * min(sum(names[0] in pair for pair in doorways), 4)
    cost -= sum(pair in doorways or pair[::-1] in doorways for pair in _NEIGHBOURS)
    return round(cost + 0.25 * sum(map(_privacy, doorways)), 6)


def _privacy(pair: tuple[str, str]) -> int:
    return sum(any(word in name for word in _PRIVATE) for name in pair)


def _thinned(names: list[str], doorways: Doorways, rng: random.Random) -> Doorways:
    """Wall up doorways, first those of bedrooms, while a loop is left and drives stay short."""
    kept, fewest = dict(doorways), len(names) + rng.randrange(2)
    for pair in sorted(rng.sample(list(kept), len(kept)), key=_privacy, reverse=True):
        is_wanted = names[0] in pair or pair in _NEIGHBOURS or pair[::-1] in _NEIGHBOURS
        if len(kept) > fewest and not is_wanted:
            short = _share_of_short_drives(names, [other for other in kept if other != pair])
            if short is not None and short >= _SHORT_DRIVES:
                del kept[pair]
    return kept


def _share_of_short_drives(names: list[str], pairs: Sequence[tuple[str, str]]) -> float | None:
    """None if some room cannot be reached."""
    beyond: dict[str, set[str]] = {name: set() for name in names}
    for one, other in pairs:
        beyond[one].add(other)
        beyond[other].add(one)

    def rings(start: str) -> Iterator[int]:
        reached = ring = {start}
        while ring := set().union(*(beyond[name] for name in ring)) - reached:
            reached = reached | ring
            yield len(ring)

    if sum(rings(names[0])) < len(names) - 1:
        return None
    short = sum(sum([*rings(name)][:_NEAR]) for name in names)
    return short / (len(names) * (len(names) - 1)) if len(names) > 1 else 1.0
