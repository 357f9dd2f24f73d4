"""The geometry of furniture that a layout lacks: where doors swing, and where surfaces lie."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import mujoco
import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from sbench_ros.world.arrays import Vector
from sbench_ros.world.geometry import is_solid, matrix_of, points_of_all, travel_of
from sbench_ros.world.houses.mjcf import build_house
from sbench_ros.world.houses.scene_file import open_scene
from sbench_ros.world.layout import Layout, Receptacle, Region

_SWEEPS = np.linspace(0, 1, 7)
_PITCH, _INSET = 0.1, 0.08  # m between the points of a surface, and from its edge.
_AJAR = 0.02


@dataclass(frozen=True, eq=False)
class DoorGeometry:
    """A door, lid or drawer. Its `points` are where it is when shut."""

    joint: str
    points: Vector
    anchor: Vector
    axis: Vector
    is_hinged: bool
    travel: tuple[float, float]

    def share_at(self, position: float) -> float:
        shut, wide = self.travel
        return (position - shut) / (wide - shut)

    def moved(self, points: Vector, share: float) -> Vector:
        """Where points on it are, when it is open by a share of its travel."""
        way = share * (self.travel[1] - self.travel[0]) * self.axis
        if not self.is_hinged:
            return points + way
        return np.asarray(Rotation.from_rotvec(way).apply(points - self.anchor) + self.anchor)

    def outline(self, *shares: float) -> Vector:
        """A polygon that encloses it from above, at all of these shares of its travel."""
        points = np.concatenate([self.moved(self.points, share) for share in shares])[:, :2]
        outline: Vector = points[ConvexHull(points, qhull_options="QJ").vertices]
        return np.asarray(outline[(outline != np.roll(outline, 1, axis=0)).any(axis=1)])

    @property
    def swing(self) -> list[Vector]:
        return [self.outline(*shares) for shares in pairwise(_SWEEPS)]

    @property
    def front(self) -> Vector:
        """The direction in which it starts to open, from above. For a lid it is nearly zero."""
        way = (self.moved(self.points, _AJAR) - self.points).mean(axis=0)
        front: Vector = way[:2] / max(float(np.linalg.norm(way)), 1e-9)
        return front


@dataclass(frozen=True, eq=False)
class ReceptacleGeometry:
    """A receptacle's doors, and points on its surfaces with the door that carries each."""

    doors: tuple[DoorGeometry, ...]
    surfaces: tuple[tuple[Vector, DoorGeometry | None], ...]

    def spots(self, share: float) -> Vector:
        """Where things can be set down, from above."""
        moved = [door.moved(points, share) if door else points for points, door in self.surfaces]
        return np.concatenate(moved)[:, :2]


@lru_cache(maxsize=2)
def furnishing_of(layout: Layout) -> dict[str, ReceptacleGeometry]:
    """Each receptacle's geometry, by name. It compiles the house."""
    spec = open_scene(layout.scene, layout.deleted) if layout.scene else build_house(layout)
    model = spec.compile()
    data = mujoco.MjData(model)
    for joint in (model.joint(door) for piece in layout.receptacles for door in piece.doors):
        data.qpos[joint.qposadr] = travel_of(model, joint.id)[0]
    mujoco.mj_kinematics(model, data)
    return {piece.name: _piece(model, data, piece) for piece in layout.receptacles}


def _piece(model: Any, data: Any, piece: Receptacle) -> ReceptacleGeometry:
    welds = model.body_weldid[model.geom_bodyid]
    doors: dict[int, DoorGeometry] = {}
    for joint in map(model.joint, piece.doors):
        leaf = int(joint.bodyid[0])
        geoms = np.flatnonzero((welds == leaf) & is_solid(model)).tolist()
        if geoms:
            doors[leaf] = DoorGeometry(
                joint.name,
                points_of_all(model, data, geoms),
                data.xanchor[joint.id].copy(),
                data.xaxis[joint.id].copy(),
                bool(joint.type[0] == mujoco.mjtJoint.mjJNT_HINGE),
                travel_of(model, joint.id),
            )
    surfaces = (
        (_points_on(data, region), doors.get(int(model.body(region.body).weldid[0])))
        for region in piece.regions
    )
    return ReceptacleGeometry(tuple(doors.values()), tuple(surfaces))


def _points_on(data: Any, region: Region) -> Vector:
    area, body = region.area, data.body(region.body)
    halves = np.maximum(np.array(area.half_size) - _INSET, 0)
    xs, ys = (
        middle + np.linspace(-half, half, 1 + 2 * int(np.ceil(half / _PITCH)))
        for middle, half in zip(area.centre, halves, strict=True)
    )
    points = [(x, y, 0.0) for x in xs for y in ys]
    free = [p for p in points if all(box.distance(*p[:2]) >= _INSET for box in region.blocked)]
    local = region.origin + np.array(free or points) @ matrix_of(region.rotation).T
    placed: Vector = body.xpos + local @ body.xmat.reshape(3, 3).T
    return placed
