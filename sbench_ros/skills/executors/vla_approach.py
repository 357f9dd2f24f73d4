"""Where the base should stand for a policy to handle something."""

import math
from collections.abc import Iterator

import numpy as np

from sbench_ros.core.perception import Pose
from sbench_ros.core.skills import DOORS
from sbench_ros.skills.manipulation import DRIVING_RADIUS, Manipulation
from sbench_ros.skills.navigation.driving import point_at
from sbench_ros.skills.navigation.path_planner import SLACK, TIGHTEST, PathPlanner, path_planner_for
from sbench_ros.world.arrays import Vector
from sbench_ros.world.houses.furnishing import ReceptacleGeometry, furnishing_of
from sbench_ros.world.layout import Layout
from sbench_ros.world.state import OPEN, WorldState

_FACING = math.radians(15)
_AHEAD = math.radians(60)
_IN_FRONT = math.radians(50)
_FACE = 0.05  # m deep
_UNLIKE = 0.2  # m between poses that are both worth trying
_CRAMPED = 20.0  # The cost of each metre of room that the robot lacks.


def approach_poses(
    layout: Layout,
    part: Manipulation,
    state: WorldState,
    start: Pose,
    stand_off: tuple[float, float],
) -> Iterator[Pose]:
    """Free poses in the room that face the target from within the range, best first."""
    shares = {piece.name: float(piece.door == OPEN) for piece in state.receptacles}
    planner, room = path_planner_for(layout, shares, {}), layout.room_at(start.x, start.y)
    item = state.object_named[part.item] if part.verb == "pick" else None
    name = item.support if item else part.receptacle
    piece = furnishing_of(layout).get(name, ReceptacleGeometry((), ()))
    if item:
        targets = np.array([item.position[:2]])
    else:
        targets = _handles(piece, shares[name]) if part.verb in DOORS else piece.spots(shares[name])

    points = np.vstack([point_at(start), _reachable(planner, start, targets, stand_off[1])])
    ways = targets - points[:, None]
    ways = ways[np.arange(len(points)), np.linalg.norm(ways, axis=2).argmin(axis=1)]
    distances, yaws = np.hypot(*ways.T), np.arctan2(ways[:, 1], ways[:, 0])
    gaps = planner.map.gap_at(points)
    clear = planner.map.beside(area for door in piece.doors for area in door.swing).gap_at(points)
    if part.verb in DOORS:
        gaps = clear
    aside = _aside(piece, yaws)
    fits = (stand_off[0] <= distances) & (distances <= stand_off[1])
    fits &= (gaps >= TIGHTEST - SLACK) & (aside <= _IN_FRONT)

    if fits[0] and abs(math.remainder(yaws[0] - start.yaw, math.tau)) <= _FACING:
        yield start
    costs = 2 * np.abs(distances - sum(stand_off) / 2) + 0.5 * aside
    costs += _CRAMPED * (DRIVING_RADIUS - gaps).clip(min=0) + (DRIVING_RADIUS - clear).clip(min=0)
    costs += 0.1 * np.linalg.norm(points - points[0], axis=1)
    costs[~fits] = np.inf
    while np.isfinite(costs.min()):
        best = int(costs.round(6).argmin())
        x, y = points[best].tolist()
        if layout.room_at(x, y) == room:
            costs[np.linalg.norm(points - points[best], axis=1) < _UNLIKE] = np.inf
            yield Pose(x, y, float(yaws[best]))
        costs[best] = np.inf


def is_within_reach(
    layout: Layout, part: Manipulation, base: Pose, stand_off: tuple[float, float]
) -> bool:
    """Whether a receptacle is ahead of the base, and within the range."""
    piece, room = furnishing_of(layout)[part.receptacle], layout.room_at(base.x, base.y)
    ways = (piece.spots(1.0) - point_at(base)) @ (1, 1j)
    fits = (stand_off[0] <= np.abs(ways)) & (np.abs(ways) <= stand_off[1])
    fits &= np.abs(np.angle(ways * np.exp(-1j * base.yaw))) <= _AHEAD
    fits &= _aside(piece, np.arctan2(ways.imag, ways.real)) <= _IN_FRONT
    is_here = room is not None and room.name == layout.receptacle_named[part.receptacle].room
    return is_here and bool(fits.any())


def _reachable(planner: PathPlanner, start: Pose, targets: Vector, reach: float) -> Vector:
    low, high = targets.min(axis=0), targets.max(axis=0)
    cells, centres = planner.cells_near((low + high) / 2, float((high - low).max()) / 2 + reach)
    return centres[np.isfinite(planner.distances_to(point_at(start))[cells])]


def _handles(piece: ReceptacleGeometry, share: float) -> Vector:
    """The middle of each door's front face."""
    handles = []
    for door in piece.doors:
        outline = door.outline(share)
        depths = outline @ door.front
        face = outline[depths >= depths.max() - _FACE]
        handles.append((face.min(axis=0) + face.max(axis=0)) / 2)
    return np.array(handles) if handles else piece.spots(share)


def _aside(piece: ReceptacleGeometry, yaws: Vector) -> Vector:
    """Each yaw's angle from looking straight into a container; 0 if that has no front."""
    front = complex(*np.mean([door.front for door in piece.doors] or [np.zeros(2)], axis=0))
    angles: Vector = np.abs(np.angle(-front * np.exp(-1j * yaws))) * (abs(front) > 0.5)
    return angles
