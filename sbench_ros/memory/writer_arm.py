"""The base of arms in which a model writes the memory, after every step or every few."""

from abc import abstractmethod
from collections.abc import Sequence

from pydantic import Field

from sbench_ros.memory.arm import Arm, ArmOptions, Experience
from sbench_ros.memory.kit import ArmKit

_MOST_AT_ONCE = 100


class WriterOptions(ArmOptions):
    every: int = Field(default=1, ge=1, le=_MOST_AT_ONCE)  # Steps of a context for each call.


class WriterArm(Arm):
    def __init__(self, kit: ArmKit) -> None:
        super().__init__(kit)
        self.every = self.kit.options["every"]

    def write(self, experience: Experience) -> None:
        self.write_many([experience])

    @abstractmethod
    def write_many(self, experiences: Sequence[Experience]) -> None:
        """Have the model write these, in one call."""
