"""Renders the robot's camera frames, and finds which bodies are in them."""

import hashlib
import io
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sbench_ros.core.perception import CLOSE_UP, EXO, Frame
from sbench_ros.world.backends.base import HEIGHT, WIDTH
from sbench_ros.world.layout import Layout
from sbench_ros.world.physics.scene_editor import SceneEditor
from sbench_ros.world.robot.close_ups import CloseUps
from sbench_ros.world.robot.concealment import concealing
from sbench_ros.world.robot.culling import Culling, View
from sbench_ros.world.robot.render_cache import RenderCache
from sbench_ros.world.state import WorldState

_QUALITY = 90
_FEWEST_PIXELS = 4

Result = TypeVar("Result")


class Cameras:
    """The robot's cameras. `name` tells their scene from others that have the same cache."""

    def __init__(
        self, scene: SceneEditor, layout: Layout, cache: RenderCache | None = None, name: str = ""
    ) -> None:
        self._backend, self._culling = scene.backend, Culling(scene.backend, layout)
        self._close_ups = CloseUps(scene, layout)
        self._concealing = partial(concealing, scene, layout)
        self._cache, self._name = cache, hashlib.sha256(name.encode()).digest()

    def close(self) -> None:
        self._close_ups.close()

    def frame(self, camera: str) -> Frame:
        return self._cached(camera, lambda: _encoded(camera, self.pixels(camera)))

    def close_ups(self, state: WorldState) -> tuple[Frame, ...]:
        """The frame of close-ups, if any receptacle is ahead."""

        def encode() -> tuple[Frame, ...]:
            with self._concealing():
                pixels = self._close_ups.pixels(state)
            return () if pixels is None else (_encoded(CLOSE_UP, pixels),)

        return self._cached(CLOSE_UP, encode)

    def largest_views(self, state: WorldState) -> NDArray[np.int64]:
        """For each top-level body, the most pixels that it has in the exo frame or a close-up."""
        with self._concealing():
            strips = self._close_ups.geoms(state)
        views = [self._geoms(), *strips]
        return np.max([self._pixels_by_body(view) for view in views], axis=0).astype(np.int64)

    def bodies_in_view(self) -> frozenset[int]:
        """The top-level bodies that show in the exo frame, by segmentation pixels."""
        return self._cached("segmentation", self._segment)

    def pixels(self, camera: str) -> NDArray[np.uint8]:
        with self._concealing(), self._culling.only_within(self._view(camera)):
            return self._backend.pixels(camera)

    def _geoms(self) -> NDArray[np.int32]:
        with self._concealing(), self._culling.only_within(self._view(EXO)):
            return self._backend.geoms_in_view(EXO)

    def _view(self, camera: str) -> View:
        focal = 2 * self._backend.focal_length(camera)
        return View(*self._backend.camera_pose(camera), (WIDTH / focal, HEIGHT / focal))

    def _segment(self) -> frozenset[int]:
        per_body = self._pixels_by_body(self._geoms())
        return frozenset(np.flatnonzero(per_body >= _FEWEST_PIXELS).tolist())

    def _pixels_by_body(self, geoms: NDArray[np.int32]) -> Any:
        model = self._backend.model
        per_geom = np.bincount(geoms.ravel() + 1, minlength=model.ngeom + 1)[1:]
        return np.bincount(model.body_rootid[model.geom_bodyid], per_geom, model.nbody)

    def _cached(self, what: str, make: Callable[[], Result]) -> Result:
        shown = self._name + what.encode() + self._backend.data.qpos.tobytes()
        return self._cache.get(hashlib.sha256(shown).digest(), make) if self._cache else make()


def _encoded(camera: str, pixels: NDArray[np.uint8]) -> Frame:
    jpeg = io.BytesIO()
    Image.fromarray(pixels).save(jpeg, "JPEG", quality=_QUALITY)
    return Frame(camera, jpeg.getvalue())
