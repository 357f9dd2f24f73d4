"""The walls of a home. Each room has its own, just inside its bounds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sbench_ros.world.box import Box
from sbench_ros.world.houses.floor_plan import WALL

WALL_HEIGHT = 2.6
DOOR_HEIGHT = 2.1


def walls_of(bounds: Box, doorways: Sequence[Box]) -> Iterator[Box]:
    """The stretches of a room's four walls between its doorways."""
    inner = bounds.shrunk(WALL).rounded()
    for wall in (replace(bounds, y_max=inner.y_min), replace(bounds, y_min=inner.y_max)):
        start = wall.x_min
        for gap in sorted(filter(wall.overlaps, doorways), key=lambda gap: gap.x_min):
            yield replace(wall, x_min=start, x_max=gap.x_min)
            start = gap.x_max
        yield replace(wall, x_min=start)
    for wall in (replace(bounds, x_max=inner.x_min), replace(bounds, x_min=inner.x_max)):
        start = wall.y_min
        for gap in sorted(filter(wall.overlaps, doorways), key=lambda gap: gap.y_min):
            yield replace(wall, y_min=start, y_max=gap.y_min)
            start = gap.y_max
        yield replace(wall, y_min=start)
