"""What the exo camera sees of a room's furniture, judged from the plan.

The robot faces +y, and furniture is turned by quarters counter-clockwise from facing it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sbench_ros.core.catalogue import ReceptacleKind
from sbench_ros.world.box import Box

EYE_BEHIND, _EYE_HEIGHT = 0.1, 1.7  # From the robot's pose.
_WIDER_BELOW = 0.53  # It looks down, so its 45 degrees to each side widen by this for each metre.
_FRAME_MARGIN = 0.12
_WIDEST_SLANT = 1.1  # The tangent of a turn that still gets a close-up.
_DOOR_LENGTH = 0.6
# How far the sides of a piece rise above its surface, where they can hide what lies there.
_SIDES = {"cabinet": 0.6, "fridge": 0.8, "shelf": 0.8, "sofa": 0.21, "box": 0.3}
_SIDES |= {"laundry basket": 0.28}
_SAMPLES = [complex(x, y) for x in (-0.9, -0.6, -0.3, 0, 0.3, 0.6, 0.9) for y in (-0.5, 0.8)]

Screen = tuple[complex, complex, float]  # Two ends on the floor, and a height.


class Standing(NamedTuple):
    """A piece of furniture in its place. `number` is its index in the room's list."""

    number: int
    kind: ReceptacleKind
    centre: complex
    quarters: int

    def point(self, local: complex) -> complex:
        return self.centre + local * 1j**self.quarters

    def box(self, local: Box) -> Box:
        return local.turned(self.quarters).moved(self.centre.real, self.centre.imag)

    @property
    def footprint(self) -> Box:
        return self.box(Box.around(0, 0, self.kind.width / 2, self.kind.depth / 2))


def nearest_view(pieces: Sequence[Standing], x: float) -> float:
    """The greatest y from which a robot at `x` has every surface in its frame and close-ups."""
    limits = [0.0]
    for piece in pieces:
        area = piece.box(Box(*piece.kind.region))
        aside = max(x - area.x_min, area.x_max - x) + _FRAME_MARGIN
        ahead = aside - _WIDER_BELOW * (_EYE_HEIGHT - piece.kind.surface - 0.1)
        # An open drawer comes nearer, and its objects lie from the back.
        pulled = _DOOR_LENGTH if piece.kind.door == "slide" else 0.0
        limits.append(min(area.y_min, area.y_max - pulled) - ahead + EYE_BEHIND)
        limits.append(
            area.centre[1] - pulled - abs(area.centre[0] - x) / _WIDEST_SLANT + EYE_BEHIND
        )
    return min(limits)


def hidden_shares(pieces: Sequence[Standing], pose: complex) -> list[float]:
    """For each piece, how much of its surface other things hide while every door is open."""
    eye = pose - 1j * EYE_BEHIND
    screens = [screen for piece in pieces for screen in _screens(piece)]
    if not screens:
        return [0.0] * len(pieces)
    starts, ends, heights = (np.array(column) for column in zip(*screens, strict=True))
    rays = np.array([[*_samples(piece)] for piece in pieces])[..., None] - eye
    levels = np.array([piece.kind.surface for piece in pieces])[:, None, None]
    edges, offsets = ends - starts, starts - eye
    crossing = (rays.conj() * edges).imag + 1e-9
    along_ray = (offsets.conj() * edges).imag / crossing
    along_edge = (offsets.conj() * rays).imag / crossing
    is_below = _EYE_HEIGHT + along_ray * (levels - _EYE_HEIGHT) < heights
    is_hidden = (abs(along_ray - 0.5) < 0.5) & (abs(along_edge - 0.5) < 0.5) & is_below
    return [float(share) for share in is_hidden.any(axis=2).mean(axis=1)]


def _samples(piece: Standing) -> Iterator[complex]:
    area = Box(*piece.kind.region)
    (x, y), (half_x, half_y) = area.centre, area.half_size
    y -= _DOOR_LENGTH if piece.kind.door == "slide" else 0.0
    return (piece.point(complex(x + at.real * half_x, y + at.imag * half_y)) for at in _SAMPLES)


def _screens(piece: Standing) -> Iterator[Screen]:
    kind = piece.kind
    x, y = kind.width / 2, kind.depth / 2
    inset = {"sofa": 0.2, "box": 0.09}.get(kind.name, 0.02)
    is_open = kind.relation == "on" or kind.door is None
    top = kind.surface + _SIDES.get(kind.name, 0.0) if is_open else kind.height
    for side in (inset - x, x - inset):
        yield piece.point(complex(side, 0.04 - y)), piece.point(complex(side, y)), top
    if kind.name == "bed":  # Its head.
        yield piece.point(complex(-x, -y)), piece.point(complex(-x, y)), kind.height
    if kind.door == "hinge":
        yield piece.point(complex(-x, -y - _DOOR_LENGTH)), piece.point(complex(-x, 0.04 - y)), top
