"""A house from above with the robot's path in a query, for templates/route.html.j2 to draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from sbench_ros.core import topics
from sbench_ros.episodes.resolved import Expectation
from sbench_ros.storage.recording import Recording
from sbench_ros.world.layout import Box, Layout

TOPICS = (topics.ODOM, topics.STATE)
_WIDTH, _TALLEST, _MARGIN = 1100, 520, 22

Spot = tuple[float, float]
Rect = tuple[float, float, float, float]  # x, y, width, height


@dataclass(frozen=True)
class DrawnReceptacle:
    """A receptacle on the map. `role` is right, forbidden or empty."""

    rect: Rect
    kind: str
    name: str
    role: str

    @property
    def label(self) -> Spot:
        x, y, width, height = self.rect
        return round(x + width / 2, 1), round(y + height + 10, 1)


@dataclass(frozen=True)
class Route:
    """The map of a query, in pixels. An item is an object's name, its start and its end."""

    size: Spot
    floors: Sequence[Rect]
    rooms: Sequence[tuple[str, Spot]]
    walls: Sequence[Rect]
    pieces: Sequence[DrawnReceptacle]
    path: Sequence[Spot]
    is_driven: bool
    items: Sequence[tuple[str, Spot, Spot]]

    @property
    def labels(self) -> list[tuple[str, Spot, Spot]]:
        """Each item's name, the item, and the nearest free spot towards the middle."""
        taken = [(piece.kind, piece.label) for piece in self.pieces]
        placed = []
        for name, _, (x, at) in self.items:
            step = 7 if at < self.size[1] / 2 else -7
            y = at + 3 * step
            while any(abs(x - a) < 4 * len(name + n) and abs(y - b) < 13 for n, (a, b) in taken):
                y += step
            taken.append((name, (x, y)))
            placed.append((name, (x, at), (x, round(y, 1))))
        return placed


def route(layout: Layout, expect: Expectation, recording: Recording) -> Route:
    house = Box.spanning([room.bounds for room in layout.rooms])
    width, depth = house.x_max - house.x_min, house.y_max - house.y_min
    scale = min(_WIDTH / width, _TALLEST / depth, 80)

    def at(x: float, y: float) -> Spot:
        across, down = (x - house.x_min) * scale, (house.y_max - y) * scale
        return round(_MARGIN + across, 1), round(_MARGIN + down, 1)

    def rect(box: Box) -> Rect:
        size = (box.x_max - box.x_min) * scale, (box.y_max - box.y_min) * scale
        return (*at(box.x_min, box.y_max), round(size[0], 1), round(size[1], 1))

    roles = {name: "forbidden" for names in expect.avoid.values() for name in names}
    roles |= {name: "right" for names in expect.placed.values() for name in names}
    roles |= dict.fromkeys((*expect.open, *expect.closed), "right")
    pieces = []
    for _, parts in groupby(layout.receptacles, lambda piece: piece.body):
        piece = max(parts, key=lambda part: part.name in roles)
        role = roles.get(piece.name, "")
        pieces.append(DrawnReceptacle(rect(piece.footprint), piece.kind, piece.name, role))

    states = recording.of(topics.STATE)
    driven = [odometry.pose.pose.position for odometry in recording.of(topics.ODOM)]
    poses = driven or [state.pose for state in states]
    asked = {*expect.placed, *expect.untouched, *expect.avoid, expect.held}
    items = []
    for end in states[-1].objects if states else ():
        start = next(s.object_named[end.name] for s in states if end.name in s.object_named)
        if end.name in asked or start.support != end.support:
            items.append((end.name, at(*start.position[:2]), at(*end.position[:2])))
    largest = {
        room.name: max(room.floor, key=lambda b: (b.x_max - b.x_min) * (b.y_max - b.y_min))
        for room in layout.rooms
    }
    return Route(
        size=(round(width * scale) + 2 * _MARGIN, round(depth * scale) + 2 * _MARGIN),
        floors=[rect(box) for room in layout.rooms for box in room.floor],
        rooms=[(name, at(box.centre[0], box.y_min)) for name, box in largest.items()],
        walls=[rect(box) for box in layout.obstacles],
        pieces=pieces,
        path=[spot for spot, _ in groupby(at(pose.x, pose.y) for pose in poses)],
        is_driven=bool(driven),
        items=items,
    )
