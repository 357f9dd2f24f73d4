"""What a room's pose in a scene shows, judged from the plan. The validator checks it by pixels."""

import math
from collections.abc import Iterator

from sbench_ros.world.layout import Layout, Receptacle, Room

_HALF_FIELD = math.radians(50)
_WELL_INSIDE = math.radians(42)
_NEAREST = 1.0
_RAYS, _STRIDE = 40, 0.04
_AROUND_FURNITURE = 0.1


def shows(layout: Layout, piece: Receptacle) -> bool:
    """Whether the pose of its room faces it."""
    pose = layout.room_named[piece.room].pose
    x, y = piece.position[0] - pose.x, piece.position[1] - pose.y
    aside = math.remainder(math.atan2(y, x) - pose.yaw, math.tau)
    return not layout.scene or (abs(aside) < _WELL_INSIDE and math.hypot(x, y) > _NEAREST)


def overlooks_another(layout: Layout, room: Room) -> bool:
    """Whether its pose looks through a door, beyond which twins may differ."""
    angles = (room.pose.yaw + _HALF_FIELD * (2 * ray / _RAYS - 1) for ray in range(_RAYS + 1))
    reached = (other for angle in angles for other in _rooms_along(layout, room, angle))
    return bool(layout.scene) and any(other is not room for other in reached)


def _rooms_along(layout: Layout, room: Room, angle: float) -> Iterator[Room]:
    """As far as the first wall. The camera sees over furniture."""
    x, y = room.pose.x, room.pose.y
    while here := layout.room_at(x, y):
        is_blocked = any(box.distance(x, y) == 0 for box in layout.obstacles)
        gaps = (piece.footprint.distance(x, y) for piece in layout.receptacles)
        if is_blocked and (here is not room or min(gaps) > _AROUND_FURNITURE):
            return
        yield here
        x, y = x + _STRIDE * math.cos(angle), y + _STRIDE * math.sin(angle)
