"""The `blind` arm, a lower bound: no memory."""

from collections.abc import Mapping, Sequence

from sbench_ros.core.model import Part
from sbench_ros.memory.arm import Arm, ArmOptions, Experience


class Blind(Arm):
    Options = ArmOptions

    def write(self, experience: Experience) -> None:
        pass

    def read(self) -> Sequence[Part]:
        return ()

    def save(self) -> Mapping[str, bytes]:
        return {}

    def load(self, files: Mapping[str, bytes]) -> None:
        pass
