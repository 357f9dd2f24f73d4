"""Rectangles on the floor plan."""

import math
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Box:
    """An axis-aligned rectangle."""

    x_min: float
    x_max: float
    y_min: float
    y_max: float

    @classmethod
    def around(cls, x: float, y: float, half_x: float, half_y: float) -> "Box":
        return cls(x - half_x, x + half_x, y - half_y, y + half_y)

    @classmethod
    def spanning(cls, boxes: "tuple[Box, ...] | list[Box]") -> "Box":
        return cls(
            min(box.x_min for box in boxes),
            max(box.x_max for box in boxes),
            min(box.y_min for box in boxes),
            max(box.y_max for box in boxes),
        )

    @classmethod
    def enclosing(cls, points: Any) -> "Box":
        """The bounding box of rows that begin with x and y."""
        low, high = points.min(axis=0).tolist(), points.max(axis=0).tolist()
        return cls(low[0], high[0], low[1], high[1])

    @property
    def half_size(self) -> tuple[float, float]:
        return (self.x_max - self.x_min) / 2, (self.y_max - self.y_min) / 2

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x_min + self.x_max) / 2, (self.y_min + self.y_max) / 2

    def shrunk(self, margin: float) -> "Box":
        return Box(
            self.x_min + margin, self.x_max - margin, self.y_min + margin, self.y_max - margin
        )

    def moved(self, x: float, y: float) -> "Box":
        return Box(self.x_min + x, self.x_max + x, self.y_min + y, self.y_max + y)

    def turned(self, quarters: int) -> "Box":
        """A copy, turned counter-clockwise about the origin."""
        left, right, near, far = self.x_min, self.x_max, self.y_min, self.y_max
        for _ in range(quarters % 4):
            left, right, near, far = -far, -near, left, right
        return Box(left, right, near, far)

    def rounded(self) -> "Box":
        """A copy to a tenth of a millimetre, so that edges that should meet are equal."""
        return Box(*(round(edge, 4) for edge in (self.x_min, self.x_max, self.y_min, self.y_max)))

    def shared_with(self, other: "Box") -> "Box":
        """What both cover. If that is nothing, a minimum exceeds its maximum."""
        return Box(
            max(self.x_min, other.x_min),
            min(self.x_max, other.x_max),
            max(self.y_min, other.y_min),
            min(self.y_max, other.y_max),
        )

    def overlaps(self, other: "Box") -> bool:
        return min(self.shared_with(other).half_size) > 0

    def distance(self, x: float, y: float) -> float:
        return math.hypot(
            max(self.x_min - x, 0, x - self.x_max), max(self.y_min - y, 0, y - self.y_max)
        )
