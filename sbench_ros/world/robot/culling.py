"""Leaves out of a home's frames what the camera cannot see. No pixel changes, but time is saved."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.base import SimBackend
from sbench_ros.world.backends.loading import UNSEEN_GROUP
from sbench_ros.world.houses.floor_plan import WALL
from sbench_ros.world.houses.home.walls import DOOR_HEIGHT, WALL_HEIGHT
from sbench_ros.world.layout import HOME, Layout

_DRAWN_GROUPS = 3
_SLACK = 0.01  # m
_CLEAR_OF_WALLS = WALL + 0.1  # Any nearer, the camera's near plane might cut through one.
_LEVELS = np.linspace(0, DOOR_HEIGHT, 8)  # In slices, a doorway is more often wholly out of view.


class View(NamedTuple):
    """A camera. Its `axes` are right, down and forward; `slopes` are its half fields' tangents."""

    eye: Vector
    axes: Vector
    slopes: tuple[float, float]

    def reaches(self, centres: Vector, halves: Vector) -> NDArray[np.bool_]:
        """For each upright box, False if it is certainly outside the field."""
        wide, high = self.slopes
        inward = self.axes @ np.array([(1, 0, wide), (-1, 0, wide), (0, 1, high), (0, -1, high)]).T
        depths = (centres - self.eye) @ inward + halves @ np.abs(inward)
        return np.asarray((depths > -_SLACK).all(axis=1))


class Culling:
    """Hides what lies outside the field, and the other rooms unless a doorway is in view."""

    def __init__(self, backend: SimBackend, layout: Layout) -> None:
        self._backend, self._layout = backend, layout
        self._doorways = {
            room.name: np.array(
                [
                    [(*gap.centre, (low + high) / 2), (*gap.half_size, (high - low) / 2)]
                    for gap in layout.doorways
                    if gap.overlaps(room.bounds)
                    for low, high in pairwise(_LEVELS)
                ]
            ).reshape(-1, 2, 3)
            for room in layout.rooms
        }

    @contextmanager
    def only_within(self, view: View) -> Iterator[None]:
        groups = self._backend.model.geom_group
        hidden = self._out_of_sight(view) if self._layout.plan == HOME else np.zeros(0, np.intp)
        usual, groups[hidden] = groups[hidden], UNSEEN_GROUP
        try:
            yield
        finally:
            groups[hidden] = usual

    def _out_of_sight(self, view: View) -> NDArray[np.intp]:
        model, data = self._backend.model, self._backend.data
        geoms = np.flatnonzero((model.geom_group < _DRAWN_GROUPS) & (model.geom_rbound > 0))
        axes, boxes = data.geom_xmat[geoms].reshape(-1, 3, 3), model.geom_aabb[geoms, :, None]
        centres = data.geom_xpos[geoms] + (axes @ boxes[:, :3])[..., 0]
        halves = (np.abs(axes) @ boxes[:, 3:])[..., 0]
        shows = view.reaches(centres, halves)
        x, y, z = view.eye
        room = self._layout.room_at(x, y)
        if room and z < WALL_HEIGHT and room.bounds.shrunk(_CLEAR_OF_WALLS).distance(x, y) == 0:
            doorways, inside = self._doorways[room.name], room.bounds.shrunk(_SLACK)
            if not view.reaches(doorways[:, 0], doorways[:, 1]).any():
                apart = np.abs(centres[:, :2] - inside.centre) - halves[:, :2]
                shows &= (apart < inside.half_size).all(axis=1)
        return geoms[~shows]
