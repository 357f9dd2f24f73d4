"""A set of rivals: facts of one ability that look alike, of which a query asks for one.

Each fact has a *slot*, which is its history, and a *label*, by which a request names it. The twins
have the same histories, and differ in which label has which. A *story* is the steps that make a
slot's fact, or replace it. A slot that is *blank* never gets one, so its label cannot be answered.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, ClassVar

from sbench_ros.episodes.life.household import Household, Thing
from sbench_ros.episodes.life.twinned import SIDES, Twinned, dealt
from sbench_ros.episodes.life.wording import Wording
from sbench_ros.world.layout import Receptacle


class Pace(Enum):
    """How often a set's facts are replaced."""

    ONCE = auto()  # They are made on the first day, and stay.
    SELDOM = auto()  # Less and less often, so that a life of any length has facts of every age.
    DAILY = auto()


class Pause(Enum):
    """What a story yields between two of its scenes."""

    A_WHILE = auto()
    OVERNIGHT = auto()  # On the first day, this too is only a while.


Story = Iterator[Pause]


@dataclass(frozen=True)
class Fact:
    """What a slot's last story made true. `answer` tells it from the set's other facts."""

    answer: object
    expect: dict[str, Any]
    evidence: Sequence[int]
    channels: Sequence[str]
    moves: Sequence[tuple[Thing, Receptacle]] = ()  # For which there must be space.
    is_indirect: bool = False  # Whether a step of its evidence shares no noun with the request.


@dataclass(frozen=True)
class Request:
    """What both twins are asked. `shown` are on the start room's table, whatever became of them."""

    text: Twinned
    means: dict[str, Any]
    chance: float
    shown: Sequence[Thing] = ()
    keys: dict[str, Any] = field(default_factory=dict)  # More of the query's.


@dataclass(frozen=True, eq=False)
class Question:
    """A query that could be asked, with each twin's fact. None is a blank."""

    rivals: "RivalSet"
    label: str
    facts: tuple[Fact | None, ...]
    day: int = 0  # That it is about, if it names one.


class RivalSet(ABC):
    ability: ClassVar[str]
    family: ClassVar[str]

    def __init__(
        self, house: Household, pace: Pace, labels: Sequence[str], *, has_blank: bool = False
    ) -> None:
        self.house, self.pace, self.labels = house, pace, dealt(labels)
        self.slots = range(len(labels) - has_blank)
        self.facts: dict[int, Fact] = {}
        self.events: list[int] = []  # Every step that supports some answer, or once did.
        self.unfinished: set[int] = set()  # The slots whose stories have begun, and not ended.

    @abstractmethod
    def story(self, slot: int) -> Story:
        """Write a slot's next story, and end with `conclude`."""

    @abstractmethod
    def request(self, question: Question, words: Wording) -> Request: ...

    def note(self, step: int) -> int:
        self.events.append(step)
        return step

    def conclude(self, slot: int, fact: Fact) -> None:
        self.facts[slot] = fact
        self.unfinished.discard(slot)

    def unused(self, options: Iterable[Any]) -> list[Any]:
        """The options that are no slot's answer, so that a new fact has an answer of its own."""
        answers = [fact.answer for fact in self.facts.values()]
        return [option for option in options if option not in answers]

    def questions(self) -> Iterator[Question]:
        return self.questions_on(self.facts)

    def questions_on(self, facts: dict[int, Fact], day: int = 0) -> Iterator[Question]:
        """One for each label whose answers differ, if three of the facts are there as rivals."""
        for slot, label in enumerate(self.labels):
            slots = [(slot + side) % len(self.labels) for side in SIDES]
            is_known = all(s in facts or s not in self.slots for s in slots)
            if (
                len(facts) >= min(3, len(self.slots))
                and is_known
                and not self.unfinished & {*slots}
            ):
                first, second = (facts.get(each) for each in slots)
                if not (first and second and first.answer == second.answer):
                    yield Question(self, label.values[0], (first, second), day)
