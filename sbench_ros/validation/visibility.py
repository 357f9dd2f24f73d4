"""Puts a house back into a recorded state, to learn what its frames showed."""

import math

import numpy as np

from sbench_ros.core.perception import RECOGNISABLE
from sbench_ros.world.arrays import Vector
from sbench_ros.world.geometry import turn_about_z
from sbench_ros.world.layout import ObjectSpec, SceneSpec
from sbench_ros.world.physics.scene_editor import SceneEditor
from sbench_ros.world.robot.cameras import Cameras
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.state import OPEN, OPEN_SHARE, ObjectState, WorldState

_UNMOVED = 0.02  # m


class VisibilityCheck:
    """Keeps the last scene compiled, since twins share one. It runs no physics."""

    def __init__(self, settings: WorldSettings) -> None:
        self._settings = settings
        self._scene_spec: SceneSpec | None = None
        self._open: tuple[SceneEditor, Cameras] | None = None

    def close(self) -> None:
        if self._open:
            self._open[1].close()
            self._open[0].backend.close()
        self._scene_spec = self._open = None

    def shown(self, scene_spec: SceneSpec, state: WorldState) -> set[str]:
        """The objects that can be recognised in the exo frame or a close-up."""
        if self._open is None or scene_spec != self._scene_spec:
            self.close()
            scene = SceneEditor(scene_spec, self._settings)
            self._scene_spec, self._open = scene_spec, (scene, Cameras(scene, scene_spec.layout))
        scene, cameras = self._open
        scene.reset()
        scene.backend.set_base(state.pose)
        for piece in state.receptacles:
            share, is_open = scene.opening(piece.name), piece.door == OPEN
            if share is not None and (share >= OPEN_SHARE) != is_open:
                scene.set_opening(piece.name, float(is_open))
        scene.backend.refresh()
        props = {ObjectSpec(item.name, item.kind, item.color): item for item in state.objects}
        for prop, item in props.items():
            scene.carry(prop, _pose(scene, scene_spec, state, prop, item))
        scene.backend.refresh()
        pixels = cameras.largest_views(state)
        return {prop.name for prop in props if pixels[scene.props[prop]] >= RECOGNISABLE}


def _pose(
    scene: SceneEditor,
    scene_spec: SceneSpec,
    state: WorldState,
    prop: ObjectSpec,
    item: ObjectState,
) -> Vector:
    """A state has no orientations, so each object is turned as the world would set it down."""
    for native in scene_spec.layout.natives:
        if native.prop == prop:
            scene.carry(prop, scene.pose_in_file(prop))
            if math.dist(scene.footing_of(prop)[0], item.position) < _UNMOVED:
                return scene.pose_in_file(prop)
    under = scene_spec.layout.receptacle_named.get(item.support)
    axes = (
        scene.frame_of(under.regions[0])[1]
        if under and under.regions
        else turn_about_z(state.pose.yaw)
    )
    return scene.upright(prop, np.array(item.position), axes)
