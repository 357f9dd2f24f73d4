"""The map of a house: its walls and furniture, and nothing that can change."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from sbench_ros.world.arrays import Vector
from sbench_ros.world.box import Box
from sbench_ros.world.layout import Layout

CELL = 0.05
FREE, OCCUPIED, OUTSIDE = 0, 100, -1  # As in nav_msgs/OccupancyGrid.

_FAR = 0.8  # m, beyond which a gap is not measured.
_THRESHOLD = 13  # Cells between two floors that still count as a doorway.
_MARGIN = 0.5
_TOUCH = 1e-6


@dataclass(frozen=True, eq=False)
class Occupancy:
    """A grid map, indexed by x, then y. `gaps` are metres from a cell's centre to any obstacle."""

    corner: Vector
    cells: NDArray[np.int8]
    gaps: Vector

    def centres(self, cells: NDArray[np.intp]) -> Vector:
        points: Vector = self.corner + CELL * (cells + 0.5)
        return points

    def gap_at(self, points: Vector) -> Vector:
        """The distance to the nearest obstacle, for rows of x and y. It is 0 off the map."""
        indices = (points - self.corner) / CELL - 0.5
        gaps: Vector = ndimage.map_coordinates(self.gaps, indices.T, order=1)
        return gaps

    def window(self, box: Box) -> tuple[tuple[slice, slice], Vector]:
        """The cells that reach into a box, and their centres."""
        ends = (np.array([(box.x_min, box.y_min), (box.x_max, box.y_max)]) - self.corner) / CELL
        ends = np.array([np.floor(ends[0] + _TOUCH), np.ceil(ends[1] - _TOUCH)])
        (x_min, y_min), (x_max, y_max) = ends.clip(0, self.cells.shape).astype(int).tolist()
        cells = np.moveaxis(np.mgrid[x_min:x_max, y_min:y_max], 0, -1)
        return (slice(x_min, x_max), slice(y_min, y_max)), self.centres(cells)

    def beside(self, outlines: Iterable[Vector]) -> "Occupancy":
        """A copy whose gaps allow for more obstacles: convex polygons, counter-clockwise."""
        gaps = self.gaps.copy()
        for outline in outlines:
            span, centres = self.window(Box.enclosing(outline).shrunk(-_FAR))
            gaps[span] = np.minimum(gaps[span], _distance_to(outline, centres))
        return replace(self, gaps=gaps)


@lru_cache(maxsize=2)
def occupancy_of(layout: Layout) -> Occupancy:
    area = Box.spanning([room.bounds for room in layout.rooms]).shrunk(-_MARGIN)
    corner = np.floor(np.array([area.x_min, area.y_min]) / CELL) * CELL
    shape = [math.ceil(side / CELL) for side in (area.x_max, area.y_max) - corner]
    house = Occupancy(corner, np.full(shape, OUTSIDE, dtype=np.int8), np.zeros(shape))
    floor = np.zeros(shape, dtype=bool)
    for box in (box for room in layout.rooms for box in room.floor):
        floor[house.window(box)[0]] = True
    floor = ndimage.minimum_filter(ndimage.maximum_filter(floor, _THRESHOLD), _THRESHOLD)
    house.cells[floor] = FREE
    house.gaps[:] = (ndimage.distance_transform_edt(floor, CELL) - CELL / 2).clip(0, _FAR)
    # A scene file's obstacles hold the furniture, more closely than its footprints do.
    furniture = () if layout.scene else (piece.footprint for piece in layout.receptacles)
    for box in (*layout.obstacles, *furniture):
        house.cells[house.window(box)[0]] = OCCUPIED
        span, centres = house.window(box.shrunk(-_FAR))
        nearest = centres.clip((box.x_min, box.y_min), (box.x_max, box.y_max))
        house.gaps[span] = np.minimum(house.gaps[span], np.linalg.norm(centres - nearest, axis=-1))
    return house


def _distance_to(outline: Vector, points: Vector) -> Vector:
    edges, offsets = np.roll(outline, -1, axis=0) - outline, points[..., None, :] - outline
    along = ((offsets * edges).sum(axis=-1) / (edges**2).sum(axis=-1)).clip(0, 1)
    distances = np.linalg.norm(offsets - along[..., None] * edges, axis=-1).min(axis=-1)
    is_inside = (edges[:, 0] * offsets[..., 1] >= edges[:, 1] * offsets[..., 0]).all(axis=-1)
    return np.where(is_inside, 0.0, distances)
