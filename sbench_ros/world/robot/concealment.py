"""Leaves out of a scene's frames whatever is in a closed receptacle.

Furniture that we did not model may have gaps, or lack a partition, and so would show it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.loading import UNSEEN_GROUP
from sbench_ros.world.geometry import geoms_of, is_within
from sbench_ros.world.layout import Layout, Receptacle
from sbench_ros.world.physics.scene_editor import SceneEditor
from sbench_ros.world.state import OPEN_SHARE


@contextmanager
def concealing(scene: SceneEditor, layout: Layout) -> Iterator[None]:
    model = scene.backend.model
    bodies = list(_shut_in(scene, layout)) if layout.scene else []
    geoms = [geom for body in bodies for geom in geoms_of(model, body).tolist()]
    usual, model.geom_group[geoms] = model.geom_group[geoms], UNSEEN_GROUP
    try:
        yield
    finally:
        model.geom_group[geoms] = usual


def _shut_in(scene: SceneEditor, layout: Layout) -> Iterator[int]:
    props = list(scene.props)
    for piece in layout.receptacles if props else ():
        if (share := scene.opening(piece.name)) is not None and share < OPEN_SHARE:
            middle, reach = np.array(piece.footprint.centre), np.hypot(*piece.footprint.half_size)
            for prop in scene.near(props, middle, reach):
                if _holds(scene, piece, np.mean(scene.bounds_of(prop), axis=0)):
                    yield scene.props[prop]


def _holds(scene: SceneEditor, piece: Receptacle, point: Vector) -> bool:
    if piece.interior and is_within(piece.interior, point):
        return True
    for region in piece.regions if point[2] < piece.top else ():
        origin, axes = scene.frame_of(region)
        x, y, z = (point - origin) @ axes
        if 0 <= z < region.clearance and region.area.distance(x, y) == 0:
            return True
    return False
