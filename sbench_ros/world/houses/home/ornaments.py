"""Models of floor plants and lamps, which are too large to be taken for things to carry."""

import math
import random
from collections.abc import Iterator

from sbench_ros.world.houses.home.styles import Color
from sbench_ros.world.houses.models import shapes

Part = tuple[Color, shapes.Mesh]

_POTS = ((0.72, 0.42, 0.3), (0.9, 0.89, 0.85), (0.3, 0.33, 0.36))
_LEAVES = ((0.17, 0.42, 0.18), (0.27, 0.53, 0.23))
_BARK, _METAL, _SHADE = (0.3, 0.22, 0.15), (0.25, 0.23, 0.22), (1.0, 0.93, 0.72)
_GOLDEN_ANGLE = 137.5


def plant(rng: random.Random) -> Iterator[Part]:
    """A small tree or a palm, in a tub."""
    yield rng.choice(_POTS), shapes.lathe([(0.12, 0), (0.17, 0.36), (0.15, 0.36), (0.15, 0.32)])
    height = rng.uniform(1.15, 1.5)
    if rng.random() < 0.6:
        stem = shapes.tube([(0, 0, 0.3), (0.015, 0, 0.7), (0, 0, height - 0.1)], 0.013, 5)
        yield _BARK, shapes.merge([shapes.disc(0.15, (0.3, 0.33)), stem])
        leaves = [
            _leaf(rng.uniform(0.2, 0.25), 0.06)
            .turned(x=rng.uniform(-35, 35), y=rng.uniform(-60, 25), z=_GOLDEN_ANGLE * index)
            .at(z=0.6 + (height - 0.7) * index / 43)
            for index in range(44)
        ]
    else:
        yield _BARK, shapes.disc(0.15, (0.3, 0.33))
        leaves = [
            _leaf(length, 0.045)
            .turned(y=-math.degrees(math.acos(rng.uniform(0.06, 0.2) / length)))
            .at(x=0.03, z=0.3)
            .turned(z=_GOLDEN_ANGLE * index)
            for index in range(20)
            for length in [rng.uniform(0.5, height - 0.3)]
        ]
    for index, color in enumerate(_LEAVES):
        yield color, shapes.merge(leaves[index::2])


def floor_lamp(rng: random.Random) -> Iterator[Part]:
    top = rng.uniform(1.5, 1.62)
    yield _METAL, shapes.lathe([(0.15, 0), (0.15, 0.02), (0.014, 0.05), (0.014, top - 0.25)])
    rim = rng.choice((0.11, 0.19))
    yield _SHADE, shapes.lathe([(0, top - 0.28), (0.2, top - 0.28), (rim, top), (0, top)], 16)


def _leaf(length: float, half_width: float) -> shapes.Mesh:
    """It points along x."""
    edge = [(0.35, 0.85), (0.65, 1.0)]
    sides = [(x * length, side * y * half_width, 0.012) for x, y in edge for side in (-1, 1)]
    return shapes.hull([(0, 0, 0), *sides, (length, 0, 0), (length / 2, 0, -0.004)])
