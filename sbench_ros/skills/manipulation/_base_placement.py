"""Where the base may be: to work at something, and to stand before and after."""

import math
from collections.abc import Iterator
from dataclasses import astuple

import numpy as np

from sbench_ros.skills.manipulation._collision_model import BASE_LINK, CollisionModel
from sbench_ros.skills.manipulation._motion_planner import CARRYING
from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.robot_parts import BASE_XY
from sbench_ros.world.box import Box
from sbench_ros.world.geometry import is_solid, points_of

DRIVING_RADIUS = 0.42
"""Metres round the base's centre that hold either robot in its carrying pose, with any load."""

_CLEAR = DRIVING_RADIUS + 0.08  # A map's cells are coarse.
_SKIRT = 0.31
_LEAST_GAP = 0.03
_AT_EASE = 0.58  # m from the base's centre to the hand
_WORKING_PITCH, _STANDING_PITCH = 0.025, 0.05
_WORKING_RANGE, _PARKING_RANGE = 1.0, 1.2
_UNLIKE = 0.12  # m between poses that are both worth trying
_UNDERFOOT = 0.3  # m high


class BasePlacement:
    """Finds poses for the base round a target, which is faced with a `heading`."""

    def __init__(self, model: CollisionModel, target: Vector, heading: float) -> None:
        self._model, self._target, self._heading = model, target[:2].copy(), heading
        self._room = model.layout.room_at(*model.start[BASE_XY])
        self._points = self._lattice(self._target, _WORKING_RANGE + 0.3, _WORKING_PITCH)
        furniture = [astuple(box) for piece in model.layout.receptacles for box in piece.outline]
        gaps = _distances(self._points, np.array(furniture))
        self._points, self._gaps = self._points[gaps > _LEAST_GAP], gaps[gaps > _LEAST_GAP]
        self._blocked = np.zeros(len(self._points), dtype=bool)

    def working(self, pose: Vector, *, tight: bool) -> Iterator[Vector]:
        """Free poses from which the hand may reach. If `tight`, those hard against furniture."""
        model = self._model
        wanted = (self._gaps < _SKIRT if tight else self._gaps >= _SKIRT) & ~self._blocked
        indices = np.flatnonzero(wanted)
        indices = indices[model.arm.may_reach(pose, self._points[indices])]
        way = pose[:2, 3] - 0.15 * pose[:2, 2] - self._points[indices]
        aside = np.abs(np.angle((way @ (1, 1j)) * np.exp(-1j * self._heading)))
        cost = 1.5 * np.abs(np.hypot(*way.T) - _AT_EASE) + 0.3 * aside
        cost += 4 * np.maximum(_SKIRT - self._gaps[indices], 0)
        while np.isfinite(cost.min(initial=np.inf)):
            best = int(cost.argmin())
            point = self._points[indices[best]]
            base = np.array([*point, self._heading + (math.pi if aside[best] > 2.0 else 0.0)])
            parked = np.array([*CARRYING, *base])
            if self._in_room(point) and BASE_LINK not in model.links_hit(parked):
                cost[np.hypot(*(self._points[indices] - point).T) < _UNLIKE] = np.inf
                yield base
            else:
                cost[best], self._blocked[indices[best]] = np.inf, True

    def standing(self, near: Vector, span: tuple[float, float] | None = None) -> Iterator[Vector]:
        """Poses behind `near`, those with room to turn first, at a distance from the target."""
        centre, radius = (self._target, span[1]) if span else (near[:2], _PARKING_RANGE)
        points = self._lattice(centre, radius, _STANDING_PITCH)
        if span:
            points = points[np.hypot(*(points - centre).T) >= span[0]]
        lack = np.maximum(_CLEAR - _distances(points, self._obstacles()), 0)
        along = ((points - near[:2]) @ (1, 1j)) * np.exp(-1j * near[2])
        cost = np.abs(along) + np.abs(along.imag) + 2 * np.maximum(along.real, 0) + 20 * lack
        cost[lack > _CLEAR - 0.2] = np.inf
        while np.isfinite(cost.min(initial=np.inf)):
            point = points[cost.argmin()]
            cost[np.hypot(*(points - point).T) < _UNLIKE] = np.inf
            if self._in_room(point):
                yield np.array([*point, near[2]])

    def has_room(self, point: Vector) -> bool:
        """Whether the robot could drive off from here."""
        return bool(_distances(point[None], self._obstacles())[0] >= DRIVING_RADIUS)

    def _in_room(self, point: Vector) -> bool:
        room = self._model.layout.room_at(*point)
        floor = room.floor if room and room == self._room else ()
        return any(box.distance(*point) == 0 for box in floor)

    def _lattice(self, centre: Vector, radius: float, pitch: float) -> Vector:
        ticks = pitch * np.arange(-int(radius / pitch), int(radius / pitch) + 1)
        grid = (ticks[:, None] + 1j * ticks).ravel()
        grid = grid[np.abs(grid) < radius] * np.exp(1j * self._heading)
        points: Vector = centre + np.column_stack([grid.real, grid.imag])
        return points

    def _obstacles(self) -> Vector:
        """Walls, furniture, doors as they now stand, and what lies on the floor."""
        layout, scene, backend = self._model.layout, self._model.scene, self._model.backend
        boxes = [*layout.obstacles, *(box for p in layout.receptacles for box in p.outline)]
        backend.refresh()
        leaves = np.isin(backend.model.geom_bodyid, backend.model.jnt_bodyid[scene.door_joints])
        solids = np.flatnonzero(leaves & is_solid(backend.model))
        hulls = [points_of(backend.model, backend.data, geom) for geom in solids.tolist()]
        loose = [prop for prop in self._model.props.values() if prop != self._model.hand.prop]
        hulls += [np.array(scene.bounds_of(p)) for p in loose if scene.pose_of(p)[2] < _UNDERFOOT]
        return np.array([astuple(box) for box in (*boxes, *map(Box.enclosing, hulls))])


def _distances(points: Vector, boxes: Vector) -> Vector:
    """Each point's distance to the nearest box (x_min, x_max, y_min, y_max), up to `_CLEAR`."""
    distances = np.full(len(points), _CLEAR)
    if len(points):
        (x, y), low, high = points.T, points.min(axis=0) - _CLEAR, points.max(axis=0) + _CLEAR
        boxes = boxes.reshape(-1, 4)
        for box in boxes[((boxes[:, 1::2] > low) & (boxes[:, ::2] < high)).all(axis=1)]:
            gaps = np.hypot(x - x.clip(*box[:2]), y - y.clip(*box[2:]))
            distances = np.minimum(distances, gaps)
    return distances
