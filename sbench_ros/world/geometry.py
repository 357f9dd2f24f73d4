"""Measures a compiled model."""

from collections.abc import Iterable
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from sbench_ros.core.perception import Point
from sbench_ros.world.arrays import Vector
from sbench_ros.world.layout import BoundingShape, Quaternion, Region

UP = np.array([0.0, 0.0, 1.0])
_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])


def matrix_of(quaternion: Any) -> Vector:
    matrix = np.empty(9)
    mujoco.mju_quat2Mat(matrix, np.asarray(quaternion, dtype=float))
    return matrix.reshape(3, 3)


def quaternion_of(matrix: Vector) -> Quaternion:
    quaternion = np.empty(4)
    mujoco.mju_mat2Quat(quaternion, matrix.ravel())
    w, x, y, z = quaternion.tolist()
    return w, x, y, z


def turn_about_z(yaw: float) -> Vector:
    return matrix_of((np.cos(yaw / 2), 0.0, 0.0, np.sin(yaw / 2)))


def level_axes(axes: Vector) -> Vector:
    """The frame with z straight up whose x follows the first of the axes that lies level."""
    x, y, _ = axes[:, int(np.abs(axes[2]).round(1).argmin())]
    return turn_about_z(np.arctan2(y, x))


def point_of(vector: Vector) -> Point:
    x, y, z = vector[:3].round(4).tolist()
    return x, y, z


def is_within(interior: Region, point: Vector) -> bool:
    """Whether a point is in the space above a region of the world's body."""
    x, y, z = (point - interior.origin) @ matrix_of(interior.rotation)
    return bool(0 <= z < interior.clearance and interior.area.distance(x, y) == 0)


def geoms_of(model: Any, root: int) -> NDArray[np.intp]:
    """The geoms of a top-level body, and of every body under it."""
    return np.flatnonzero(model.body_rootid[model.geom_bodyid] == root)


def is_solid(model: Any) -> NDArray[np.bool_]:
    """For each geom, whether it collides."""
    solid: NDArray[np.bool_] = (model.geom_contype | model.geom_conaffinity) != 0
    return solid


def points_of(model: Any, data: Any, geom: int) -> Vector:
    """Points in the world whose hull holds a geom."""
    if model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_MESH:
        start = model.mesh_vertadr[model.geom_dataid[geom]]
        local = model.mesh_vert[start : start + model.mesh_vertnum[model.geom_dataid[geom]]]
    elif model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_PLANE:
        # Its bounding box is endless, so it counts as far as it is drawn.
        local = _CORNERS * (*model.geom_size[geom, :2], 0.0)
    else:
        local = model.geom_aabb[geom, :3] + _CORNERS * model.geom_aabb[geom, 3:]
    points: Vector = local @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom]
    return points


def points_of_all(model: Any, data: Any, geoms: Iterable[int]) -> Vector:
    return np.concatenate([points_of(model, data, geom) for geom in geoms])


def hull_of(model: Any, data: Any, root: int) -> Vector:
    """Points around a top-level body: its solid geoms, or all if none is solid."""
    geoms = geoms_of(model, root)
    solid = geoms[is_solid(model)[geoms]]
    return points_of_all(model, data, solid if len(solid) else geoms)


def measure(model: Any, data: Any, root: int) -> BoundingShape:
    """A body's shape, taking the way that it stands now for upright."""
    own_axes = data.xmat[root].reshape(3, 3)
    axes = level_axes(own_axes)
    points = (hull_of(model, data, root) - data.xpos[root]) @ axes
    low, high = points.min(axis=0), points.max(axis=0)
    base = np.array([*(low + high)[:2] / 2, low[2]])
    return BoundingShape(
        point_of((high - low) / 2), point_of(-base), quaternion_of(axes.T @ own_axes)
    )


def travel_of(model: Any, joint: int) -> tuple[float, float]:
    """A door's position when shut, and when wide open."""
    low, high = model.jnt_range[joint].tolist()
    # A door that swings both ways is shut in the middle.
    return min(max(0.0, low), high), max(high, low, key=abs)
