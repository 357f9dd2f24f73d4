"""A picture of a floor or a wall, painted in metres."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbench_ros.world.box import Box
from sbench_ros.world.houses.home.patterns import PER_METRE, Shades


class Canvas:
    """Covers `area`. Rows run with y, and so upward on a wall."""

    def __init__(self, area: Box) -> None:
        self.area = area
        width, height = (round(2 * half * PER_METRE) for half in area.half_size)
        self._pixels: Shades = np.ones((height, width, 3), np.float32)

    def part(self, box: Box) -> Shades:
        """The pixels in a box. Writing to them paints the canvas."""
        box = box.moved(-self.area.x_min, -self.area.y_min)
        left, right, low, high = (
            max(round(edge * PER_METRE), 0) for edge in (box.x_min, box.x_max, box.y_min, box.y_max)
        )
        return self._pixels[low:high, left:right]

    def grid(self, box: Box) -> tuple[Shades, Shades]:
        """The x and the y of the pixels in a box, shaped to be combined with them."""
        box, (rows, columns, _) = box.shared_with(self.area), self.part(box).shape
        x = np.linspace(box.x_min, box.x_max, columns, dtype=np.float32)
        y = np.linspace(box.y_min, box.y_max, rows, dtype=np.float32)
        return x[None, :, None], y[:, None, None]

    def fill(self, box: Box, color: ArrayLike) -> None:
        self.part(box)[:] = color

    def shade(self, box: Box, depth: float, blur: float) -> None:
        """Darken a box by a share, fading over `blur` to each side of its edges."""
        outer = box.shrunk(-blur)
        x, y = self.grid(outer)
        across = (np.minimum(x - outer.x_min, outer.x_max - x) / (2 * blur)).clip(0, 1)
        along = (np.minimum(y - outer.y_min, outer.y_max - y) / (2 * blur)).clip(0, 1)
        self.part(outer)[:] *= 1 - depth * _eased(across) * _eased(along)

    def shade_edges(self, depth: float, reach: float) -> None:
        """Darken toward the edges, as light fails in the corners of a room."""
        area, (x, y) = self.area, self.grid(self.area)
        across = np.exp(-np.minimum(x - area.x_min, area.x_max - x) / reach)
        along = np.exp(-np.minimum(y - area.y_min, area.y_max - y) / reach)
        self._pixels *= (1 - depth * across) * (1 - depth * along)

    def image(self) -> NDArray[np.uint8]:
        return np.asarray(self._pixels.clip(0, 1) * 255, np.uint8)


def _eased(share: Shades) -> Shades:
    return np.asarray(share * share * (3 - 2 * share), np.float32)
