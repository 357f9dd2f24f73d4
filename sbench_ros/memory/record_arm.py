"""The base of arms that keep the record, and differ in what they show of it."""

from collections.abc import Mapping, Sequence
from typing import Any

from sbench_ros.core.model import Part
from sbench_ros.core.perception import Perception
from sbench_ros.memory.arm import Arm, ArmOptions, Experience
from sbench_ros.memory.kit import ArmKit
from sbench_ros.memory.record import Record


class FrameOptions(ArmOptions):
    frames: bool | None = None  # By default, where only frames show where things lie.


class RecordArm(Arm):
    """It keeps frames if its options are `FrameOptions` that ask for them."""

    only_appends = True

    def __init__(self, kit: ArmKit) -> None:
        super().__init__(kit)
        self.record = Record(frames=self.shows_pictures(self.kit.options, kit.perception))

    @classmethod
    def shows_pictures(cls, options: Mapping[str, Any], perception: Perception) -> bool:
        wanted = options.get("frames", False)
        return perception == "camera" if wanted is None else bool(wanted)

    def write(self, experience: Experience) -> None:
        self.record.add(experience)

    def read(self) -> Sequence[Part]:
        return self.record.lines

    def save(self) -> Mapping[str, bytes]:
        return self.record.save()

    def load(self, files: Mapping[str, bytes]) -> None:
        self.record.load(files)
