"""Renders the robot's camera frames, and finds which bodies are in them."""

import hashlib
import io
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from sbench_ros.core.perception import EXO, Frame
from sbench_ros.world.backends.base import SimBackend

_QUALITY = 90
_FEWEST_PIXELS = 4
_CACHE_SIZE = 2000

Result = TypeVar("Result")


class Cameras:
    """The robot's cameras. Arms replay one context, so results are cached by what they show."""

    def __init__(self, backend: SimBackend) -> None:
        self._backend = backend
        self._cache: OrderedDict[tuple[str, bytes], Any] = OrderedDict()

    def frame(self, camera: str) -> Frame:
        def encode() -> Frame:
            jpeg = io.BytesIO()
            Image.fromarray(self._backend.pixels(camera)).save(jpeg, "JPEG", quality=_QUALITY)
            return Frame(camera, jpeg.getvalue())

        return self._cached(camera, encode)

    def bodies_in_view(self) -> frozenset[int]:
        """The top-level bodies that show in the exo frame, by segmentation pixels."""
        return self._cached("segmentation", self._segment)

    def _segment(self) -> frozenset[int]:
        model, geoms = self._backend.model, self._backend.geoms_in_view(EXO)
        per_geom = np.bincount(geoms.ravel() + 1, minlength=model.ngeom + 1)[1:]
        per_body = np.bincount(model.body_rootid[model.geom_bodyid], per_geom)
        return frozenset(np.flatnonzero(per_body >= _FEWEST_PIXELS).tolist())

    def _cached(self, what: str, make: Callable[[], Result]) -> Result:
        key = (what, hashlib.blake2b(self._backend.data.qpos.tobytes()).digest())
        result: Result = self._cache.pop(key) if key in self._cache else make()
        self._cache[key] = result
        if len(self._cache) > _CACHE_SIZE:
            self._cache.popitem(last=False)
        return result
