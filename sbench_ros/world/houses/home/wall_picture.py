"""Paints one wall of a room, and chooses what hangs where the furniture leaves it free."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sbench_ros.world.box import Box
from sbench_ros.world.houses.home import hangings
from sbench_ros.world.houses.home.arrangement import FRONT_DOOR
from sbench_ros.world.houses.home.canvas import Canvas
from sbench_ros.world.houses.home.patterns import material
from sbench_ros.world.houses.home.styles import TRIM, RoomStyle
from sbench_ros.world.houses.home.walls import DOOR_HEIGHT, WALL_HEIGHT
from sbench_ros.world.layout import Layout, Room

_AGAINST = 0.2  # m from a wall, within which furniture stands against it.
_TALL = 1.2  # Nothing hangs above what is taller.
_ORNAMENT_HEIGHT = 1.5
_SKIRTING = 0.11
_SILL, _LINTEL = 1.12, 2.1
_NARROWEST_WINDOW, _WIDEST_WINDOW = 0.7, 1.6

Span = tuple[float, float]


@dataclass(frozen=True)
class WallSide:
    """A wall as seen from its room. It is the wall at +y, turned by `quarters`."""

    layout: Layout
    room: Room
    quarters: int

    def facing(self, box: Box) -> Box:
        """A box of the plan, turned so that this wall is at +y."""
        return box.turned(-self.quarters)

    @cached_property
    def bounds(self) -> Box:
        return self.facing(self.room.bounds)

    def outline(self, box: Box, height: float) -> Box | None:
        """What a thing covers of the wall, if it is against it."""
        box, wall = self.facing(box), self.bounds.y_max
        strip = replace(self.bounds.shrunk(0.06), y_min=wall - _AGAINST, y_max=wall + 0.01)
        return Box(box.x_min, box.x_max, 0.0, height) if box.overlaps(strip) else None

    def outlines(self, things: Iterable[tuple[Box, float]]) -> list[Box]:
        return [found for box, height in things if (found := self.outline(box, height))]

    @cached_property
    def doorways(self) -> list[Box]:
        gaps = (gap for gap in self.layout.doorways if gap.overlaps(self.room.bounds))
        along = (gap for gap in gaps if self.facing(gap).half_size[0] > 0.1)
        return self.outlines((gap, DOOR_HEIGHT) for gap in along)

    @cached_property
    def neighbours(self) -> list[Box]:
        """The stretches that have another room behind them."""
        beyond = (room for room in self.layout.rooms if room is not self.room)
        return self.outlines((room.bounds, WALL_HEIGHT) for room in beyond)


def paint_wall(side: WallSide, style: RoomStyle, rng: np.random.Generator) -> Canvas:
    area = Box(side.bounds.x_min, side.bounds.x_max, 0.0, WALL_HEIGHT)
    canvas = Canvas(area)
    _cover(canvas, style, rng)
    pieces = [piece for piece in side.layout.receptacles if piece.room == side.room.name]
    ornaments = [each for each in side.layout.ornaments if each.room == side.room.name]
    furniture = side.outlines((piece.footprint, piece.top) for piece in pieces)
    taken = [box for box in furniture if box.y_max > _TALL] + side.doorways
    taken += side.outlines((each.footprint, _ORNAMENT_HEIGHT) for each in ornaments)
    for door in side.outlines(
        (o.footprint, DOOR_HEIGHT) for o in ornaments if o.kind == FRONT_DOOR.name
    ):
        hangings.front_door(canvas, door, style.accent)
    if "bath" in side.room.name:
        for sink in side.outlines((p.footprint, p.top) for p in pieces if p.kind == "sink"):
            hangings.mirror(canvas, Box.around(sink.centre[0], 1.66, 0.36, 0.3))
    for window in _windows(area, [*taken, *side.neighbours], side):
        hangings.window(canvas, window, style, rng)
        below = replace(window.shrunk(0.1), y_min=0.2, y_max=0.75)
        if not any(map(below.overlaps, furniture)):
            hangings.radiator(canvas, below)
        taken.append(window.shrunk(-hangings.CURTAIN))
    for left, right in _free_spans(area, taken):
        _hang_pictures(canvas, left, right, 1.62 if style.is_wet else 1.52, rng)
    for box in side.outlines(
        (piece.footprint, _shadow_height(piece.top, piece.position[2])) for piece in pieces
    ):
        canvas.shade(replace(box, y_min=-1.0), 0.26, 0.12)
    canvas.shade_edges(0.16, 0.22)
    return canvas


def _shadow_height(top: float, surface: float) -> float:
    """A lamp or a tap on a piece casts no shadow worth drawing."""
    return top if top > 1.3 else surface


def _cover(canvas: Canvas, style: RoomStyle, rng: np.random.Generator) -> None:
    area = canvas.area
    pixels = canvas.part(area)
    pixels[:] = material(style.paper, pixels.shape[:2], rng)[..., None] * style.wall_color
    if style.dado == "tiles":
        tiles = canvas.part(replace(area, y_max=1.3))
        glaze = 0.8 * np.array(TRIM) + 0.2 * np.array(style.accent)
        tiles[:] = material("wall tiles", tiles.shape[:2], rng)[..., None] * glaze
        canvas.fill(replace(area, y_min=1.3, y_max=1.33), style.accent)
    elif style.dado == "panels":
        canvas.shade(replace(area, y_max=0.9), 0.2, 0.015)
        canvas.fill(replace(area, y_max=0.9), TRIM)
        canvas.part(replace(area, y_min=0.84, y_max=0.855))[:] *= 0.85
        edges, width = np.linspace(
            area.x_min, area.x_max, round(area.half_size[0] / 0.3), retstep=True
        )
        for left in edges[:-1]:
            hangings.panel(canvas, Box(left + 0.07, left + width - 0.07, 0.22, 0.74))
    canvas.shade(replace(area, y_max=_SKIRTING), 0.3, 0.012)
    canvas.fill(replace(area, y_max=_SKIRTING), TRIM)


def _free_spans(area: Box, taken: Iterable[Box]) -> Iterator[Span]:
    start = area.x_min + 0.12
    for box in sorted(taken, key=lambda box: box.x_min):
        if box.x_min > start:
            yield start, box.x_min
        start = max(start, box.x_max)
    if start < area.x_max - 0.12:
        yield start, area.x_max - 0.12


def _windows(area: Box, taken: Iterable[Box], side: WallSide) -> Iterator[Box]:
    """One in the widest free stretch. A side wall needs more space to get one."""
    left, right = max(_free_spans(area, taken), key=lambda span: span[1] - span[0], default=(0, 0))
    is_far = round(side.room.pose.yaw / (np.pi / 2) - 1 - side.quarters) % 4 == 0
    width = min(right - left - 2 * hangings.CURTAIN - 0.1, _WIDEST_WINDOW)
    if width >= (_NARROWEST_WINDOW if is_far else _WIDEST_WINDOW):
        middle = (left + right) / 2
        yield Box(middle - width / 2, middle + width / 2, _SILL, _LINTEL)


def _hang_pictures(
    canvas: Canvas, left: float, right: float, height: float, rng: np.random.Generator
) -> None:
    count = min(int((right - left + 0.25) / 0.95), int(rng.integers(1, 4)))
    for index in range(count):
        middle = left + (right - left) * (index + 1) / (count + 1)
        half_width = min(
            rng.uniform(0.22, 0.42), (right - left) / (count + 1) / 2 + 0.08 * (count == 1) - 0.03
        )
        hangings.picture(
            canvas, Box.around(middle, height, half_width, rng.uniform(0.19, 0.27)), rng
        )
