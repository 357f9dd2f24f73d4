"""What an arm is told, and what it must do."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.model import Part
from sbench_ros.core.perception import Item, LogEntry, Observation, Perception
from sbench_ros.core.tool import Tool
from sbench_ros.memory.kit import ArmKit


@dataclass(frozen=True)
class Utterance:
    """Someone's words, and what they pointed at while saying them."""

    text: str
    indicated: Item | None = None
    speaker: str = "user"  # A role. Requests are always the user's.


@dataclass(frozen=True)
class Experience:
    """All that has happened since the last write: at most one skill, and what came with it."""

    stamp: int
    heard: tuple[Utterance, ...] = ()
    skill: Skill | None = None
    refusal: str = ""
    observations: tuple[Observation, ...] = ()
    log: tuple[LogEntry, ...] = ()  # Empty unless the arm is privileged.
    time: str = ""  # Such as "Tuesday (day 2), 08:15", where the episode has times.


@dataclass(frozen=True)
class Cue:
    """What a memory is recalled by, before each decision."""

    request: str  # What the user asked.
    observation: Observation  # What the robot perceives now.
    budget: int | None = None  # The most tokens that will be shown, if there is a limit.
    indicated: Item | None = None  # What the user pointed at.
    asked_at: int = 0  # Experiences from this stamp on belong to the request itself.
    time: str = ""  # When the request was made, where the episode has times.

    @property
    def text(self) -> str:
        """The request, with the name of what was pointed at: a text to search by."""
        pointed = self.indicated and f"{self.indicated.color} {self.indicated.kind}"
        return f"{self.request} ({pointed})" if pointed else self.request


class ArmOptions(BaseModel):
    """The base of an arm's `Options`: a pydantic model that refuses unknown names."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Arm(ABC):
    """One way of remembering. A new one is built for every unit of work.

    It defines `recall` or `read`. With both, `read` gives all that `recall` chooses from.
    """

    Options: ClassVar[type[ArmOptions] | None] = None  # With it, options are checked and filled in.
    privileged: ClassVar[bool] = False
    needs_images: ClassVar[bool] = False  # It is not run where its pictures would not be shown.
    needs_model: ClassVar[bool] = False  # It is not run with an agent that has only rules.
    tools: ClassVar[tuple[type[Tool], ...]] = ()  # Offered to the planner, as are `lookups`.
    lookups: ClassVar[tuple[type[Tool], ...]] = ()  # Read-only tools.
    sightings: ClassVar[tuple[type[Tool], ...]] = ()  # Tools that tell where things were seen.
    keeps_results: ClassVar[bool] = True  # Those of `lookups` are shown until the request ends.

    selects: ClassVar[bool] = False  # It has a `recall(cue)` of its own. This is set for it.
    only_appends: ClassVar[bool] = False  # No write changes what `read` gave before.

    every = 1  # In a context, `write_many` gets so many experiences at a time.

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if not all(isinstance(tools, tuple | list) for tools in (cls.tools, cls.lookups)):
            raise TypeError(f"{cls.__name__}: `tools` and `lookups` are tuples, such as (Search,)")
        cls.tools = tuple(dict.fromkeys((*cls.tools, *cls.lookups)))
        # Beside `read`, a method of that name with other parameters is the arm's own helper.
        takes_cue = (
            inspect.unwrap(cls.read) is Arm.read
            or "cue" in inspect.signature(cls.recall).parameters
        )
        cls.selects = takes_cue and inspect.unwrap(cls.recall) is not Arm.recall

    def __init__(self, kit: ArmKit) -> None:
        if self.Options:  # The kit need not have come with the defaults.
            kit = replace(kit, options=vars(self.Options.model_validate(kit.options)))
        self.kit = kit

    @classmethod
    def prepare(cls, options: Mapping[str, Any]) -> str | None:
        """Fetch what it needs before a run, or raise. Returns the version of any library."""
        return None

    @classmethod
    def shows_pictures(cls, options: Mapping[str, Any], perception: Perception) -> bool:
        """Whether it needs its pictures shown, with these options."""
        return cls.needs_images

    @abstractmethod
    def write(self, experience: Experience) -> None:
        """Store an experience. Called after each subgoal, before the next decision."""

    def write_many(self, experiences: Sequence[Experience]) -> None:
        """Store `every` experiences, or fewer if a decision is due."""
        for experience in experiences:
            self.write(experience)

    def recall(self, cue: Cue) -> Sequence[Part]:
        """What the planner is shown. Beyond the cue's budget, only the last parts are."""
        return self.read()

    def read(self) -> Sequence[Part]:
        """The whole memory. An arm that needs no cue shows the planner this."""
        return ()

    @abstractmethod
    def save(self) -> Mapping[str, bytes]:
        """The whole memory, as files by name."""

    @abstractmethod
    def load(self, files: Mapping[str, bytes]) -> None:
        """Restore what `save` returned."""

    def close(self) -> None:  # noqa: B027
        """Release what it holds open. Its unit has ended."""

    def use(self, call: Tool, now: Observation) -> str:
        """Run one of its `tools`, and return the result for the planner."""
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
