"""Paints a room's floor, with its rug and the shadows of what stands on it."""

from dataclasses import replace

import numpy as np

from sbench_ros.world.box import Box
from sbench_ros.world.houses.home.canvas import Canvas
from sbench_ros.world.houses.home.patterns import material
from sbench_ros.world.houses.home.styles import CREAM, RoomStyle
from sbench_ros.world.layout import Layout, Room

_RUG_GAP = 0.18
_LARGEST_RUG = 2.6, 1.7
_SMALLEST_RUG = 0.7


def paint_floor(layout: Layout, room: Room, style: RoomStyle, rng: np.random.Generator) -> Canvas:
    canvas = Canvas(room.bounds)
    pixels = canvas.part(room.bounds)
    pixels[:] = material(style.floor, pixels.shape[:2], rng)[..., None] * style.floor_color
    furniture = [piece.footprint for piece in layout.receptacles if piece.room == room.name]
    if style.has_rug and (rug := _place_for_rug(room, furniture, 0.6 if style.is_wet else 1.0)):
        _paint_rug(canvas, rug, style, rng)
    for box in furniture:
        canvas.shade(box.shrunk(-0.02), 0.42, 0.13)
    for ornament in layout.ornaments:
        if ornament.room == room.name and min(ornament.footprint.half_size) > 0.1:
            canvas.shade(ornament.footprint.shrunk(0.06), 0.35, 0.1)
    canvas.shade_edges(0.22, 0.25)
    return canvas


def _place_for_rug(room: Room, furniture: list[Box], scale: float) -> Box | None:
    """The open floor ahead of the room's pose."""
    x, y, quarters = room.pose.x, room.pose.y, round(room.pose.yaw / (np.pi / 2)) - 1
    free, *taken = (box.moved(-x, -y).turned(-quarters) for box in (room.bounds, *furniture))
    far = free.y_max
    for box in taken:
        if box.y_max > far - 0.095:
            free = replace(free, y_max=min(free.y_max, box.y_min))
        elif box.centre[0] < 0:
            free = replace(free, x_min=box.x_max)
        else:
            free = replace(free, x_max=box.x_min)
    free = replace(free, y_min=0.0).shrunk(_RUG_GAP)
    half_x, half_y = (
        scale * min(half, most / 2) for half, most in zip(free.half_size, _LARGEST_RUG, strict=True)
    )
    if 2 * min(half_x, half_y) < _SMALLEST_RUG:
        return None
    middle = min(max(0.0, free.x_min + half_x), free.x_max - half_x)
    return Box.around(middle, free.y_max - half_y, half_x, half_y).turned(quarters).moved(x, y)


def _paint_rug(canvas: Canvas, rug: Box, style: RoomStyle, rng: np.random.Generator) -> None:
    """Its colours are faded, so that what is dropped on it stands out."""
    canvas.shade(rug, 0.3, 0.02)
    pixels, (x, y) = canvas.part(rug), canvas.grid(rug)
    x, y = abs(x - rug.centre[0]), abs(y - rug.centre[1])
    inside = np.minimum(rug.half_size[0] - x, rug.half_size[1] - y)
    fields = (
        abs(x % 0.3 - 0.15) + abs(y % 0.3 - 0.15) < 0.09,
        (x + y) % 0.26 < 0.07,
        (x + 0 * y) % 0.18 < 0.06,
        np.hypot(x, y) % 0.2 < 0.06,
    )
    border = (abs(inside - 0.07) < 0.015) | (abs(inside - 0.17) < 0.015)
    paleness = np.where(inside > 0.185, 0.42 + 0.2 * fields[rng.integers(len(fields))], 0.15)
    paleness = np.where(border, 0.8, paleness)
    wool = material("carpet", pixels.shape[:2], rng)[..., None]
    pixels[:] = ((1 - paleness) * style.accent + paleness * CREAM) * wool
