"""Paints what is fixed to a wall: windows, pictures, a mirror, a radiator and the front door.

All are flat, so they hide nothing and nothing can be put on them.
"""

from dataclasses import replace

import numpy as np

from sbench_ros.world.box import Box
from sbench_ros.world.houses.home.canvas import Canvas
from sbench_ros.world.houses.home.patterns import noise
from sbench_ros.world.houses.home.styles import ACCENTS, CREAM, TRIM, Color, RoomStyle

CURTAIN = 0.24  # How far one reaches beyond its window.

_FRAMES = ((0.2, 0.15, 0.12), (0.62, 0.47, 0.28), (0.16, 0.16, 0.18))
_BRASS = (0.75, 0.62, 0.3)


def window(canvas: Canvas, box: Box, style: RoomStyle, rng: np.random.Generator) -> None:
    """A window onto a garden, with curtains or, in a wet room, a blind."""
    canvas.shade(box, 0.25, 0.025)
    canvas.fill(box, TRIM)
    glass = box.shrunk(0.06)
    greens = (0.58, 0.74, 0.62), (0.42, 0.62, 0.38), (0.55, 0.72, 0.38)
    _landscape(canvas, glass, (0.6, 0.8, 1.0), greens, rng)
    panes = max(2, round(2 * glass.half_size[0] / 0.5))
    for x in np.linspace(glass.x_min, glass.x_max, panes + 1)[1:-1]:
        canvas.fill(replace(glass, x_min=x - 0.02, x_max=x + 0.02), TRIM)
    bar = glass.y_min + 0.55
    canvas.fill(replace(glass, y_min=bar, y_max=bar + 0.03), TRIM)
    sill = Box(box.x_min - 0.04, box.x_max + 0.04, box.y_min - 0.03, box.y_min + 0.01)
    canvas.shade(sill.moved(0, -0.02), 0.3, 0.02)
    canvas.fill(sill, TRIM)
    if style.is_wet:
        blind = replace(box.shrunk(0.03), y_min=box.y_max - 0.38)
        slats = 0.9 + 0.1 * np.sin(canvas.grid(blind)[1] * 90)
        canvas.fill(blind, slats * (np.array(style.accent) + CREAM) / 2)
    else:
        _curtains(canvas, box, style.accent)


def picture(canvas: Canvas, box: Box, rng: np.random.Generator) -> None:
    """A framed landscape or abstract. It shows no thing that could be in the house."""
    canvas.shade(box.moved(0.008, -0.015), 0.4, 0.02)
    canvas.fill(box, _FRAMES[rng.integers(len(_FRAMES))])
    canvas.fill(box.shrunk(0.025), CREAM)
    art = box.shrunk(0.07)
    colors = [ACCENTS[index] for index in rng.permutation(len(ACCENTS))]
    if rng.random() < 0.6:
        _landscape(canvas, art, (0.95, 0.75, 0.55), tuple(colors[:3]), rng)
        return
    x, y = canvas.grid(art)
    slope, wave = rng.uniform(-1, 1), rng.uniform(0, 0.06)
    bands = ((y + slope * x + wave * np.sin(12 * x)) / 0.09).astype(int)[..., 0] % 4
    canvas.fill(art, np.array([*colors[:3], CREAM])[bands])


def mirror(canvas: Canvas, box: Box) -> None:
    canvas.shade(box.moved(0, -0.01), 0.35, 0.02)
    canvas.fill(box, (0.55, 0.57, 0.6))
    x, y = canvas.grid(box.shrunk(0.02))
    canvas.fill(box.shrunk(0.02), (1 + 0.06 * np.sin(11 * (x - y))) * (0.78, 0.86, 0.9))


def radiator(canvas: Canvas, box: Box) -> None:
    canvas.shade(box.moved(0, -0.03), 0.35, 0.04)
    canvas.fill(box, (0.88 + 0.1 * np.sin(canvas.grid(box)[0] * 100)) * TRIM)


def front_door(canvas: Canvas, box: Box, color: Color) -> None:
    canvas.shade(box, 0.3, 0.02)
    canvas.fill(box, TRIM)
    leaf = replace(box.shrunk(0.08), y_min=0.0)
    canvas.fill(leaf, np.array(color) * 0.75)
    middle = leaf.centre[0]
    for x in (middle - 0.19, middle + 0.19):
        panel(canvas, Box.around(x, 0.52, 0.14, 0.32))
        canvas.fill(Box.around(x, 1.5, 0.15, 0.34), TRIM)
        canvas.fill(Box.around(x, 1.5, 0.13, 0.32), (0.78, 0.89, 0.97))
    canvas.fill(Box.around(middle, 1.0, 0.14, 0.03), _BRASS)
    canvas.fill(Box.around(leaf.x_max - 0.07, 1.02, 0.02, 0.09), _BRASS)


def panel(canvas: Canvas, box: Box) -> None:
    """A moulding, in whatever colour is there."""
    canvas.part(box)[:] *= 0.85
    canvas.part(box.shrunk(0.018))[:] *= 0.98 / 0.85


def _curtains(canvas: Canvas, box: Box, color: Color) -> None:
    top = box.y_max + 0.1
    for edge, outward in ((box.x_min, -1), (box.x_max, 1)):
        left, right = sorted((edge - outward * 0.12, edge + outward * CURTAIN))
        cloth = Box(left, right, box.y_min - 0.22, top)
        canvas.shade(cloth.moved(0, -0.02), 0.35, 0.035)
        x, y = canvas.grid(cloth)
        folds = np.sin(70 * x + 0.8 * np.sin(2.5 * y + 20 * x))
        canvas.fill(cloth, (0.98 + 0.17 * folds) * color)
    rod = Box(box.x_min - CURTAIN - 0.04, box.x_max + CURTAIN + 0.04, top - 0.01, top + 0.02)
    canvas.fill(rod, _FRAMES[0])


def _landscape(
    canvas: Canvas, box: Box, sky: Color, hills: tuple[Color, ...], rng: np.random.Generator
) -> None:
    pixels = canvas.part(box)
    rows, columns, _ = pixels.shape
    height = np.linspace(0, 1, rows)[:, None]
    haze = (1.2 - height + 0.3 * noise((rows, columns), (9, 26), rng)).clip(0, 1)[..., None]
    pixels[:] = haze + (1 - haze) * sky
    for level, size, color in zip((0.5, 0.34, 0.14), (35, 11, 45), hills, strict=True):
        is_land = height < level + 0.1 * noise((1, columns), (1, size), rng)
        pixels[is_land] = ((1 + 0.07 * noise((rows, columns), (3, 3), rng))[..., None] * color)[
            is_land
        ]
