"""Renders the robot's cameras, and finds which bodies are in a frame."""

import io
import math
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeVar

import mujoco
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sbench_ros.contract._perception import EXO, Frame
from sbench_ros.world._house import HEIGHT, WIDTH
from sbench_ros.world._scene import Scene

_QUALITY = 90
_FEWEST_PIXELS = 4
_KEPT = 2000

Result = TypeVar("Result")


class Cameras:
    """Owns the GL context. Arms replay one context, so results are kept by the state they show."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._renderer = mujoco.Renderer(scene.model, HEIGHT, WIDTH, max_geom=scene.model.ngeom)
        self._option = mujoco.MjvOption()
        self._option.sitegroup[:] = 0
        for flag in ("SHADOW", "REFLECTION", "SKYBOX", "HAZE"):
            self._renderer.scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{flag}")] = False
        self._kept: OrderedDict[tuple[str, bytes], Any] = OrderedDict()

    def close(self) -> None:
        self._renderer.close()

    def focal_length(self, camera: str) -> float:
        """In pixels."""
        field = float(self._scene.model.cam_fovy[self._scene.cameras[camera]])
        return HEIGHT / 2 / math.tan(math.radians(field) / 2)

    def pixels(self, camera: str) -> NDArray[Any]:
        """An RGB image."""
        self._renderer.update_scene(self._scene.data, self._scene.cameras[camera], self._option)
        image: NDArray[Any] = self._renderer.render()
        return image

    def frame(self, camera: str) -> Frame:
        def encode() -> Frame:
            jpeg = io.BytesIO()
            Image.fromarray(self.pixels(camera)).save(jpeg, "JPEG", quality=_QUALITY)
            return Frame(camera, jpeg.getvalue())

        return self._once(camera, encode)

    def bodies_in_view(self) -> frozenset[int]:
        """The top-level bodies that show in the exo frame, by segmentation pixels."""
        return self._once("segmentation", self._segment)

    def _segment(self) -> frozenset[int]:
        self._renderer.enable_segmentation_rendering()
        try:
            geoms = self.pixels(EXO)[..., 0]
        finally:
            self._renderer.disable_segmentation_rendering()
        model = self._scene.model
        per_geom = np.bincount(geoms[geoms >= 0], minlength=model.ngeom)
        per_body = np.bincount(model.body_rootid[model.geom_bodyid], per_geom)
        return frozenset(np.flatnonzero(per_body >= _FEWEST_PIXELS).tolist())

    def _once(self, what: str, make: Callable[[], Result]) -> Result:
        key = (what, self._scene.data.qpos.tobytes())
        result: Result = self._kept.pop(key) if key in self._kept else make()
        self._kept[key] = result
        if len(self._kept) > _KEPT:
            self._kept.popitem(last=False)
        return result
