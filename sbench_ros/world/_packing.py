"""Finds a free spot on a surface. The answer depends only on what is there."""

from collections.abc import Iterable

import numpy as np

from sbench_ros.world._layout import Box

_GRID = 0.02
_SPACING = 0.025


def free_spot(
    region: Box,
    half_size: tuple[float, float],
    taken: Iterable[Box],
    near: tuple[float, float] | None = None,
) -> Box | None:
    """The free footprint that is closest to `near`, or to the middle. None when it is full."""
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
    x, y = near or region.centre
    # Side by side before one behind another, so that things do not hide each other.
    distance = np.where(free, (xs - x) ** 2 + (12 * (ys - y)) ** 2, np.inf)
    best = np.argmin(distance.round(9))
    return Box.around(float(xs.flat[best]), float(ys.flat[best]), half_x, half_y)
