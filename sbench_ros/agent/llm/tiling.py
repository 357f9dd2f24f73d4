"""Fit a prompt's pictures to a server that takes only a few, by tiling them into sheets."""

import io
import math
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from sbench_ros.core.model import Part, Picture

SHEET_SIDE = 1280
"""No side of a sheet is longer than this, in pixels: two camera frames abreast."""

_Size = tuple[int, int]
_Box = tuple[int, int, int, int]  # Left, top, width, height.


def fit_pictures(parts: Sequence[Part], max_images: int) -> tuple[Part, ...]:
    """Return the parts with at most `max_images` pictures, dropping none.

    A tiled picture leaves its numbered caption where it stood. The last picture is usually the
    present view, so it is tiled only if the server takes one image, and is the last to shrink.
    """
    if max_images < 1:
        raise ValueError(f"max_images must be at least 1, not {max_images}")
    pictures = {place: part for place, part in enumerate(parts) if isinstance(part, Picture)}
    if len(pictures) <= max_images:
        return tuple(parts)

    places = list(pictures)
    groups = [places] if max_images == 1 else _split(places[:-1], max_images - 1)
    replaced: dict[int, list[Part]] = {}
    for group in groups:
        if len(group) == 1:
            continue
        first, last = len(replaced) + 1, len(replaced) + len(group)
        for number, place in enumerate(group, first):
            replaced[place] = [f"Tile {number}: {pictures[place].caption}"]
        sheet = _sheet([pictures[place] for place in group], first, keep_last=max_images == 1)
        caption = f"A sheet of tiles {first} to {last}, each numbered at its top left:"
        replaced[group[0]].insert(0, Picture(caption, sheet))
    return tuple(new for place, part in enumerate(parts) for new in replaced.get(place, [part]))


def _split(places: list[int], count: int) -> list[list[int]]:
    """Cut into `count` runs of nearly equal length, the longer ones first."""
    edges = [math.ceil(len(places) * index / count) for index in range(count + 1)]
    return [places[edges[index] : edges[index + 1]] for index in range(count)]


def _sheet(pictures: Sequence[Picture], first_number: int, *, keep_last: bool) -> bytes:
    images = [Image.open(io.BytesIO(picture.jpeg)) for picture in pictures]
    boxes = _layout([image.size for image in images], keep_last=keep_last)
    size = max(x + width for x, _, width, _ in boxes), max(y + height for _, y, _, height in boxes)
    sheet = Image.new("RGB", size)
    for number, (image, (x, y, w, h)) in enumerate(zip(images, boxes, strict=True), first_number):
        sheet.paste(_tile(image, (w, h), number), (x, y))
    jpeg = io.BytesIO()
    sheet.save(jpeg, "JPEG", quality=90)
    return jpeg.getvalue()


def _layout(sizes: Sequence[_Size], *, keep_last: bool) -> list[_Box]:
    boxes = _grid(sizes, SHEET_SIDE)
    (width, height), (_, _, cell_width, cell_height) = sizes[-1], boxes[-1]
    if not keep_last or (width <= cell_width and height <= cell_height):
        return boxes
    _, _, width, height = _grid(sizes[-1:], SHEET_SIDE // 2)[0]
    boxes = _grid(sizes[:-1], SHEET_SIDE - height)
    _, top, _, cell_height = boxes[-1]
    return [*boxes, (0, top + cell_height, width, height)]


def _grid(sizes: Sequence[_Size], max_height: int) -> list[_Box]:
    """Equal cells in reading order, as large as fit; of equally good grids, the squarest."""
    width, height = max(w for w, _ in sizes), max(h for _, h in sizes)

    def merit(columns: int) -> tuple[float, int]:
        across, down = columns * width, math.ceil(len(sizes) / columns) * height
        return min(1.0, SHEET_SIDE / across, max_height / down), -max(across, down)

    columns = max(range(1, len(sizes) + 1), key=merit)
    scale = merit(columns)[0]
    x, y = max(1, int(width * scale)), max(1, int(height * scale))
    return [(index % columns * x, index // columns * y, x, y) for index in range(len(sizes))]


def _tile(image: Image.Image, cell: _Size, number: int) -> Image.Image:
    tile = image.convert("RGB")
    tile.thumbnail(cell, Image.Resampling.LANCZOS)
    draw = ImageDraw.Draw(tile)
    draw.rectangle((0, 0, tile.width - 1, tile.height - 1), outline="black", width=2)
    font = ImageFont.load_default(max(14, tile.height // 9))
    _, _, right, bottom = draw.textbbox((6, 0), str(number), font)
    draw.rectangle((0, 0, right + 6, bottom + 6), fill="black")
    draw.text((6, 0), str(number), fill="white", font=font)
    return tile
