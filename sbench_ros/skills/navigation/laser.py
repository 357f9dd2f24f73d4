"""A planar laser scanner at the base's centre, which sees what stops the base.

That is the map and the open doors, whatever their height. It never sees the robot or an object, so
it cannot tell where anything lies.
"""

import math
from collections.abc import Mapping

import numpy as np

from sbench_ros.core.perception import Pose
from sbench_ros.skills.navigation.driving import point_at
from sbench_ros.skills.navigation.path_planner import door_outline, open_doors
from sbench_ros.world.arrays import Vector
from sbench_ros.world.houses.occupancy import CELL, FREE, Occupancy, occupancy_of
from sbench_ros.world.layout import Layout

BEAMS = 360
ANGLES = np.linspace(-math.pi, math.pi, BEAMS, endpoint=False)  # From the base's +x.
MAX_RANGE = 8.0  # m

# Another room's doors are hidden from the agent, so they show only where they could stop the base.
_OTHER_ROOM_RANGE = 1.0  # m
_INTO_CELL = 0.001  # m, so that a costmap marks the cell that was hit, and not the one before it.


def scan(
    layout: Layout, pose: Pose, shares: Mapping[str, float], joints: Mapping[str, float]
) -> Vector:
    """The range along each of `ANGLES`, or infinity. The doors are as for `path_planner_for`."""
    origin, room = point_at(pose), layout.room_at(pose.x, pose.y)
    beams = np.column_stack([np.cos(ANGLES + pose.yaw), np.sin(ANGLES + pose.yaw)])
    ranges = _ranges_on_map(occupancy_of(layout), origin, beams)
    for door in open_doors(layout, shares, joints):
        is_here = room is not None and layout.receptacle_named[door.receptacle].room == room.name
        hits = _ranges_to_outline(door_outline(layout, door) - origin, beams)
        hits[hits > (MAX_RANGE if is_here else _OTHER_ROOM_RANGE)] = np.inf
        ranges = np.minimum(ranges, hits)
    return np.where(ranges <= MAX_RANGE, ranges, np.inf)


def _ranges_on_map(house: Occupancy, origin: Vector, beams: Vector) -> Vector:
    """The distance to the first cell that is not floor, found where beams cross grid lines."""
    start, lines = (origin - house.corner) / CELL, np.arange(round(MAX_RANGE / CELL))
    ranges = np.full(len(beams), np.inf)
    for axis in (0, 1):
        first = np.where(beams[:, axis] > 0, 1 - start[axis] % 1, start[axis] % 1)
        slopes = np.abs(beams[:, axis, None]).clip(min=1e-6)
        crossings = (first[:, None] + lines) / slopes + _INTO_CELL / CELL
        x, y = (
            (start[i] + crossings * beams[:, i, None]).clip(0, size - 1).astype(np.intp)
            for i, size in enumerate(house.cells.shape)
        )
        hits = crossings.min(axis=1, where=house.cells[x, y] != FREE, initial=np.inf)
        ranges = np.minimum(ranges, hits * CELL)
    return ranges


def _ranges_to_outline(corners: Vector, beams: Vector) -> Vector:
    """The distance from the origin to a polygon's nearest edge, along each beam."""
    edges = np.roll(corners, -1, axis=0) - corners
    with np.errstate(divide="ignore", invalid="ignore"):
        turns = _cross(beams[:, None], edges)
        ranges, along = _cross(corners, edges) / turns, _cross(corners, beams[:, None]) / turns
    is_hit = (ranges >= 0) & (along >= 0) & (along <= 1)
    return np.asarray(ranges.min(axis=1, where=is_hit, initial=np.inf))


def _cross(a: Vector, b: Vector) -> Vector:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
