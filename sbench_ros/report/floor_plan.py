"""Draws a house from above."""

import math
from itertools import cycle, groupby

from PIL import Image, ImageDraw, ImageFont

from sbench_ros.core.catalogue import COLORS
from sbench_ros.world.box import Box
from sbench_ros.world.layout import Layout, Receptacle
from sbench_ros.world.state import WorldState

_LONGEST_SIDE, _MARGIN = 1400, 30
_FLOORS = ("#f3ead7", "#dfeaf3", "#e2f0df", "#f5e1de", "#e9e2f3", "#f3f3d5", "#dcf0ee")
_INK, _OBSTACLE, _ROBOT = "#222222", "#b9b9b9", "#1565c0"


def draw_floor_plan(layout: Layout, state: WorldState) -> Image.Image:
    """Draw receptacles numbered in the layout's order, objects as dots and poses as arrows."""
    house = Box.spanning([room.bounds for room in layout.rooms])
    width, depth = house.x_max - house.x_min, house.y_max - house.y_min
    scale = min(_LONGEST_SIDE / max(width, depth), 200)
    size = round(width * scale) + 2 * _MARGIN, round(depth * scale) + 2 * _MARGIN
    image = Image.new("RGB", size, "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(14)

    def at(x: float, y: float) -> tuple[float, float]:
        return _MARGIN + (x - house.x_min) * scale, _MARGIN + (house.y_max - y) * scale

    def corners(box: Box) -> tuple[float, float, float, float]:
        return (*at(box.x_min, box.y_max), *at(box.x_max, box.y_min))

    def write(x: float, y: float, text: str, anchor: str = "mm") -> None:
        pen.text(
            at(x, y), text, _INK, font, anchor, align="center", stroke_width=2, stroke_fill="white"
        )

    areas = [(box, color) for r, color in zip(layout.rooms, cycle(_FLOORS)) for box in r.floor]
    areas += [(box, _OBSTACLE) for box in layout.obstacles]
    areas += [(box, "white") for piece in layout.receptacles for box in piece.sections]
    for box, color in areas:
        pen.rectangle(corners(box), color)
    numbered = enumerate(layout.receptacles, 1)
    furniture = [list(parts) for _, parts in groupby(numbered, lambda entry: entry[1].body)]
    for piece in (piece for (_, piece), *_ in furniture if not piece.sections):
        pen.rectangle(corners(piece.footprint), "white", _INK, 2)
    for item in state.objects:
        x, y = at(*item.position[:2])
        red, green, blue = (round(255 * share) for share in COLORS[item.color])
        pen.ellipse((x - 4, y - 4, x + 4, y + 4), (red, green, blue), _INK)
    for (x, y), text in _labels(furniture, scale).items():
        write(x, y, text, "md")
    for stand in (stand for piece in layout.receptacles for stand in piece.stands):
        x, y = at(stand.pose.x, stand.pose.y)
        pen.ellipse((x - 5, y - 5, x + 5, y + 5), None, _ROBOT, 2)
    for room in layout.rooms:
        pose = room.pose
        x, y = at(pose.x, pose.y)
        tip = at(pose.x + 0.5 * math.cos(pose.yaw), pose.y + 0.5 * math.sin(pose.yaw))
        pen.line(((x, y), tip), _ROBOT, 3)
        pen.ellipse((x - 7, y - 7, x + 7, y + 7), _ROBOT)
        # The font has only Latin letters, so the body's name is given too.
        write(pose.x, pose.y - 14 / scale, f"{room.name} ({room.body})", "ma")
    return image


def _labels(
    furniture: list[list[tuple[int, Receptacle]]], scale: float
) -> dict[tuple[float, float], str]:
    """Each piece's numbers and kind, by where they are written."""
    labels: dict[tuple[float, float], str] = {}
    for parts in furniture:
        (first, piece), last = parts[0], parts[-1][0]
        numbers, box = f"{first}-{last}" if last > first else str(first), piece.footprint
        x, y = piece.position[:2] if piece.sections else (box.centre[0], box.y_min + 4 / scale)
        # Built-in drawers and cabinets lie above each other.
        while any(abs(x - a) < 60 / scale and abs(y - b) < 15 / scale for a, b in labels):
            y += 16 / scale
        labels[x, y] = f"{numbers}. {piece.kind}"
    return labels
