"""Draws one frame of a video: the camera, the house from above, and captions."""

import io
import math
from contextlib import suppress
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont, ImageOps

from sbench_ros.core.catalogue import COLORS
from sbench_ros.core.clock import STEP_NS
from sbench_ros.episodes.unit import Unit
from sbench_ros.replay.video_shots import Shot
from sbench_ros.world.box import Box

SIZE = (1120, 560)

_VIEW = (640, 368)
_MARGIN, _LINE = 12, 23
_INK, _PAPER, _DIM, _ROBOT = "#f2f2f2", "#16181d", "#9aa3b0", "#1565c0"
_SUCCESS, _FAILURE, _WORDS = "#7bd88f", "#ff8a80", "#ffe082"


class FrameRenderer:
    def __init__(self, unit: Unit) -> None:
        layout = unit.scene_spec.layout
        part = unit.query.id if unit.query else "context"
        self._title = f"{unit.meta.episode}/{unit.arm}/{unit.repeat}/{part}"
        self._house = house = Box.spanning([room.bounds for room in layout.rooms])
        room = (SIZE[0] - _VIEW[0] - 2 * _MARGIN, _VIEW[1] - 2 * _MARGIN)
        spans = (house.x_max - house.x_min, house.y_max - house.y_min)
        self._scale = min(pixels / metres for pixels, metres in zip(room, spans, strict=True))
        self._background = Image.new("RGB", SIZE, _PAPER)
        pen = ImageDraw.Draw(self._background)
        for box in (box for each in layout.rooms for box in each.floor):
            pen.rectangle(self._corners(box), "#ece7dc")
        for box in layout.obstacles:
            pen.rectangle(self._corners(box), "#8d939c")
        for box in (box for piece in layout.receptacles for box in piece.outline):
            pen.rectangle(self._corners(box), "white", "#555555")
        for each in layout.rooms:
            text, font = _label(each.name, (each.bounds.x_max - each.bounds.x_min) * self._scale)
            pen.text(self._at(*each.bounds.centre), text, "#555555", font, "mm", 0, "center")

    def draw(self, shot: Shot) -> Image.Image:
        image = self._background.copy()
        with suppress(OSError):  # A damaged picture leaves a gap.
            image.paste(ImageOps.contain(Image.open(io.BytesIO(shot.jpeg)), _VIEW))
        pen = ImageDraw.Draw(image)
        self._draw_state(pen, shot)
        lines = [(f"{self._title}    {shot.step * STEP_NS / 1e9:.1f} s", _DIM)]
        lines += [(line, _WORDS) for line in _wrapped(shot.speech, 2)]
        for age, call in enumerate(shot.calls, 1 - len(shot.calls)):
            lines += [(line, _DIM if age else _INK) for line in _wrapped(call, 1)]
        color = _SUCCESS if shot.verdict == "Success" else _FAILURE
        lines += [(line, color) for line in _wrapped(shot.verdict, 2)]
        for number, (line, color) in enumerate(lines):
            pen.text((_MARGIN, _VIEW[1] + 4 + number * _LINE), line, color, _font(17))
        return image

    def _draw_state(self, pen: ImageDraw.ImageDraw, shot: Shot) -> None:
        points = [self._at(pose.x, pose.y) for pose in shot.path]
        if len(points) > 1:
            pen.line(points, "#64a0e8", 2)
        for item in shot.state.objects if shot.state else ():
            is_carried = shot.state and item is shot.state.held and points
            centre = points[-1] if is_carried else self._at(*item.position[:2])
            color = tuple(round(255 * share) for share in COLORS[item.color])
            pen.ellipse(_around(centre, 11 if is_carried else 4), color, "#222222")
        if points:
            now = shot.path[-1]
            tip = self._at(now.x + 0.5 * math.cos(now.yaw), now.y + 0.5 * math.sin(now.yaw))
            pen.line((points[-1], tip), _ROBOT, 3)
            pen.ellipse(_around(points[-1], 7), _ROBOT)

    def _at(self, x: float, y: float) -> tuple[float, float]:
        middle_x, middle_y = self._house.centre
        left = (SIZE[0] + _VIEW[0]) / 2 + (x - middle_x) * self._scale
        return left, _VIEW[1] / 2 - (y - middle_y) * self._scale

    def _corners(self, box: Box) -> tuple[float, float, float, float]:
        return (*self._at(box.x_min, box.y_max), *self._at(box.x_max, box.y_min))


def _around(centre: tuple[float, float], radius: float) -> tuple[float, float, float, float]:
    return centre[0] - radius, centre[1] - radius, centre[0] + radius, centre[1] + radius


def _label(name: str, width: float) -> tuple[str, ImageFont.FreeTypeFont | ImageFont.ImageFont]:
    """Fit a room's name to its width: with one word a line, and then in a smaller font."""
    lines = [name] if _font(13).getlength(name) <= width else name.split()
    fitting = (n for n in range(13, 8, -1) if all(_font(n).getlength(x) <= width for x in lines))
    return "\n".join(lines), _font(next(fitting, 8))


@lru_cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Load DejaVu Sans if it is there, since Pillow's own font has only Latin letters."""
    try:
        return ImageFont.truetype("DejaVuSans.ttf", size - 1)
    except OSError:
        return ImageFont.load_default(size)


@lru_cache
def _wrapped(text: str, most: int) -> list[str]:
    lines: list[str] = []
    rest = " ".join(text[:2000].split())
    while rest and len(lines) < most:
        end = min(len(rest), 200)
        while _font(17).getlength(f"{rest[:end]}...") > SIZE[0] - 2 * _MARGIN:
            end = space if (space := rest.rfind(" ", 0, end)) > end // 2 else end - 1
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return [*lines[:-1], f"{lines[-1]}..."] if rest else lines
