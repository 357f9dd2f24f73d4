"""Puts a prop between the fingers by an edit, without a grasp."""

import numpy as np

from sbench_ros.world.geometry import geoms_of, is_solid, quaternion_of, turn_about_z
from sbench_ros.world.layout import ObjectSpec
from sbench_ros.world.physics.scene_editor import SceneEditor

_DEPTH = 0.02
_WIDEST = 0.08


def hang(scene: SceneEditor, prop: ObjectSpec) -> None:
    """Hold a prop upright under the hand, out of the physics."""
    _, half_y, half_z = scene.shapes[prop].half_size
    backend = scene.backend
    backend.set_grip(2 * half_y)
    backend.refresh()
    footing = backend.grasp_point - (0.0, 0.0, max(2 * half_z - _DEPTH, half_z))
    scene.carry(prop, scene.upright(prop, footing, turn_about_z(backend.base.yaw)))


def seat(scene: SceneEditor, prop: ObjectSpec) -> None:
    """Put a prop in the hand, loose, the top of its first narrow part square between the pads."""
    backend, body = scene.backend, scene.props[prop]
    model, data = backend.model, backend.data
    scene.release(prop, scene.upright(prop, np.zeros(3), np.eye(3)))
    backend.refresh()
    boxes = []
    for geom in [geom for geom in geoms_of(model, body) if is_solid(model)[geom]]:
        axes, box = data.geom_xmat[geom].reshape(3, 3), model.geom_aabb[geom]
        boxes.append((data.geom_xpos[geom] + axes @ box[:3], np.abs(axes) @ box[3:]))
    centre, half = next((box for box in boxes if 2 * box[1][:2].min() <= _WIDEST), boxes[0])
    backend.set_grip(2 * half[:2].min())
    backend.refresh()
    turn = data.site_xmat[backend.parts.grasp_site].reshape(3, 3) @ np.diag([1.0, -1.0, -1.0])
    turn = turn @ turn_about_z(0.0 if half[1] <= half[0] else np.pi / 2)
    grip = centre + np.array([0.0, 0.0, max(half[2] - _DEPTH, 0.0)])
    position = backend.grasp_point + turn @ (data.xpos[body] - grip)
    scene.halt(prop, np.array([*position, *quaternion_of(turn @ data.xmat[body].reshape(3, 3))]))
