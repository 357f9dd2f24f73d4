import io

import numpy as np
import pytest
from PIL import Image

from sbench_ros.agent.llm.tiling import SHEET_SIDE, fit_pictures
from sbench_ros.core.model import Picture

FRAME = (640, 368)


def colour(index):
    return (60 + 60 * (index % 4), 60 + 60 * (index // 4 % 4), 60 + 60 * (index // 16))


def picture(index, size=FRAME):
    jpeg = io.BytesIO()
    Image.new("RGB", size, colour(index)).save(jpeg, "JPEG")
    return Picture(f"View {index}", jpeg.getvalue())


def images(parts):
    return [Image.open(io.BytesIO(part.jpeg)) for part in parts if isinstance(part, Picture)]


def area(image, index):
    """How many pixels have the colour of picture `index`, from a sample of them."""
    sample = np.asarray(image, dtype=int)[::4, ::4]
    return 16 * int((np.abs(sample - colour(index)).max(axis=2) < 10).sum())


def test_pictures_within_the_limit_are_untouched():
    parts = ("Look.", picture(0), picture(1))
    assert fit_pictures(parts, 2) == parts


@pytest.mark.parametrize(("count", "limit"), [(2, 1), (6, 1), (30, 1), (3, 2), (5, 4), (30, 4)])
def test_every_picture_is_on_a_sheet_of_bounded_size(count, limit):
    sheets = images(fit_pictures([picture(index) for index in range(count)], limit))
    assert len(sheets) == limit
    assert all(max(sheet.size) <= SHEET_SIDE for sheet in sheets)
    assert all(max(area(sheet, index) for sheet in sheets) > 10_000 for index in range(count))


def test_captions_are_numbered_across_sheets_and_stay_where_they_stood():
    parts = ["Before:", picture(0), picture(1), picture(2), "Then:", picture(3), picture(4), "Act."]
    assert [getattr(part, "caption", part) for part in fit_pictures(parts, 3)] == [
        "Before:",
        "A sheet of tiles 1 to 2, each numbered at its top left:",
        "Tile 1: View 0",
        "Tile 2: View 1",
        "A sheet of tiles 3 to 4, each numbered at its top left:",
        "Tile 3: View 2",
        "Then:",
        "Tile 4: View 3",
        "View 4",
        "Act.",
    ]


def test_like_pictures_get_different_numbers_drawn_on_them():
    first, second, _ = images(fit_pictures([picture(0)] * 5, 3))
    assert first.tobytes() != second.tobytes()


def test_the_last_picture_is_sent_whole_if_there_is_room():
    parts = [picture(index) for index in range(9)]
    assert fit_pictures(parts, 2)[-1] is parts[-1]


def test_on_a_single_sheet_the_last_picture_keeps_its_size():
    (sheet,) = images(fit_pictures([picture(index) for index in range(20)], 1))
    assert area(sheet, 19) > 0.95 * FRAME[0] * FRAME[1] > 4 * area(sheet, 0)


def test_pictures_of_any_size_share_a_sheet():
    sizes = [(1, 1), (3000, 200), (200, 3000), (2000, 2000)]
    (sheet,) = images(fit_pictures([picture(*entry) for entry in enumerate(sizes)], 1))
    assert max(sheet.size) <= SHEET_SIDE


def test_the_same_pictures_give_the_same_bytes():
    parts = [picture(index) for index in range(7)]
    assert fit_pictures(parts, 1) == fit_pictures(parts, 1)
