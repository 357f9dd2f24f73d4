"""Close-ups: the exo camera turned to each receptacle ahead, and zoomed in on what lies there.

From the middle of a room a spoon covers some 40 pixels of the exo frame, too few to recognise it.
Which receptacles get a close-up depends on the robot's pose and the doors, never on the objects.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from sbench_ros.core.perception import EXO
from sbench_ros.world.arrays import Vector
from sbench_ros.world.box import Box
from sbench_ros.world.layout import Layout, Receptacle
from sbench_ros.world.physics.scene_editor import SceneEditor
from sbench_ros.world.profiling import metered
from sbench_ros.world.robot.culling import Culling, View
from sbench_ros.world.state import CLOSED, WorldState

WIDTH, HEIGHT = 1024, 400  # Of one close-up.

_MOST = 4
_WIDEST_TURN = math.radians(50)
_OBJECT_HEIGHT = 0.24
_MARGIN = 1.08
_WIDEST_FIELD = math.radians(60)  # From top to bottom.
_GAP = 6
_STRETCH = 0.75  # m to each side of where the robot works at a long counter.
_FLAG = mujoco.mjtRndFlag


class CloseUps:
    """Renders one image with a strip for each receptacle, from the leftmost to the rightmost."""

    def __init__(self, scene: SceneEditor, layout: Layout) -> None:
        self._scene, self._backend, self._layout = scene, scene.backend, layout
        self._culling = Culling(scene.backend, layout)
        self._option = mujoco.MjvOption()
        self._option.sitegroup[:] = 0

    def pixels(self, state: WorldState) -> NDArray[np.uint8] | None:
        """The RGB image, or None if no open receptacle is ahead."""
        gap = np.full((_GAP, WIDTH, 3), 255, np.uint8)
        rows = [row for strip in self._render(state) for row in (gap, strip)]
        return np.vstack(rows[1:]) if rows else None

    def geoms(self, state: WorldState) -> list[NDArray[np.int32]]:
        """For each strip, the id of the geom in each pixel, or -1."""
        self._renderer.enable_segmentation_rendering()
        try:
            return [strip[..., 0] for strip in self._render(state)]
        finally:
            self._renderer.disable_segmentation_rendering()

    def close(self) -> None:
        if renderer := self.__dict__.pop("_renderer", None):
            renderer.close()

    def _render(self, state: WorldState) -> Iterator[Any]:
        lens = self._backend.model.vis.global_
        eye, axes = self._backend.camera_pose(EXO)
        for corners in self._targets(state, eye, axes[:, 2]):
            camera, field, view = _aimed(eye, corners)
            usual, lens.fovy = lens.fovy, math.degrees(field)
            with metered("rendering"), self._culling.only_within(view):
                self._renderer.update_scene(self._backend.data, camera, self._option)
                lens.fovy = usual
                strip = self._renderer.render()
            yield strip

    def _targets(self, state: WorldState, eye: Vector, gaze: Vector) -> list[Vector]:
        """For each strip, the corners of the space that objects can take up."""
        found = []
        shown = (p for p in state.receptacles if p.room == state.room and p.door != CLOSED)
        pieces = (self._layout.receptacle_named[piece.name] for piece in shown)
        for corners in (each for piece in pieces for each in self._stretches(piece) if each):
            way = np.mean(corners, axis=0) - eye
            turn = math.remainder(
                math.atan2(way[1], way[0]) - math.atan2(gaze[1], gaze[0]), math.tau
            )
            if abs(turn) < _WIDEST_TURN:
                found.append((float(np.linalg.norm(way)), turn, np.array(corners)))
        nearest = sorted(found, key=lambda target: target[0])[:_MOST]
        return [corners for _, _, corners in sorted(nearest, key=lambda target: -target[1])]

    def _stretches(self, piece: Receptacle) -> Iterator[list[Vector]]:
        """The corners of all its regions, or of their parts before each place to stand."""
        for stand in piece.all_stands:
            corners = []
            for region in piece.regions:
                (origin, axes), area = self._scene.frame_of(region), region.area
                if piece.stands:
                    x, y, _ = (stand.target - origin) @ axes
                    area = area.shared_with(Box.around(x, y, _STRETCH, _STRETCH))
                if min(area.half_size) >= 0:
                    sides = (area.x_min, area.x_max), (area.y_min, area.y_max)
                    points = product(*sides, (0.0, _OBJECT_HEIGHT))
                    corners += [origin + axes @ point for point in points]
            yield corners

    @cached_property
    def _renderer(self) -> Any:
        model = self._backend.model
        size = model.vis.global_
        usual = size.offwidth, size.offheight
        size.offwidth, size.offheight = WIDTH, HEIGHT
        renderer = mujoco.Renderer(model, HEIGHT, WIDTH, max_geom=model.ngeom + 100)
        size.offwidth, size.offheight = usual
        for flag in (_FLAG.mjRND_SHADOW, _FLAG.mjRND_REFLECTION, _FLAG.mjRND_SKYBOX):
            renderer.scene.flags[flag] = False
        return renderer


def _aimed(eye: Vector, corners: Vector) -> tuple[Any, float, View]:
    """A level camera at `eye`, the vertical field in radians that holds the corners, its view."""
    camera = mujoco.MjvCamera()
    camera.lookat[:] = corners.mean(axis=0)
    way = camera.lookat - eye
    camera.distance = float(np.linalg.norm(way))
    forward = way / camera.distance
    camera.azimuth = math.degrees(math.atan2(forward[1], forward[0]))
    camera.elevation = math.degrees(math.asin(forward[2]))
    right = np.cross(forward, (0.0, 0.0, 1.0))
    right /= np.linalg.norm(right)
    x, y, z = ((corners - eye) @ axis for axis in (right, np.cross(right, forward), forward))
    z = np.maximum(z, 0.1)
    slope = max(np.abs(y / z).max(), np.abs(x / z).max() * HEIGHT / WIDTH)
    field = min(2 * math.atan(_MARGIN * slope), _WIDEST_FIELD)
    axes, high = np.column_stack([right, np.cross(forward, right), forward]), math.tan(field / 2)
    return camera, field, View(eye, axes, (high * WIDTH / HEIGHT, high))
