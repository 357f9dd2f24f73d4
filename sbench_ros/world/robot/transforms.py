"""The robot's coordinate frames. Nothing else in the house has one, or tf would leak it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sbench_ros.core.perception import EXO, WRIST, Point
from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.base import SimBackend
from sbench_ros.world.geometry import quaternion_of
from sbench_ros.world.layout import UNTURNED, Quaternion

MAP, ODOM, BASE_LINK = "map", "odom", "base_link"
_DIGITS = 12
_MOUNTS = {EXO: BASE_LINK, WRIST: "hand"}


@dataclass(frozen=True)
class Transform:
    parent: str
    child: str
    translation: Point
    rotation: Quaternion


# Odometry is exact. As a leaf of the tree, its frame leaves `base_link` a child of `map`.
TO_ODOM = Transform(MAP, ODOM, (0.0, 0.0, 0.0), UNTURNED)


def robot_transforms(backend: SimBackend) -> list[Transform]:
    poses = {MAP: (np.zeros(3), np.eye(3))} | {link: _pose(backend, link) for link in backend.links}
    return [_between(a, poses[a], b, poses[b]) for a, b in pairwise(poses)]


def camera_transforms(backend: SimBackend) -> list[Transform]:
    return [
        _between(link, _pose(backend, link), camera, backend.camera_pose(camera))
        for camera, link in _MOUNTS.items()
    ]


def _pose(backend: SimBackend, link: str) -> tuple[Vector, Vector]:
    body = backend.links[link]
    return backend.data.xpos[body], backend.data.xmat[body].reshape(3, 3)


def _between(
    parent: str, origin: tuple[Vector, Vector], child: str, pose: tuple[Vector, Vector]
) -> Transform:
    """The child's pose in the parent, rounded so that an unmoved link can reuse its message."""
    x, y, z = (round(n, _DIGITS) for n in ((pose[0] - origin[0]) @ origin[1]).tolist())
    w, i, j, k = (round(n, _DIGITS) for n in quaternion_of(origin[1].T @ pose[1]))
    return Transform(parent, child, (x, y, z), (w, i, j, k))
