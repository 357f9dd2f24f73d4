"""The ways to pinch an object as it lies, from the boxes round its solid parts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from sbench_ros.skills.manipulation._collision_model import CollisionModel
from sbench_ros.skills.manipulation._kinematics import pose_at
from sbench_ros.world.arrays import Vector
from sbench_ros.world.geometry import UP, geoms_of, is_solid
from sbench_ros.world.layout import ObjectSpec

CLEARANCE = 0.006  # m between each open finger and the object

_LEAST_CLEARANCE = 0.002
_DEPTHS = (0.045, 0.02)  # m that the tips reach into a part
_ABOVE_SUPPORT = 0.002
_HALF_FINGER = 0.011
_TILTS = np.radians([0, 30, -30, 60, -60, 80, -80])  # About the way that the fingers close.
_LEANS = np.radians([0, 3, -3, 8, -8, 18, -18])  # Across it, so that pads meet edges, not faces.
_TALL = 0.14  # m. Gripped from above, anything taller would not fit under a shelf.
_MOST_PARTS = 8

_OrientedBox = tuple[Vector, Vector, Vector]  # Centre, axes and half size.


@dataclass(frozen=True, eq=False)
class Grasp:
    """The hand's pose, the width that it closes to, and how deep the tips are. Low cost is best."""

    pose: Vector
    width: float
    depth: float
    cost: float


def grasps(model: CollisionModel, prop: ObjectSpec, heading: float) -> list[Grasp]:
    """The grasps of a prop, best first, for a robot that faces along `heading`."""
    backend, body = model.backend, model.scene.props[prop]
    backend.refresh()
    geoms = geoms_of(backend.model, body)
    parts = []
    for geom in geoms[is_solid(backend.model)[geoms]]:
        axes, box = backend.data.geom_xmat[geom].reshape(3, 3), backend.model.geom_aabb[geom]
        parts.append((backend.data.geom_xpos[geom] + axes @ box[:3], axes.copy(), box[3:]))
    if len(parts) > 1:
        parts = sorted(parts, key=lambda part: -part[2].prod())[:_MOST_PARTS]
        parts.append(_around(parts, model.scene.footing_of(prop)[1]))
    low, high = model.scene.bounds_of(prop)
    search = _GraspSearch(model, backend.data.subtree_com[body].copy(), high[2] - low[2], heading)
    found = [grasp for part in parts for grasp in search.pinches(*part)]
    return sorted(found, key=lambda grasp: round(grasp.cost, 3))


def _around(parts: list[_OrientedBox], axes: Vector) -> _OrientedBox:
    centres = np.array([centre @ axes for centre, _, _ in parts])
    halves = np.array([np.abs(axes.T @ own) @ half for _, own, half in parts])
    low, high = (centres - halves).min(axis=0), (centres + halves).max(axis=0)
    return axes @ (low + high) / 2, axes, (high - low) / 2


@dataclass(frozen=True, eq=False)
class _GraspSearch:
    model: CollisionModel
    mass_centre: Vector
    height: float
    heading: float

    def pinches(self, centre: Vector, axes: Vector, half: Vector) -> Iterator[Grasp]:
        for index, across in enumerate(axes.T):
            width = 2 * half[index]
            if width + 2 * _LEAST_CLEARANCE > self.model.gripper.widest or abs(across[2]) > 0.7:
                continue
            up = UP - across * across[2]
            up /= np.linalg.norm(up)
            frame = np.column_stack([np.cross(across, up), across, up])
            length, _, height = np.abs(frame.T @ axes) @ half
            yield from self._in_frame(centre, frame, (length, width / 2, height))

    def _in_frame(
        self, centre: Vector, frame: Vector, half: tuple[float, float, float]
    ) -> Iterator[Grasp]:
        """A part's grasps, in a frame whose x is along the part, y across it and z up."""
        length, half_width, height = half
        gripper = self.model.gripper
        mass = (self.mass_centre - centre) @ frame
        forward = np.array([math.cos(self.heading), math.sin(self.heading), 0.0]) @ frame
        room = max(length - _HALF_FINGER, 0.0)
        middle = min(max(mass[0], -room), room)
        offsets = sorted({round(min(max(middle + d, -room), room), 3) for d in (0, -0.04, 0.04)})
        depths = sorted({min(depth, 2 * height - _ABOVE_SUPPORT) for depth in _DEPTHS})
        for tilt, lean in product(_TILTS, _LEANS):
            width = 2 * half_width / math.cos(lean)
            is_askew = lean and (abs(tilt) > 1.1 or lean * forward[1] < 0)
            if is_askew or width + 2 * _LEAST_CLEARANCE > gripper.widest:
                continue
            sin, cos = math.sin(tilt), math.cos(tilt)
            plain = np.array([sin, 0.0, -cos])
            approach = plain * math.cos(lean) + (0.0, math.sin(lean), 0.0)
            across = -plain * math.sin(lean) + (0.0, math.cos(lean), 0.0)
            axes = frame @ np.column_stack([np.cross(across, approach), across, approach])
            rise = (half_width + CLEARANCE + _HALF_FINGER) * abs(math.sin(lean))
            lowest = -height + _ABOVE_SUPPORT + _HALF_FINGER * abs(sin) + rise
            ideal = math.radians(60) if self.height > _TALL else 0.0
            slant = 0.6 * abs(abs(tilt) - ideal) - 0.2 * sin * forward[0]
            slant += 0.4 + 6 * abs(lean) if lean else 0.0
            by_the_end = [-math.copysign(room, sin)] if abs(tilt) > 1 and room > 0.02 else []
            for offset, depth in product([*offsets, *by_the_end], depths):
                # The tips pass in through the top, or when they are nearly level, through an end.
                z = max(height - depth * cos - 0.02 * abs(sin), lowest)
                x = offset + sin * min(0.7 * depth, room)
                inside = min((height - z) / cos, (length + x * np.sign(sin)) / max(abs(sin), 1e-9))
                if height - z < half_width * abs(math.sin(lean)) + 0.003:
                    continue
                point = np.array([x, 0.0, z]) - approach * gripper.tip(width)
                lever = math.hypot(x - mass[0], mass[1])
                cost = slant + 8 * lever + 12 * max(0.025 - inside, 0) + 8 * max(inside - 0.05, 0)
                cost += 0.1 * abs(forward[1]) + 3 * max(width - 0.06, 0) + 2 * (0.045 - depth)
                yield Grasp(pose_at(centre + frame @ point, axes), width, inside, cost)
