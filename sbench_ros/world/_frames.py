"""The robot's coordinate frames. Nothing else in the house has one, or tf would leak it."""

from dataclasses import dataclass
from itertools import pairwise

import mujoco
import numpy as np

from sbench_ros.contract._perception import EXO, WRIST, Point
from sbench_ros.world._scene import Scene, Vector

MAP = "map"
BASE = "base_link"

# MuJoCo's cameras look along -z with y up; optical frames look along z with y down.
_TO_OPTICAL = np.diag([1.0, -1.0, -1.0])
_MOUNTS = {EXO: "base", WRIST: "hand"}


@dataclass(frozen=True)
class Transform:
    parent: str
    child: str
    translation: Point
    rotation: tuple[float, float, float, float]  # x, y, z, w


def base_transform(scene: Scene) -> Transform:
    return _between(MAP, (np.zeros(3), np.eye(3)), BASE, _link(scene, "base"))


def arm_transforms(scene: Scene) -> list[Transform]:
    return [
        _between(_frame(parent), _link(scene, parent), child, _link(scene, child))
        for parent, child in pairwise(scene.links)
    ]


def camera_transforms(scene: Scene) -> list[Transform]:
    transforms = []
    for camera, link in _MOUNTS.items():
        index = scene.cameras[camera]
        pose = scene.data.cam_xpos[index], scene.data.cam_xmat[index].reshape(3, 3) @ _TO_OPTICAL
        transforms.append(_between(_frame(link), _link(scene, link), camera, pose))
    return transforms


def _frame(link: str) -> str:
    return BASE if link == "base" else link


def _link(scene: Scene, link: str) -> tuple[Vector, Vector]:
    body = scene.link_bodies[link]
    return scene.data.xpos[body], scene.data.xmat[body].reshape(3, 3)


def _between(
    parent: str, origin: tuple[Vector, Vector], child: str, pose: tuple[Vector, Vector]
) -> Transform:
    quaternion = np.empty(4)
    mujoco.mju_mat2Quat(quaternion, (origin[1].T @ pose[1]).ravel())
    x, y, z = ((pose[0] - origin[0]) @ origin[1]).tolist()
    w, i, j, k = quaternion.tolist()
    return Transform(parent, child, (x, y, z), (i, j, k, w))
