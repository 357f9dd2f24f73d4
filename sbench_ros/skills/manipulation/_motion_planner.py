"""Free paths between the carrying pose and a configuration near the work."""

import math
from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import dijkstra

from sbench_ros.skills.manipulation._collision_model import ARM_LINK, CollisionModel
from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.robot_parts import (
    ARM_JOINTS,
    BASE_POSE,
    BASE_XY,
    BASE_YAW,
    WRIST_ROLL,
)
from sbench_ros.world.geometry import UP

CARRYING = (-0.8, -1.1, 0.0, -2.85, 0.0, 1.75, 0.0)
"""Folded over the base with the hand down, below the exo camera's view and beside its mast."""

_UNFOLDED = (-0.5, 0.0, -2.2, 0.0, 1.7)  # Joints 2 to 6. The elbow can then swing past the mast.
_ROLLS = np.radians(np.arange(-150, 151, 25))
# How far, in metres, the hand can move for one unit of each joint.
_LEVERS = np.array([0.6, 0.6, 0.5, 0.5, 0.3, 0.3, 0.12, 1.0, 1.0, 0.7])
_STRIDE = 0.02  # m between the configurations that are tried along a path
_RISES = (0.12, 0.25, 0.45)
_RETREATS, _SIDESTEPS = (0.3, 0.6), (-0.1, 0.1)
_STOPPING = 0.5  # What a stop costs, in metres.


def carrying(model: CollisionModel, base: Vector) -> Vector:
    """The carrying pose, with the wrist turned so that the load sticks out least."""
    configuration = np.array([*CARRYING, *base])
    if prop := model.hand.prop:
        corners = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (0, 2)])
        costs = []
        for roll in _ROLLS:
            configuration[WRIST_ROLL] = roll
            touches_itself = ARM_LINK in model.links_hit(configuration, close=False)
            footing, axes = model.scene.footing_of(prop)
            points = footing + (corners * model.scene.shapes[prop].half_size) @ axes.T
            radii = np.hypot(*(points[:, :2] - base[:2]).T)
            costs.append(max(radii.max(), 0.36) + 0.005 * abs(roll) + touches_itself)
        configuration[WRIST_ROLL] = _ROLLS[np.argmin(costs)]
    return configuration


def straight(model: CollisionModel, start: Vector, way: Vector) -> Vector | None:
    """A slow line of the hand, from among things to where there is room."""
    path = model.arm.line(start, way)
    if path is None or not model.is_free(path[-1]):
        return None
    return path if all(model.is_free(each, close=True) for each in path[1:-1]) else None


def escape(model: CollisionModel, start: Vector) -> list[Vector]:
    """The shortest of a few moves out of contact. Empty if none is needed, or none helps."""
    if model.is_free(start):
        return []
    backwards = -model.arm.pose(start)[:3, 2]
    for distance in (0.03, 0.07, 0.15, 0.3, 0.5):
        paths = [model.arm.line(start, distance * way) for way in (UP, backwards)]
        turns = (0.0, 1.0, -1.0, 2.0, -2.0, 4.0)
        paths += [np.array([start, _backed(start, distance, n * math.pi / 4)]) for n in turns]
        touching = model.links_hit(start)
        for path in [path for path in paths if path is not None]:
            if model.is_free(path[-1]) and model.links_hit(path.mean(axis=0)) <= touching:
                return [path]
    return []


class MotionPlanner:
    """Finds ways to and from `inner`, in the model as it now is. Each path is rest to rest."""

    def __init__(self, model: CollisionModel, inner: Vector) -> None:
        self._model, self._inner = model, inner
        self._known: dict[bytes, bool] = {}
        self._risen: dict[float, Vector | None] = {0.0: inner[None]}

    def inwards(self, outer: Vector) -> list[Vector] | None:
        """A way from a configuration in the open, whose yaw is first brought within a half turn."""
        outer, yaw = outer.copy(), self._inner[BASE_YAW]
        outer[BASE_YAW] = yaw + math.remainder(outer[BASE_YAW] - yaw, math.tau)
        if not self._is_free(outer, outer):
            return None
        for rise in (0.0, *_RISES):
            if rise not in self._risen:
                self._risen[rise] = straight(self._model, self._inner, rise * UP)
            if (line := self._risen[rise]) is None:
                continue
            if legs := self._shortest(_stops(outer, line[-1])):
                return [*legs, *([line[::-1]] if rise else [])]
        return None

    def outwards(self, outer: Vector) -> list[Vector] | None:
        way = self.inwards(outer)
        return None if way is None else [path[::-1] for path in reversed(way)]

    def _shortest(self, stops: Vector) -> list[Vector] | None:
        """The legs from the first stop to the last. Only those of the best way so far are tried."""
        costs = _STOPPING + np.linalg.norm((stops[:, None] - stops) * _LEVERS, axis=2)
        while True:
            onwards = dijkstra(costs, indices=[len(stops) - 1], return_predecessors=True)[1][0]
            if onwards[0] < 0:
                return None
            order = [0]
            while onwards[order[-1]] >= 0:
                order.append(onwards[order[-1]])
            # From the work outwards, since that end is the more likely to be blocked.
            for a, b in reversed(list(pairwise(order))):
                if not self._is_free(stops[a], stops[a]):
                    costs[a, :] = costs[:, a] = np.inf
                elif not self._is_free(stops[a], stops[b]):
                    costs[a, b] = costs[b, a] = np.inf
                else:
                    continue
                break
            else:
                return [stops[[a, b]] for a, b in pairwise(order)]

    def _is_free(self, start: Vector, end: Vector) -> bool:
        key = start.tobytes() + end.tobytes()
        if key not in self._known:
            count = max(1, math.ceil(np.linalg.norm((end - start) * _LEVERS) / _STRIDE))
            # Coarse before fine, so that a collision is found early.
            order = sorted(range(count), key=lambda index: -(index & -index))
            self._known[key] = all(
                self._model.is_free(start + (end - start) * index / count) for index in order
            )
        return self._known[key]


def _stops(outer: Vector, inner: Vector) -> Vector:
    """Waypoints from `outer` to `inner`: a few poses of the arm, at each of a few of the base."""
    yaw = inner[BASE_YAW]
    level = float((inner[BASE_XY] - outer[BASE_XY]) @ (math.cos(yaw), math.sin(yaw)))
    behind = [_backed(inner, distance) for distance in (*_RETREATS, max(level, 0.15))]
    unfolded = (np.array([q[0], *_UNFOLDED, q[WRIST_ROLL]]) for q in (outer, inner))
    arms = [outer[ARM_JOINTS], *unfolded, inner[ARM_JOINTS]]
    stops = [np.array([*arm, *base[BASE_POSE]]) for base in (outer, *behind, inner) for arm in arms]
    beside = [_backed(inner, distance, math.pi / 2) for distance in _SIDESTEPS]
    return np.array([*stops[:-1], *beside, *(_backed(b, _RETREATS[-1]) for b in beside), inner])


def _backed(configuration: Vector, distance: float, aside: float = 0.0) -> Vector:
    moved, heading = configuration.copy(), configuration[BASE_YAW] + aside
    moved[BASE_XY] -= distance * np.array([math.cos(heading), math.sin(heading)])
    return moved
