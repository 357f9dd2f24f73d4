"""Chooses where an object is set down: on a receptacle, or on the floor when it is dropped."""

import math
from collections.abc import Iterable

import numpy as np
from scipy.spatial.transform import Rotation

from sbench_ros.contract._catalogue import OBJECT_KINDS, RECEPTACLE_KINDS
from sbench_ros.contract._perception import Pose
from sbench_ros.world._layout import Box, Prop, Receptacle, Room
from sbench_ros.world._packing import free_spot
from sbench_ros.world._scene import Scene, Vector, upright

_LIFT = 0.002
_DROP_AHEAD = 0.5
_DROP_HEIGHT = 0.01
_FROM_WALLS = 0.1


def spot_on(scene: Scene, prop: Prop, piece: Receptacle, others: Iterable[Prop]) -> Vector | None:
    """A pose beside the others, or on top of them when it is full. None if not even that fits."""
    scene.refresh()
    site = scene.fittings[piece.name].region
    half_x, half_y, half_z = scene.model.site_size[site]
    axes = scene.data.site_xmat[site].reshape(3, 3)
    origin = scene.data.site_xpos[site] - half_z * axes[:, 2]
    region = Box.around(0.0, 0.0, half_x, half_y)
    size = OBJECT_KINDS[prop.kind].half_size
    taken = [_extent(scene, other, origin, axes) for other in others]
    for level in [0.0, *sorted({top for _, top in taken})]:
        if level + 2 * size[2] > RECEPTACLE_KINDS[piece.kind].clearance:
            break
        if spot := free_spot(region, size[:2], [box for box, top in taken if top > level]):
            position = origin + axes @ (*spot.centre, level + _LIFT)
            return upright(position, math.atan2(axes[1, 0], axes[0, 0]))
    return None


def spot_on_floor(
    scene: Scene, prop: Prop, room: Room, robot: Pose, others: Iterable[Prop]
) -> Vector | None:
    """A pose on the floor, as nearly in front of the robot as there is space."""
    taken = [_extent(scene, other, np.zeros(3), np.eye(3))[0] for other in others]
    ahead = (
        robot.x + _DROP_AHEAD * math.cos(robot.yaw),
        robot.y + _DROP_AHEAD * math.sin(robot.yaw),
    )
    half_size = OBJECT_KINDS[prop.kind].half_size[:2]
    spot = free_spot(room.bounds.shrunk(_FROM_WALLS), half_size, [*room.keep_clear, *taken], ahead)
    return upright(np.array([*spot.centre, _DROP_HEIGHT]), 0.0) if spot else None


def _extent(scene: Scene, prop: Prop, origin: Vector, axes: Vector) -> tuple[Box, float]:
    """A prop's footprint and the height of its top, to the millimetre, in the given frame."""
    pose = scene.pose_of(prop)
    turn = axes.T @ Rotation.from_quat(pose[[4, 5, 6, 3]]).as_matrix()
    size = np.array(OBJECT_KINDS[prop.kind].half_size)
    x, y, z = ((pose[:3] - origin) @ axes + turn[:, 2] * size[2]).round(3)
    half_x, half_y, half_z = (np.abs(turn) @ size).round(3)
    return Box.around(x, y, half_x, half_y), float(z + half_z)
