"""The base of arms whose memory is a list of stamped lines."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from sbench_ros.core.model import Part, Stamped
from sbench_ros.memory.arm import Arm, ArmOptions
from sbench_ros.memory.kit import ArmKit

_STAMP = re.compile(r"^\[t=(\d{1,9})\]")


def one_line(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().split())


class LinesArm(Arm):
    Options: ClassVar[type[ArmOptions] | None] = ArmOptions
    file_name: ClassVar[str]

    def __init__(self, kit: ArmKit) -> None:
        super().__init__(kit)
        self.lines: list[str] = []

    def append(self, stamp: int, texts: Iterable[str]) -> None:
        """Add each text as one stamped line, so that none can forge a stamp."""
        for text in texts:
            if words := one_line(text):
                self.lines.append(Stamped(f"[t={stamp}] {words}", stamp))

    def read(self) -> Sequence[Part]:
        return self.lines

    def save(self) -> Mapping[str, bytes]:
        return {self.file_name: "".join(f"{line}\n" for line in self.lines).encode()}

    def load(self, files: Mapping[str, bytes]) -> None:
        lines = files[self.file_name].decode().splitlines()
        self.lines = [Stamped(line, *map(int, _STAMP.findall(line))) for line in lines]
