"""What the ideal solver knows: all that the robot perceived, and the meaning of what it heard."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.perception import HELD, Item, Observation, Point
from sbench_ros.core.skills import PLACING
from sbench_ros.episodes.resolved import NamedPlace, SentenceMeaning


@dataclass(frozen=True)
class Percept:
    """One event: words, or a skill, with the observations that came with it."""

    means: SentenceMeaning | None = None
    skill: Skill = field(default_factory=Skill)
    observations: tuple[Observation, ...] = ()
    day: int = 0


@dataclass(frozen=True)
class KnownReceptacle:
    id: str
    kind: str
    room: str
    position: Point
    door: str
    first_door: str

    def fits(self, place: NamedPlace) -> bool:
        return self.kind == place.kind and place.room in ("", self.room)


@dataclass(frozen=True)
class KnownPlace:
    """Where an object was from some time on. `at` is a receptacle's id, or empty for the floor."""

    time: int
    at: str
    room: str
    by_robot: bool = False


@dataclass(frozen=True)
class KnownObject:
    id: str
    kind: str
    color: str
    places: tuple[KnownPlace, ...]

    def is_called(self, words: str) -> bool:
        return words in (self.kind, f"{self.color} {self.kind}")

    @property
    def place(self) -> KnownPlace:
        return self.places[-1]


@dataclass
class KnownWorld:
    """The sum of the percepts so far. `time` counts them."""

    time: int = 0
    receptacles: dict[str, KnownReceptacle] = field(default_factory=dict)
    objects: dict[str, KnownObject] = field(default_factory=dict)
    heard: list[tuple[int, SentenceMeaning]] = field(default_factory=list)
    skills: list[Skill] = field(default_factory=list)
    views: dict[str, tuple[Item, ...]] = field(default_factory=dict)  # The last of each room.
    seen_in: dict[str, tuple[Item, ...]] = field(default_factory=dict)  # Each object's last view.
    days: list[int] = field(default_factory=list)  # That of each percept.
    room: str = ""
    held: str = ""

    @classmethod
    def of(cls, percepts: Iterable[Percept]) -> Self:
        known = cls()
        for percept in percepts:
            known.perceive(percept)
        return known

    def fork(self) -> Self:
        """A copy that changes independently."""
        copied: dict[str, Any] = {
            k: v.copy() for k, v in vars(self).items() if isinstance(v, dict | list)
        }
        return replace(self, **copied)

    def perceive(self, percept: Percept) -> None:
        self.time += 1
        self.days.append(percept.day)
        if percept.means:
            self.heard.append((self.time, percept.means))
        if percept.skill.name:
            self.skills.append(percept.skill)
        for observation in percept.observations:
            self._see(observation, percept.skill)

    @property
    def moves(self) -> list[tuple[KnownObject, KnownPlace]]:
        """The robot's own placements, in order."""
        made = ((o, place) for o in self.objects.values() for place in o.places if place.by_robot)
        return sorted(made, key=lambda move: move[1].time)

    def _see(self, observation: Observation, skill: Skill) -> None:
        self.room, carried, self.held = observation.room, self.held, ""
        self.views[self.room] = observation.inventory
        for item in observation.inventory:
            if item.is_receptacle:
                known = self.receptacles.get(item.id)
                if not known or known.door != item.door:
                    first = known.first_door if known else item.door
                    details = (item.kind, self.room, item.position, item.door, first)
                    self.receptacles[item.id] = KnownReceptacle(item.id, *details)
            elif item.relation == HELD:
                self.held = item.id
            else:
                self.seen_in[item.id] = observation.inventory
                self._note(
                    item, by_robot=skill.name in PLACING and item.id in (carried, skill.target)
                )
        self.held = self.held or (carried if observation.holding else "")

    def _note(self, item: Item, *, by_robot: bool) -> None:
        places = known.places if (known := self.objects.get(item.id)) else ()
        if by_robot or not places or (places[-1].at, places[-1].room) != (item.support, self.room):
            place = KnownPlace(self.time, item.support, self.room, by_robot and bool(item.support))
            self.objects[item.id] = KnownObject(item.id, item.kind, item.color, (*places, place))
