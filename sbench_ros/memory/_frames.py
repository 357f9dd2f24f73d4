"""Keeps exo frames with their time and room, to be looked at again. It makes no model call."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.spatial.distance import pdist

from sbench_ros.contract._model import Part, Picture
from sbench_ros.contract._perception import EXO
from sbench_ros.memory._arm import Arm, ArmKit, Experience

_INDEX = "frames.json"
_THUMBNAIL = (80, 46)


@dataclass(frozen=True)
class _Kept:
    stamp: int
    room: str
    jpeg: bytes

    @cached_property
    def thumbnail(self) -> NDArray[np.float64]:
        image = Image.open(io.BytesIO(self.jpeg)).convert("RGB")
        return np.asarray(image.resize(_THUMBNAIL, Image.Resampling.BOX), dtype=float).ravel()


class Frames(Arm):
    """Over its budget, it forgets the older of the two frames that look most alike."""

    def __init__(self, kit: ArmKit) -> None:
        super().__init__(kit)
        self._kept: list[_Kept] = []

    def write(self, experience: Experience) -> None:
        for observation in experience.observations:
            for frame in observation.frames:
                if frame.camera == EXO:
                    self._kept.append(_Kept(experience.stamp, observation.room, frame.jpeg))
        while len(self._kept) > self.kit.frame_budget:
            distances = pdist(np.array([kept.thumbnail for kept in self._kept]), "cityblock")
            older, _ = np.triu_indices(len(self._kept), 1)
            del self._kept[int(older[distances.argmin()])]

    def read(self) -> Sequence[Part]:
        if not self.kit.takes_images:
            return ()
        return [Picture(f"[t={kept.stamp}] {kept.room}", kept.jpeg) for kept in self._kept]

    def save(self) -> Mapping[str, bytes]:
        named = {f"frame-{number:03}.jpg": kept for number, kept in enumerate(self._kept)}
        index = [{"file": name, "t": kept.stamp, "room": kept.room} for name, kept in named.items()]
        files = {name: kept.jpeg for name, kept in named.items()}
        return files | {_INDEX: json.dumps(index, ensure_ascii=False, indent=1).encode()}

    def load(self, files: Mapping[str, bytes]) -> None:
        index = json.loads(files[_INDEX])
        self._kept = [_Kept(entry["t"], entry["room"], files[entry["file"]]) for entry in index]
