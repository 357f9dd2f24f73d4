"""The floor plan of a video."""

import pytest

from sbench_ros.replay.video_frame import _label


@pytest.mark.parametrize(
    ("name", "width", "expected"),
    [
        ("dining room", 200, "dining room"),
        ("dining room", 50, "dining\nroom"),
        ("bathroom", 48, "bathroom"),
    ],
)
def test_a_rooms_label_stays_within_the_room(name, width, expected):
    text, font = _label(name, width)
    assert text == expected
    assert max(map(font.getlength, text.split("\n"))) <= width
