"""The shortest way over the map that keeps clear of walls, furniture and open doors."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from sbench_ros.skills.manipulation import DRIVING_RADIUS
from sbench_ros.world.arrays import Vector
from sbench_ros.world.box import Box
from sbench_ros.world.houses.furnishing import furnishing_of
from sbench_ros.world.houses.occupancy import CELL, Occupancy, occupancy_of
from sbench_ros.world.layout import Layout

TIGHTEST = 0.3  # The base alone. It goes nearer than DRIVING_RADIUS only where it must.
SLACK = 0.004  # The error of a gap between the centres of cells.

_AT_EASE = DRIVING_RADIUS + 0.1
_COSTS = ((TIGHTEST, DRIVING_RADIUS, _AT_EASE), (60.0, 4.0, 1.0))  # Of a metre, by the gap.
_NEIGHBOURS = ((1, 0), (0, 1), (1, 1), (1, -1))
_WAY_OUT = 1.2  # m
_AJAR = 0.02


class PathPlanner:
    """Plans paths over the floor of a house, with its doors as they stand."""

    def __init__(self, layout: Layout, occupancy: Occupancy) -> None:
        self.layout, self.map = layout, occupancy

    def gap(self, point: Vector) -> float:
        return float(self.map.gap_at(point[None])[0])

    def distances_to(self, point: Vector) -> Vector:
        """The cost of the way from each cell, which is infinite where there is none."""
        return self._search(point)[0]

    def cells_near(self, point: Vector, radius: float) -> tuple[NDArray[np.intp], Vector]:
        """The flat indices and the centres of cells where the base fits, nearest first."""
        span, centres = self.map.window(Box.around(point[0], point[1], radius, radius))
        fits = self.map.gaps[span] >= TIGHTEST
        order = np.linalg.norm(centres[fits] - point, axis=1).round(6).argsort(kind="stable")
        return self._indices[span][fits][order], centres[fits][order]

    def nearest_spot(self, point: Vector, gap: float) -> Vector:
        """The point, or if it lacks the gap, the nearest in its room that has it."""
        if self.gap(point) >= gap - SLACK:
            return point
        _, centres = self.cells_near(point, _WAY_OUT)
        room = self.layout.room_at(*point)
        spots = centres[self.map.gap_at(centres) >= gap]
        return next((spot for spot in spots if self.layout.room_at(*spot) == room), point)

    def path(self, start: Vector, goal: Vector) -> Vector | None:
        """Corners from start to goal. The start may be too near something, but not the goal."""
        if np.linalg.norm(goal - start) < CELL:
            return np.array([start, goal])
        if self.gap(goal) < TIGHTEST - SLACK:
            return None
        costs, next_cells = self._search(goal)
        cell = self._way_out(start, np.isfinite(costs))
        if cell is None:
            return None
        cells = [cell]
        while next_cells[cells[-1]] >= 0:
            cells.append(int(next_cells[cells[-1]]))
        centres = self.map.centres(np.column_stack(np.unravel_index(cells, self.map.gaps.shape)))
        points = np.vstack([start, centres, goal])
        return points[[0, *self._corners(points, 0, len(points) - 1)]]

    @cached_property
    def _indices(self) -> NDArray[np.intp]:
        return np.arange(self.map.gaps.size).reshape(self.map.gaps.shape)

    @cached_property
    def _graph(self) -> Any:
        gaps = self.map.gaps.ravel()
        fits, costs = gaps >= TIGHTEST, np.interp(gaps, *_COSTS)
        # The map has a margin, so every cell that fits has all its neighbours.
        cells = np.flatnonzero(fits)
        edges = []
        for x, y in _NEIGHBOURS:
            shift = x * self.map.gaps.shape[1] + y
            near = cells[fits[cells + shift]]
            weights = (costs[near] + costs[near + shift]) * np.hypot(x, y) * CELL / 2
            edges += [(weights, near, near + shift), (weights, near + shift, near)]
        weights, sources, targets = map(np.concatenate, zip(*edges, strict=True))
        return coo_array((weights, (sources, targets)), shape=(gaps.size, gaps.size)).tocsr()

    def _search(self, point: Vector) -> tuple[Vector, NDArray[np.int32]]:
        cell = self._way_out(point, np.ones(self.map.gaps.size, dtype=bool))
        if cell is None:
            return np.full(self.map.gaps.size, np.inf), np.zeros(0, dtype=np.int32)
        costs, next_cells = dijkstra(self._graph, indices=[cell], return_predecessors=True)
        return costs[0], next_cells[0]

    def _way_out(self, point: Vector, is_wanted: NDArray[np.bool_]) -> int | None:
        """The nearest wanted cell, by a straight line that comes no nearer to anything."""
        cells, centres = self.cells_near(point, _WAY_OUT)
        wanted = is_wanted[cells]
        for cell, centre in zip(cells[wanted], centres[wanted], strict=True):
            gaps = self.map.gap_at(np.linspace(point, centre, 40))
            if (gaps >= np.maximum.accumulate(gaps).clip(max=TIGHTEST) - 2 * SLACK).all():
                return int(cell)
        return None

    def _corners(self, points: Vector, first: int, last: int) -> list[int]:
        """Simplify a stretch into straight lines, each nowhere tighter than what it replaces."""
        stretch = points[first : last + 1]
        lengths = np.concatenate([[0], np.linalg.norm(np.diff(stretch, axis=0), axis=1).cumsum()])
        line = stretch[0] + (stretch[-1] - stretch[0]) * lengths[:, None] / max(lengths[-1], 1e-9)
        wanted = self.map.gap_at(stretch).clip(max=_AT_EASE) - CELL / 2
        least = self.map.gap_at(stretch).min().clip(max=DRIVING_RADIUS) - SLACK
        if last - first < 2 or (self.map.gap_at(line) >= wanted.clip(min=least)).all():
            return [last]
        middle = first + 1 + int(np.linalg.norm(stretch - line, axis=1)[1:-1].argmax())
        return self._corners(points, first, middle) + self._corners(points, middle, last)


class OpenDoor(NamedTuple):
    """One of a receptacle's doors, open by a share of its travel."""

    receptacle: str
    number: int
    share: float


def path_planner_for(
    layout: Layout, shares: Mapping[str, float], joints: Mapping[str, float]
) -> PathPlanner:
    """A planner for receptacles that are open by `shares`. `joints` may place single doors."""
    return _cached_planner(layout, open_doors(layout, shares, joints))


def open_doors(
    layout: Layout, shares: Mapping[str, float], joints: Mapping[str, float]
) -> tuple[OpenDoor, ...]:
    opened = []
    for name in sorted(name for name, share in shares.items() if share > _AJAR):
        for number, door in enumerate(furnishing_of(layout)[name].doors):
            share = door.share_at(joints[door.joint]) if door.joint in joints else shares[name]
            opened.append(OpenDoor(name, number, round(share, 2)))
    return tuple(opened)


def door_outline(layout: Layout, door: OpenDoor) -> Vector:
    return furnishing_of(layout)[door.receptacle].doors[door.number].outline(door.share)


@lru_cache(maxsize=4)
def _cached_planner(layout: Layout, opened: tuple[OpenDoor, ...]) -> PathPlanner:
    outlines = (door_outline(layout, door) for door in opened)
    return PathPlanner(layout, occupancy_of(layout).beside(outlines))
