"""The record: all that the robot perceived, as sentences and frames, step by step."""

import hashlib
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from sbench_ros.core.files import decode, read_record
from sbench_ros.core.model import Part, Picture, Stamped
from sbench_ros.core.perception import WRIST
from sbench_ros.memory.arm import Experience
from sbench_ros.memory.narration import Narrator

_FILE = "record.json"


@dataclass(frozen=True)
class Step:
    """One experience in the record. `views` has the room and the file name of each frame."""

    stamp: int
    sentences: tuple[str, ...]
    views: tuple[tuple[str, str], ...] = ()

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    @property
    def lines(self) -> list[Stamped]:
        """Its sentences as the planner is shown them, each with its time."""
        return [Stamped(f"[t={self.stamp}] {words}", self.stamp) for words in self.sentences]


class _StoredRecord(BaseModel):
    format: int = 1
    steps: list[Step]
    narrator: Narrator


class Record:
    """The steps so far. With `frames`, it also keeps each different frame once."""

    def __init__(self, *, frames: bool = False) -> None:
        self.steps: list[Step] = []
        self.lines: list[Stamped] = []  # Of all the steps.
        self._keeps_frames, self._frames, self._narrator = frames, dict[str, bytes](), Narrator()

    def add(self, experience: Experience) -> Step:
        views = {}
        for observation in experience.observations if self._keeps_frames else ():
            for frame in (frame for frame in observation.frames if frame.camera != WRIST):
                name = f"{hashlib.sha256(frame.jpeg).hexdigest()[:16]}.jpg"
                views[name], self._frames[name] = observation.room, frame.jpeg
        sentences = (" ".join(words.split()) for words in self._narrator.sentences(experience))
        step = Step(experience.stamp, tuple(sentences), tuple((r, n) for n, r in views.items()))
        self.steps.append(step)
        self.lines += step.lines
        return step

    def since(self, stamp: int) -> list[Step]:
        """The steps from a stamp on."""
        return self.steps[bisect_left(self.steps, stamp, key=lambda step: step.stamp) :]

    def parts(self, step: Step) -> list[Part]:
        """A step as the planner is shown it: its lines, and then its frames."""
        pictures = (
            Picture(f"[t={step.stamp}] {room}", self._frames[name], (step.stamp,))
            for room, name in step.views
        )
        return [*step.lines, *pictures]

    def save(self) -> dict[str, bytes]:
        stored = _StoredRecord(steps=self.steps, narrator=self._narrator)
        return self._frames | {_FILE: stored.model_dump_json(indent=1).encode()}

    def load(self, files: Mapping[str, bytes]) -> None:
        stored = read_record(_StoredRecord, decode(files[_FILE], _FILE), _FILE)
        self.steps, self._narrator = stored.steps, stored.narrator
        self.lines = [line for step in self.steps for line in step.lines]
        self._frames = {name: files[name] for step in self.steps for _, name in step.views}
