"""The state of a house while its life is drawn, and the steps that have been written so far."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sbench_ros.core.catalogue import OBJECT_KINDS
from sbench_ros.core.perception import Point
from sbench_ros.episodes.generation.builder import UnsuitableError
from sbench_ros.episodes.generation.house_site import HouseSite
from sbench_ros.episodes.life.twinned import SIDES, Twinned, for_side
from sbench_ros.episodes.life.wording import Wording
from sbench_ros.episodes.resolved import OUTSIDE
from sbench_ros.skills.executors.instant import DROPPED
from sbench_ros.world.box import Box
from sbench_ros.world.houses.packing import spot_in
from sbench_ros.world.layout import Receptacle

USER = "user"
ROLES = (USER, "child", "guest")

_LARGEST = (0.13, 0.106, 0.115)  # Half the size of a box that any object fits.
_WAKING, _BEDTIME = 7 * 60, 22 * 60 + 30  # Minutes.
_MINUTES_A_STEP = 5

_Spot = tuple[int, Box]


@dataclass(eq=False)
class Thing:
    """One object's history. In each twin, that history may be another object's."""

    kind: Twinned | str
    color: str = ""  # Of one among look-alikes.
    piece: Receptacle | None = None
    room: str = ""  # Empty outside the house. With no `piece`, it is on the floor.

    @property
    def name(self) -> Twinned | str:
        return f"{self.color} {self.kind}" if self.color else self.kind

    @property
    def is_shut_away(self) -> bool:
        return bool(self.piece and self.piece.doors)

    def size(self, side: int) -> Point:
        return OBJECT_KINDS[for_side(self.kind, side)].half_size


class Household:
    """Both twins' steps. Each method that writes a step returns its index.

    Nothing happens in the start room, which therefore looks the same in both twins.
    """

    def __init__(self, site: HouseSite, rng: random.Random, split: str) -> None:
        self.site, self.rng, self.words = site, rng, Wording(rng, split)
        in_first_room = (p for p in site.usable if p.room == site.rooms[0] and site.is_in_view(p))
        if not (sources := site.sources if site.layout.scene else [*in_first_room]):
            raise UnsuitableError
        self.source = sources[0]
        in_view = site.rooms_in_view(self.source.room)
        pieces = [piece for piece in site.usable if piece.room not in in_view]
        self.containers = [piece for piece in pieces if piece.doors]
        self.open_pieces = [piece for piece in pieces if not piece.doors]
        self.surfaces = [piece for piece in pieces if site.is_in_view(piece, smallest=True)]
        self.things: list[Thing] = []
        self.objects: dict[Twinned | str, dict[str, Any]] = {}
        self.steps: list[dict[str, Any]] = []
        self.ends: list[int] = []  # For each step, the prompts up to its end.
        self.room, self.day, self.prompts = site.rooms[0], 0, 0
        self._dawn, self._minutes, self._clock = 0, 0, dict[str, Any]()
        self._spots: dict[str, dict[object, Sequence[_Spot]]] = {p.name: {} for p in site.usable}
        for native in site.layout.natives:
            if native.spot and native.support in self._spots:
                self._spots[native.support][native.body] = [(native.region, native.spot)] * 2

    @property
    def prompts_today(self) -> int:
        return self.prompts - self._dawn

    def begin_day(self) -> None:
        self.day, self._dawn, self._minutes = self.day + 1, self.prompts, 0
        self._clock = {"day": self.day}

    def pass_time(self) -> None:
        """Give the next step a new time."""
        paced = _WAKING + _MINUTES_A_STEP * self.prompts_today + self.rng.randrange(_MINUTES_A_STEP)
        self._minutes = min(max(self._minutes, paced), _BEDTIME)
        self._clock["time"] = self.time_in(0)

    def time_in(self, minutes: int) -> str:
        return "{:02}:{:02}".format(*divmod(self._minutes + minutes, 60))

    def add(self, thing: Thing, places: Sequence[Receptacle] = ()) -> Thing:
        """Make it one of the episode's objects: at one of these places, or else outside."""
        at = self.place_for([thing], places) if places else None
        self._settle(thing, at)
        self.things.append(thing)
        looks = {"kind": thing.kind, "color": thing.color} if thing.color else {}
        self.objects[thing.name] = looks | {"at": at.name if at else OUTSIDE}
        return thing

    def count_at(self, piece: Receptacle) -> int:
        return len(self._spots[piece.name])

    def fits(self, things: Sequence[Thing], piece: Receptacle) -> bool:
        """Whether they fit in both twins. In the open, space must remain for a query's answer."""
        spare = [] if piece.doors else [_LARGEST]
        return all(
            self.has_space(piece, [*(t.size(side) for t in things), *spare], side, things)
            for side in SIDES
        )

    def has_space(
        self, piece: Receptacle, sizes: Iterable[Point], side: int, gone: Sequence[Thing] = ()
    ) -> bool:
        """Whether objects of these sizes fit, one after the other, once some have gone."""
        taken = self._taken(piece, side, gone)
        for size in sizes:
            if (spot := spot_in(piece.regions, size, taken)) is None:
                return False
            taken[spot[0]].append(spot[1])
        return True

    def place_for(self, things: Sequence[Thing], options: Iterable[Receptacle]) -> Receptacle:
        """A random option where none of them is, and all fit. Raises `UnsuitableError`."""
        others = [piece for piece in options if all(thing.piece is not piece for thing in things)]
        self.rng.shuffle(others)
        if found := next((piece for piece in others if self.fits(things, piece)), None):
            return found
        raise UnsuitableError

    def say(self, text: Twinned, means: dict[str, Any] | None = None, by: Any = USER) -> int:
        speaker = {} if by == USER else {"by": by}
        return self._write({"say": text, **speaker, "means": means or {"act": "talk"}}, 1)

    def go(self, room: str) -> int:
        self.room = room
        return self._write({"go": room}, 1)

    def reach(self, room: str) -> None:
        """Drive there unless it is there, so that the drive is no part of the next step."""
        if room != self.room:
            self.go(room)

    def work_door(self, action: str, piece: Receptacle) -> int:
        self.reach(piece.room)
        return self._write({action: piece.name}, 1)

    def move(self, thing: Thing, to: Receptacle, mishap: str = "") -> int:
        """The robot moves it. A door must be open already."""
        self.reach(origin := thing.room)
        if mishap == DROPPED:
            self._settle(thing, None, origin)
        elif not mishap:
            self._settle(thing, to)
        self.room, outcome = to.room, {"outcome": mishap} if mishap else {}
        return self._write({"move": thing.name, "to": to.name, **outcome}, 2 + (origin != to.room))

    def someone_moves(self, thing: Thing, to: Receptacle | None) -> int:
        """Someone moves it, or takes it out of the house. Doors stay shut."""
        was_seen = self._is_in_view(thing)
        self._settle(thing, to)
        step = {"someone_moves": thing.name, "to": to.name if to else OUTSIDE}
        return self._write(step, int(was_seen or self._is_in_view(thing)))

    def someone_brings_near(self, thing: Thing, goal: Receptacle) -> None:
        """Someone sets it in the open in the goal's room, if there is space, to save a drive."""
        near = (p for p in self.open_pieces if p.room == goal.room and p is not goal)
        if roomy := [piece for piece in near if self.fits([thing], piece)]:
            self.someone_moves(thing, self.rng.choice(roomy))

    def _is_in_view(self, thing: Thing) -> bool:
        return thing.room == self.room and not thing.is_shut_away

    def _write(self, step: dict[str, Any], prompts: int) -> int:
        self.steps.append(self._clock | step)
        self._clock, self.prompts = {}, self.prompts + prompts
        self.ends.append(self.prompts)
        return len(self.steps) - 1

    def _taken(self, piece: Receptacle, side: int, gone: Sequence[Thing]) -> list[list[Box]]:
        spots = [each[side] for thing, each in self._spots[piece.name].items() if thing not in gone]
        return [[box for at, box in spots if at == region] for region in range(len(piece.regions))]

    def _settle(self, thing: Thing, piece: Receptacle | None, room: str = "") -> None:
        """Give it the spot that the compiler will."""
        if thing.piece:
            del self._spots[thing.piece.name][thing]
        if piece:
            found = [
                spot_in(piece.regions, thing.size(s), self._taken(piece, s, ())) for s in SIDES
            ]
            if len(spots := [spot for spot in found if spot]) < len(SIDES):
                raise UnsuitableError
            self._spots[piece.name][thing] = spots
        thing.piece, thing.room = piece, piece.room if piece else room
