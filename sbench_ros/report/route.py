"""A house from above with the robot's path in a query, for templates/route.html.j2 to draw."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from sbench_ros.core import topics
from sbench_ros.episodes.resolved import Expectation
from sbench_ros.report.account import where_found
from sbench_ros.report.map_labels import Label, LabelRequest, Rect, Spot, place_labels
from sbench_ros.storage.recording import Recording
from sbench_ros.world.box import Box
from sbench_ros.world.layout import Layout

TOPICS = (topics.ODOM, topics.STATE)
_WIDTH, _TALLEST, _MARGIN = 1100, 520, 22


@dataclass(frozen=True)
class DrawnReceptacle:
    """A receptacle on the map. `role` is right, forbidden or empty."""

    outline: Sequence[Rect]
    name: str
    role: str


@dataclass(frozen=True)
class Route:
    """The map of a query, in pixels. An item is an object's name, its start and its end.

    `sought` has the spots where the objects lay that had to be found.
    """

    size: Spot
    floors: Sequence[Rect]
    walls: Sequence[Rect]
    pieces: Sequence[DrawnReceptacle]
    path: Sequence[Spot]
    is_driven: bool
    items: Sequence[tuple[str, Spot, Spot]]
    sought: Sequence[Spot]
    labels: Sequence[Label]


def route(
    layout: Layout, expect: Expectation, sought: Sequence[str], recording: Recording
) -> Route:
    """Draw a query. `sought` names the objects whose place the robot had to know."""
    house = Box.spanning([room.bounds for room in layout.rooms])
    width, depth = house.x_max - house.x_min, house.y_max - house.y_min
    scale = min(_WIDTH / width, _TALLEST / depth, 80)

    def at(x: float, y: float) -> Spot:
        across, down = (x - house.x_min) * scale, (house.y_max - y) * scale
        return round(_MARGIN + across, 1), round(_MARGIN + down, 1)

    def rect(box: Box) -> Rect:
        size = (box.x_max - box.x_min) * scale, (box.y_max - box.y_min) * scale
        return (*at(box.x_min, box.y_max), round(size[0], 1), round(size[1], 1))

    states = recording.of(topics.STATE)
    found = list(filter(None, (where_found(name, states) for name in sought)))
    rooms = {room.name: rect(_largest(room.floor)) for room in layout.rooms}
    roles = {name: "forbidden" for names in expect.avoid.values() for name in names}
    roles |= {name: "right" for names in expect.placed.values() for name in names}
    roles |= dict.fromkeys(
        (*expect.open, *expect.closed, *(item.support for item in found)), "right"
    )
    pieces, requests = [], []
    by_body = groupby(layout.receptacles, lambda piece: piece.body)
    furniture = [max(parts, key=lambda part: part.name in roles) for _, parts in by_body]
    # Built-in cabinets and drawers lie within a worktop and above each other. The last shows.
    for piece in sorted(furniture, key=lambda each: (bool(each.doors), each.name in roles)):
        role = roles.get(piece.name, "")
        pieces.append(DrawnReceptacle([*map(rect, piece.outline)], piece.name, role))
        subject = rect(_largest(piece.outline))
        requests.append(LabelRequest(piece.kind, "piece", subject, rooms[piece.room]))
    for name, (x, y, across, down) in rooms.items():
        foot = x + across / 2, y + down - 14, 0, 0
        requests.append(LabelRequest(name, "room", foot, rooms[name]))

    driven = [odometry.pose.pose.position for odometry in recording.of(topics.ODOM)]
    poses = driven or [state.pose for state in states]
    asked = {*expect.placed, *expect.untouched, *expect.avoid, expect.held}
    items = []
    for end in states[-1].objects if states else ():
        start = next(s.object_named[end.name] for s in states if end.name in s.object_named)
        if end.name in asked or start.support != end.support:
            items.append((end.name, at(*start.position[:2]), at(*end.position[:2])))
    size = round(width * scale) + 2 * _MARGIN, round(depth * scale) + 2 * _MARGIN
    walls = [rect(box) for box in layout.obstacles]
    path = [spot for spot, _ in groupby(at(pose.x, pose.y) for pose in poses)]
    shapes = (*walls, *(part for piece in pieces for part in piece.outline))
    stands = tuple(_around(at(room.pose.x, room.pose.y), 9) for room in layout.rooms)
    fixed = place_labels(tuple(requests), shapes, stands, size)
    dots = [_around(spot, 8) for spot in (*path[:1], *path[-1:], *(end for *_, end in items))]
    names = tuple(
        LabelRequest(name, "name", _around(end, 3), (0, 0, *size)) for name, _, end in items
    )
    return Route(
        size=size,
        floors=[rect(box) for room in layout.rooms for box in room.floor],
        walls=walls,
        pieces=pieces,
        path=path,
        is_driven=bool(driven),
        items=items,
        sought=[at(*item.position[:2]) for item in found],
        labels=[*fixed, *place_labels(names, shapes, (*dots, *(x.rect for x in fixed)), size)],
    )


def _largest(boxes: Sequence[Box]) -> Box:
    return max(boxes, key=lambda box: math.prod(box.half_size))


def _around(spot: Spot, reach: float) -> Rect:
    return spot[0] - reach, spot[1] - reach, 2 * reach, 2 * reach
