"""The robot's coordinate frames, as in REP 105. Nothing else has one, or tf would leak it."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sbench_ros.core.perception import EXO, WRIST, Point
from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.base import SimBackend
from sbench_ros.world.geometry import matrix_of, quaternion_of
from sbench_ros.world.layout import UNTURNED, Quaternion

MAP, ODOM, BASE_FOOTPRINT, BASE_LINK = "map", "odom", "base_footprint", "base_link"
LASER = "base_scan"
_LASER_HEIGHT = 0.2  # m
_DIGITS = 12
_MOUNTS = {EXO: BASE_LINK, WRIST: "hand"}


@dataclass(frozen=True)
class Transform:
    parent: str
    child: str
    translation: Point
    rotation: Quaternion


def moving_transforms(backend: SimBackend) -> list[Transform]:
    """The base in `odom`, and then each link of the arm in the one before it."""
    base = _between(ODOM, (np.zeros(3), np.eye(3)), BASE_FOOTPRINT, _footprint(backend))
    poses = {link: _pose(backend, link) for link in backend.links}
    return [base, *(_between(a, poses[a], b, poses[b]) for a, b in pairwise(poses))]


def static_transforms(backend: SimBackend) -> list[Transform]:
    """The transforms that never change. Odometry is exact, so `odom` lies on `map`."""
    cameras = [
        _between(link, _pose(backend, link), camera, backend.camera_pose(camera))
        for camera, link in _MOUNTS.items()
    ]
    return [
        Transform(MAP, ODOM, (0.0, 0.0, 0.0), UNTURNED),
        _between(BASE_FOOTPRINT, _footprint(backend), BASE_LINK, _pose(backend, BASE_LINK)),
        Transform(BASE_LINK, LASER, (0.0, 0.0, _LASER_HEIGHT), UNTURNED),
        *cameras,
    ]


def _footprint(backend: SimBackend) -> tuple[Vector, Vector]:
    base = backend.base
    turn = (math.cos(base.yaw / 2), 0.0, 0.0, math.sin(base.yaw / 2))
    return np.array([base.x, base.y, 0.0]), matrix_of(turn)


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
