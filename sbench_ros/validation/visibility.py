"""Puts a house back into a recorded state, to learn what its exo frame showed."""

import math

import numpy as np

from sbench_ros.world.backends.base import Vector
from sbench_ros.world.geometry import turn_about_z
from sbench_ros.world.layout import Prop, Stage
from sbench_ros.world.physics.scene_editor import Scene
from sbench_ros.world.robot.cameras import Cameras
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.state import OPEN, OPEN_SHARE, ObjectState, WorldState

_UNMOVED = 0.02  # m


class Sight:
    """Keeps the last stage compiled, since twins share one. It runs no physics."""

    def __init__(self, settings: WorldSettings) -> None:
        self._settings = settings
        self._stage: Stage | None = None
        self._open: tuple[Scene, Cameras] | None = None

    def close(self) -> None:
        if self._open:
            self._open[0].rig.close()
        self._stage = self._open = None

    def shown(self, stage: Stage, state: WorldState) -> set[str]:
        """The objects that have segmentation pixels in the exo frame."""
        if self._open is None or stage != self._stage:
            self.close()
            scene = Scene(stage, self._settings)
            self._stage, self._open = stage, (scene, Cameras(scene.rig))
        scene, cameras = self._open
        scene.reset()
        scene.rig.set_base(state.pose)
        for piece in state.receptacles:
            share, is_open = scene.opening(piece.name), piece.door == OPEN
            if share is not None and (share >= OPEN_SHARE) != is_open:
                scene.set_opening(piece.name, float(is_open))
        scene.rig.refresh()
        props = {Prop(item.name, item.kind, item.color): item for item in state.objects}
        for prop, item in props.items():
            scene.carry(prop, _pose(scene, stage, state, prop, item))
        scene.rig.refresh()
        bodies = cameras.bodies_in_view()
        return {prop.name for prop in props if scene.props[prop] in bodies}


def _pose(scene: Scene, stage: Stage, state: WorldState, prop: Prop, item: ObjectState) -> Vector:
    """A state has no orientations, so each object is turned as the world would set it down."""
    for native in stage.layout.natives:
        if native.prop == prop:
            scene.carry(prop, scene.pose_in_file(prop))
            if math.dist(scene.footing_of(prop)[0], item.position) < _UNMOVED:
                return scene.pose_in_file(prop)
    under = stage.layout.receptacle_named.get(item.support)
    axes = (
        scene.frame_of(under.regions[0])[1]
        if under and under.regions
        else turn_about_z(state.pose.yaw)
    )
    return scene.upright(prop, np.array(item.position), axes)
