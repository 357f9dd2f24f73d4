"""What an arm is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, TypeVar

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.model import Part
from sbench_ros.core.perception import Item, LogEntry, Observation
from sbench_ros.core.tool import Tool

Call = TypeVar("Call", bound=Tool)


@dataclass(frozen=True)
class Utterance:
    """The user's words, and what the user pointed at while saying them."""

    text: str
    indicated: Item | None = None


@dataclass(frozen=True)
class Experience:
    """All that has happened since the last write: at most one skill, and what came with it."""

    stamp: int
    heard: tuple[Utterance, ...] = ()
    skill: Skill | None = None
    refusal: str = ""
    observations: tuple[Observation, ...] = ()
    log: tuple[LogEntry, ...] = ()  # Empty unless the arm is privileged.


class Writer(Protocol):
    """The model in its role as the writer of memory."""

    def __call__(self, system: str, parts: Sequence[Part], tool: type[Call]) -> Call | None:
        """Have the model call the tool. None after two invalid replies."""


@dataclass(frozen=True)
class ArmKit:
    """What every arm is built with."""

    writer: Writer
    takes_images: bool
    frame_budget: int
    cap: int | None = None  # How many entries to show.
    rooms: tuple[str, ...] = ()


class Arm(ABC):
    """One way of remembering. A new one is built for every unit of work."""

    privileged: ClassVar[bool] = False
    needs_images: ClassVar[bool] = False  # It is not run where its pictures would not be shown.
    tools: ClassVar[tuple[type[Tool], ...]] = ()  # Offered to the planner.
    lookups: ClassVar[tuple[type[Tool], ...]] = ()  # Read-only tools.
    sightings: ClassVar[tuple[type[Tool], ...]] = ()  # Tools that tell where things were seen.

    def __init__(self, kit: ArmKit) -> None:
        self.kit = kit

    @abstractmethod
    def write(self, experience: Experience) -> None:
        """Store an experience. Called after each subgoal, before the next decision."""

    @abstractmethod
    def read(self) -> Sequence[Part]:
        """What the planner is shown."""

    @abstractmethod
    def save(self) -> Mapping[str, bytes]:
        """The whole memory, as files by name."""

    @abstractmethod
    def load(self, files: Mapping[str, bytes]) -> None:
        """Restore what `save` returned."""

    def use(self, call: Tool, now: Observation) -> str:
        """Run one of its `tools`. The planner is shown the result once."""
        raise NotImplementedError(f"{type(self).__name__} offers tools, and needs a `use` method")

    def statements(self, text: str) -> Sequence[str]:
        """The lines of a text from `read` or `use` that state something: no headings or notices."""
        return [line for line in text.split("\n") if line.strip()]

    def hides_entries(self) -> bool:
        """Whether its tools may tell the planner more than `read` does, apart from `sightings`."""
        return bool(self.tools)

    def containers(self) -> Sequence[tuple[str, Item]]:
        """The containers that it can name, each with its room, for a planner that searches."""
        return ()
