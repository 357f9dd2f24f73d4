"""Chooses where an object is set down: on a receptacle, or on the floor when it is dropped."""

import math
from collections.abc import Sequence

import numpy as np

from sbench_ros.core.perception import EXO, Point
from sbench_ros.world.arrays import Vector
from sbench_ros.world.box import Box
from sbench_ros.world.houses.packing import free_spot, spot_in
from sbench_ros.world.layout import ObjectSpec, Receptacle, Room
from sbench_ros.world.physics.scene_editor import SceneEditor

_LIFT = 0.002
_DROP_AHEAD = 0.5
_DROP_HEIGHT = 0.02
_FROM_WALLS = 0.1

Extent = tuple[Box, float]  # A footprint, and the height of the top.


def spot_on(
    scene: SceneEditor,
    prop: ObjectSpec,
    piece: Receptacle,
    others: Sequence[ObjectSpec],
    near: Point | None = None,
) -> Vector | None:
    """A pose on a receptacle, beside the others or, when it is full, on top. None if none fits.

    It is as close to `near` as can be, if that is given.
    """
    scene.backend.refresh()
    size = scene.shapes[prop].half_size
    frames = [scene.frame_of(region) for region in piece.regions]
    taken = [
        extents_of(scene, others, frame, region.area, region.clearance)
        for frame, region in zip(frames, piece.regions, strict=True)
    ]

    def pose(index: int, spot: Box, level: float) -> Vector:
        origin, axes = frames[index]
        return scene.upright(prop, origin + axes @ (*spot.centre, level + _LIFT), axes)

    boxes = [[box for box, _ in each] for each in taken]
    if near:
        poses = [
            pose(index, spot, 0.0)
            for index, (region, (origin, axes)) in enumerate(
                zip(piece.regions, frames, strict=True)
            )
            for x, y, _ in [(near - origin) @ axes]
            if 2 * size[2] < region.clearance
            and (spot := free_spot(region.area, size[:2], [*region.blocked, *boxes[index]], (x, y)))
        ]
        if poses:
            return min(poses, key=lambda each: math.dist(each[:3], near))
    elif found := spot_in(piece.regions, size, boxes):
        return pose(*found, 0.0)
    for level, index in sorted({(top, i) for i, each in enumerate(taken) for _, top in each}):
        region, higher = piece.regions[index], [box for box, top in taken[index] if top > level]
        spot = free_spot(region.area, size[:2], [*region.blocked, *higher])
        if spot and level + 2 * size[2] < region.clearance:
            return pose(index, spot, level)
    return None


def spot_on_floor(
    scene: SceneEditor, prop: ObjectSpec, room: Room, others: Sequence[ObjectSpec]
) -> Vector | None:
    """A pose on the floor, as nearly where the robot is looking as there is space."""
    scene.backend.refresh()
    base, sight = scene.backend.base, scene.backend.camera_pose(EXO)[1][:2, 2]
    x, y = (base.x, base.y) + _DROP_AHEAD * sight / np.linalg.norm(sight)
    taken = extents_of(scene, others, (np.zeros(3), np.eye(3)), room.bounds, 0.3)
    avoided = [*room.keep_clear, *(box for box, _ in taken)]
    area, half_size = room.bounds.shrunk(_FROM_WALLS), scene.shapes[prop].half_size[:2]
    spot = free_spot(area, half_size, avoided, (x, y))
    return scene.upright(prop, np.array([*spot.centre, _DROP_HEIGHT]), np.eye(3)) if spot else None


def extents_of(
    scene: SceneEditor,
    props: Sequence[ObjectSpec],
    frame: tuple[Vector, Vector],
    area: Box,
    height: float,
) -> list[Extent]:
    """The extents of the props above an area, to the millimetre, in its frame."""
    origin, axes = frame
    extents = []
    # Were the frame tilted, what is high above the area would lie to one side of it.
    reach = math.hypot(*area.half_size) + height * math.hypot(*axes[:2, 2])
    for prop in scene.near(props, origin + axes @ (*area.centre, 0.0), reach):
        footing, own_axes = scene.footing_of(prop)
        turn, size = axes.T @ own_axes, np.array(scene.shapes[prop].half_size)
        x, y, z = ((footing - origin) @ axes + turn[:, 2] * size[2]).round(3)
        half_x, half_y, half_z = (np.abs(turn) @ size).round(3)
        if 0 < z < height and area.distance(x, y) < half_x + half_y:
            extents.append((Box.around(x, y, half_x, half_y), float(z + half_z)))
    return extents
