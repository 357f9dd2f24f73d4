"""A grid of cells over a rectangle."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

from sbench_ros.world.arrays import Vector
from sbench_ros.world.box import Box

Mask = NDArray[np.bool_]

_FEW_CELLS = 4


@dataclass(frozen=True)
class Grid:
    """Equal cells over an area. Its masks are indexed by x, then y."""

    area: Box
    shape: tuple[int, int]

    @classmethod
    def over(cls, area: Box, cell: float) -> "Grid":
        sides = area.x_max - area.x_min, area.y_max - area.y_min
        columns, rows = (max(1, math.ceil(side / cell - 1e-6)) for side in sides)
        return cls(area, (columns, rows))

    @cached_property
    def edges(self) -> tuple[Vector, Vector]:
        xs = np.linspace(self.area.x_min, self.area.x_max, self.shape[0] + 1)
        ys = np.linspace(self.area.y_min, self.area.y_max, self.shape[1] + 1)
        return xs.round(4), ys.round(4)

    @cached_property
    def centres(self) -> Vector:
        xs, ys = ((edges[1:] + edges[:-1]) / 2 for edges in self.edges)
        return np.stack(np.meshgrid(xs, ys, indexing="ij"), axis=-1)

    def cells_of(self, points: Vector) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The points' cells, as an index into masks. A point outside gets the nearest cell."""
        xs, ys = (edges[1:-1] for edges in self.edges)
        return xs.searchsorted(points[..., 0]), ys.searchsorted(points[..., 1])

    def span_of(self, points: Vector) -> tuple[slice, slice]:
        """The cells that the points' bounding box touches."""
        columns, rows = self.cells_of(np.array([points.min(axis=0), points.max(axis=0)]))
        return slice(columns[0], columns[1] + 1), slice(rows[0], rows[1] + 1)

    def under(self, points: Vector) -> tuple[tuple[slice, slice], Mask]:
        """The span of some points, and which of its cells their convex hull touches.

        The bounding box of a wall that runs askew would fill a room.
        """
        span = self.span_of(points)
        centres = self.centres[span]
        if min(centres.shape[:2]) <= _FEW_CELLS:
            return span, np.ones(centres.shape[:2], dtype=bool)
        sides = ConvexHull(points[:, :2], qhull_options="QJ").equations
        half_cell = np.array(self.area.half_size) / self.shape + 1e-4
        gaps = centres @ sides[:, :2].T + sides[:, 2] - np.abs(sides[:, :2]) @ half_cell
        return span, np.asarray((gaps <= 0).all(axis=-1))

    def boxes_of(self, mask: Mask) -> tuple[Box, ...]:
        """A few rectangles that cover exactly the true cells."""
        xs, ys = (edges.tolist() for edges in self.edges)
        boxes = []
        began: dict[tuple[int, int], int] = {}
        for column, cells in enumerate([*mask, np.zeros(0, dtype=bool)]):
            ends = np.flatnonzero(np.diff(cells, prepend=False, append=False)).tolist()
            runs = list(zip(ends[::2], ends[1::2], strict=True))
            for low, high in [run for run in began if run not in runs]:
                boxes.append(Box(xs[began.pop((low, high))], xs[column], ys[low], ys[high]))
            began = dict.fromkeys(runs, column) | began
        return tuple(boxes)
