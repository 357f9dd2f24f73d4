"""Places the labels of a map, so that none covers another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Spot = tuple[float, float]
Rect = tuple[float, float, float, float]  # x, y, width, height
Floats = NDArray[np.float64]

# A letter's width and a line's height in pixels, in the widest of the usual fonts.
_SIZES = {"piece": (6.2, 12.0), "room": (8.4, 15.0), "name": (8.4, 15.0)}
_STEPS = np.array([(x, y) for x in range(-96, 97, 6) for y in range(-84, 85, 4)], np.float64)
# What a square pixel of overlap costs, against one pixel of distance.
_OVER_A_LABEL, _OVER_A_SHAPE, _OUTSIDE = 1000, 0.3, 0.1
_ADJACENT = 5  # A label that is further from its subject gets a leader line.


@dataclass(frozen=True)
class LabelRequest:
    """A text of a kind in `_SIZES`, to stand near `subject` and if possible inside `within`."""

    text: str
    kind: str
    subject: Rect
    within: Rect


@dataclass(frozen=True)
class Label:
    """A placed text. `leader` joins it to its subject, if they are apart."""

    text: str
    kind: str
    rect: Rect
    leader: tuple[Spot, Spot] | None

    @property
    def centre(self) -> Spot:
        x, y, width, height = self.rect
        return round(x + width / 2, 1), round(y + height / 2, 1)


@lru_cache(32)  # The furniture of a house is the same on all its pages.
def place_labels(
    requests: tuple[LabelRequest, ...],
    shapes: tuple[Rect, ...],
    taken: tuple[Rect, ...],
    size: Spot,
) -> tuple[Label, ...]:
    """Give each in turn the nearest spot that is clear of `taken`, and mostly of `shapes`."""
    labels: list[Label] = []
    for request in requests:
        letter, height = _SIZES[request.kind]
        extent = np.array([letter * len(request.text) + 4, height])
        corner, sides = np.reshape(request.subject, (2, 2))
        middle = corner + sides / 2
        corners = (middle + _STEPS - extent / 2).clip(0, np.subtract(size, extent))
        centres = corners + extent / 2
        gaps = np.hypot(*(abs(centres - middle) - (extent + sides) / 2).clip(0).T)
        cost = gaps + 0.3 * np.hypot(*(centres - middle).T)
        cost += _OVER_A_LABEL * _overlap(corners, extent, [*taken, *(x.rect for x in labels)])
        cost += _OVER_A_SHAPE * _overlap(corners, extent, shapes)
        cost -= _OUTSIDE * _overlap(corners, extent, [request.within])
        best = cost.argmin()
        start = centres[best].clip(corner, corner + sides)
        end = start.clip(corners[best], corners[best] + extent)
        leader = (_spot(start), _spot(end)) if gaps[best] > _ADJACENT else None
        rect = (*_spot(corners[best]), *_spot(extent))
        labels.append(Label(request.text, request.kind, rect, leader))
    return tuple(labels)


def _overlap(corners: Floats, extent: Floats, rects: Sequence[Rect]) -> Floats:
    """For a box of this extent at each corner, the area that it shares with the rectangles."""
    others = np.array(rects, np.float64).reshape(-1, 4)
    lows, highs = others[:, :2], others[:, :2] + others[:, 2:]
    is_near = ((highs > corners.min(0)) & (lows < corners.max(0) + extent)).all(1)
    starts = corners[:, None]
    sides = np.minimum(starts + extent, highs[is_near]) - np.maximum(starts, lows[is_near])
    areas: Floats = sides.clip(0).prod(2).sum(1)
    return areas


def _spot(point: Floats) -> Spot:
    return round(float(point[0]), 1), round(float(point[1]), 1)
