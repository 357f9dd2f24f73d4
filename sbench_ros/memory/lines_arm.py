"""The base of arms whose memory is a list of stamped lines."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from sbench_ros.core.model import Part
from sbench_ros.memory.arm import Arm, ArmKit


def one_line(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().split())


class LinesArm(Arm):
    file_name: ClassVar[str]

    def __init__(self, kit: ArmKit) -> None:
        super().__init__(kit)
        self.lines: list[str] = []

    def append(self, stamp: int, texts: Iterable[str]) -> None:
        """Add each text as one stamped line, so that none can forge a stamp."""
        for text in texts:
            if words := one_line(text):
                self.lines.append(f"[t={stamp}] {words}")

    def read(self) -> Sequence[Part]:
        return tuple(self.lines)

    def save(self) -> Mapping[str, bytes]:
        return {self.file_name: "".join(f"{line}\n" for line in self.lines).encode()}

    def load(self, files: Mapping[str, bytes]) -> None:
        self.lines = files[self.file_name].decode().splitlines()
