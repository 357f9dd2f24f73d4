"""Keeps exo frames and close-ups with their time and room, and makes no model call."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sbench_ros.core.model import Part, Picture
from sbench_ros.core.perception import WRIST
from sbench_ros.memory.arm import Arm, ArmOptions, Experience
from sbench_ros.memory.kit import ArmKit

_INDEX = "frames.json"
_THUMBNAIL = (80, 46)


@dataclass(frozen=True, eq=False)
class _StoredFrame:
    stamp: int
    room: str
    jpeg: bytes

    @cached_property
    def thumbnail(self) -> NDArray[np.int16]:
        return _thumbnail(self.jpeg)

    def distance(self, other: "_StoredFrame") -> int:
        return int(np.abs(self.thumbnail - other.thumbnail).sum(dtype=np.int32))


@lru_cache(maxsize=512)  # Views recur, and every query loads its context's frames again.
def _thumbnail(jpeg: bytes) -> NDArray[np.int16]:
    image = Image.open(io.BytesIO(jpeg)).convert("RGB")
    return np.asarray(image.resize(_THUMBNAIL, Image.Resampling.BOX), dtype=np.int16).ravel()


class Frames(Arm):
    """Stores frames. Over its budget, it drops the older of the two that look most alike."""

    Options = ArmOptions
    needs_images = True

    def __init__(self, kit: ArmKit) -> None:
        super().__init__(kit)
        self._kept: list[_StoredFrame] = []
        self._distances: dict[tuple[_StoredFrame, _StoredFrame], int] = {}

    def write(self, experience: Experience) -> None:
        for observation in experience.observations:
            for frame in observation.frames:
                if frame.camera != WRIST:
                    self._kept.append(_StoredFrame(experience.stamp, observation.room, frame.jpeg))
        while len(self._kept) > self.kit.frame_budget:
            self._kept.remove(self._most_redundant())

    def _most_redundant(self) -> _StoredFrame:
        known = self._distances
        self._distances = {
            pair: known[pair] if pair in known else _StoredFrame.distance(*pair)
            for pair in combinations(self._kept, 2)
        }
        older, _ = min(self._distances, key=self._distances.__getitem__)
        return older

    def read(self) -> Sequence[Part]:
        return [
            Picture(f"[t={kept.stamp}] {kept.room}", kept.jpeg, (kept.stamp,))
            for kept in self._kept
        ]

    def save(self) -> Mapping[str, bytes]:
        named = {f"frame-{number:03}.jpg": kept for number, kept in enumerate(self._kept)}
        index = [{"file": name, "t": kept.stamp, "room": kept.room} for name, kept in named.items()]
        files = {name: kept.jpeg for name, kept in named.items()}
        return files | {_INDEX: json.dumps(index, ensure_ascii=False, indent=1).encode()}

    def load(self, files: Mapping[str, bytes]) -> None:
        index = json.loads(files[_INDEX])
        self._kept = [_StoredFrame(e["t"], e["room"], files[e["file"]]) for e in index]
