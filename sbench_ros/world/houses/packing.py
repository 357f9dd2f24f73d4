"""Finds a free spot on a surface. The answer depends only on what is there."""

from collections.abc import Iterable, Sequence

import numpy as np

from sbench_ros.core.perception import Point
from sbench_ros.world.box import Box
from sbench_ros.world.layout import Region

_GRID = 0.02
_SPACING = 0.025
_NARROW = 1.0


def spot_in(
    regions: Sequence[Region], half_size: Point, taken: Sequence[Iterable[Box]]
) -> tuple[int, Box] | None:
    """The first region with space and height for an object, and the footprint there."""
    for index, region in enumerate(regions):
        if 2 * half_size[2] < region.clearance and (
            spot := free_spot(region.area, half_size[:2], [*region.blocked, *taken[index]])
        ):
            return index, spot
    return None


def free_spot(
    region: Box,
    half_size: tuple[float, float],
    taken: Iterable[Box],
    near: tuple[float, float] | None = None,
) -> Box | None:
    """A free footprint, as close to `near` as can be. None when the region is full."""
    half_x, half_y = half_size
    xs, ys = np.meshgrid(
        np.arange(region.x_min + half_x, region.x_max - half_x + 1e-9, _GRID),
        np.arange(region.y_min + half_y, region.y_max - half_y + 1e-9, _GRID),
    )
    free = np.ones(xs.shape, dtype=bool)
    for box in taken:
        free &= (
            (xs + half_x + _SPACING <= box.x_min)
            | (xs - half_x - _SPACING >= box.x_max)
            | (ys + half_y + _SPACING <= box.y_min)
            | (ys - half_y - _SPACING >= box.y_max)
        )
    if not free.any():
        return None
    # From the middle, a narrow surface would be left with two gaps that nothing fits.
    is_narrow = region.x_max - region.x_min < _NARROW
    x, y = near or ((region.x_min, region.y_max) if is_narrow else region.centre)
    # Side by side before one behind another, so that things do not hide each other.
    distance = np.where(free, (xs - x) ** 2 + (12 * (ys - y)) ** 2, np.inf)
    best = np.argmin(distance.round(9))
    return Box.around(float(xs.flat[best]), float(ys.flat[best]), half_x, half_y)
