"""The plan of a house as plain data. Skills and loaders read this, never the simulator."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from sbench_ros.contract._perception import Pose


@dataclass(frozen=True)
class Box:
    """A rectangle along the axes."""

    x_min: float
    x_max: float
    y_min: float
    y_max: float

    @classmethod
    def around(cls, x: float, y: float, half_x: float, half_y: float) -> "Box":
        return cls(x - half_x, x + half_x, y - half_y, y + half_y)

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x_min + self.x_max) / 2, (self.y_min + self.y_max) / 2

    def shrunk(self, margin: float) -> "Box":
        return Box(
            self.x_min + margin, self.x_max - margin, self.y_min + margin, self.y_max - margin
        )

    def contains(self, x: float, y: float) -> bool:
        return self.x_min <= x <= self.x_max and self.y_min <= y <= self.y_max


@dataclass(frozen=True)
class Room:
    """A room. The robot stops at `pose`; nothing is dropped on the `keep_clear` floor."""

    name: str
    bounds: Box
    pose: Pose
    keep_clear: tuple[Box, ...]


@dataclass(frozen=True)
class Receptacle:
    """A piece of furniture, which the robot works at from `stand`."""

    name: str
    kind: str
    color: str
    room: str
    pose: Pose
    stand: Pose


@dataclass(frozen=True)
class Layout:
    """Rooms in a chain, each with a door to the next."""

    seed: int
    rooms: tuple[Room, ...]
    receptacles: tuple[Receptacle, ...]

    @cached_property
    def room_named(self) -> dict[str, Room]:
        return {room.name: room for room in self.rooms}

    @cached_property
    def receptacle_named(self) -> dict[str, Receptacle]:
        return {receptacle.name: receptacle for receptacle in self.receptacles}

    @property
    def receptacle_kinds(self) -> list[str]:
        """Sorted, so that the list says nothing of where each stands."""
        return sorted({receptacle.kind for receptacle in self.receptacles})

    def room_at(self, x: float, y: float) -> Room | None:
        return next((room for room in self.rooms if room.bounds.contains(x, y)), None)

    def rooms_between(self, start: str, goal: str) -> list[Room]:
        """The rooms that are passed on the way, in order."""
        names = list(self.room_named)
        first, last = names.index(start), names.index(goal)
        direction = 1 if last >= first else -1
        return [self.rooms[index] for index in range(first + direction, last, direction)]

    def object_id(self, name: str) -> str:
        return self._opaque("o", name)

    def receptacle_id(self, name: str) -> str:
        return self._opaque("r", name)

    def _opaque(self, prefix: str, name: str) -> str:
        return prefix + hashlib.sha256(f"{self.seed}:{prefix}:{name}".encode()).hexdigest()[:6]


@dataclass(frozen=True, order=True)
class Prop:
    """An object that may be put in the house."""

    name: str
    kind: str
    color: str


@dataclass(frozen=True)
class Stage:
    """All that is compiled into one model: a house, and every prop of a pair of twins."""

    layout: Layout
    props: tuple[Prop, ...]
