"""The house that episodes are set in: a drawn one, or a scene."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sbench_ros.core.catalogue import BASIC_KINDS, RECEPTACLE_KINDS
from sbench_ros.core.perception import RECOGNISABLE
from sbench_ros.episodes.houses import find_house
from sbench_ros.episodes.schema import House
from sbench_ros.world.layout import NAMING, UNKNOWN_KIND, Layout, Receptacle

if TYPE_CHECKING:
    from sbench_ros.episodes.generation.visibility import RoomViews

# What may stand in each room. The first few are surfaces, of which every room gets one.
_FURNITURE = {
    "kitchen": ("countertop", "dining table", "shelf", "sink", "fridge", "cabinet", "drawer"),
    "living room": ("sofa", "coffee table", "side table", "shelf", "box", "cabinet", "drawer"),
    "bedroom": ("bed", "side table", "desk", "laundry basket", "drawer", "cabinet"),
    "study": ("desk", "shelf", "sofa", "box", "drawer", "cabinet"),
    "dining room": ("dining table", "side table", "shelf", "cabinet", "fridge", "drawer"),
    "bathroom": ("countertop", "shelf", "sink", "laundry basket", "cabinet", "drawer"),
    "hall": ("side table", "coffee table", "shelf", "box", "drawer", "cabinet"),
    "guest room": ("bed", "sofa", "coffee table", "desk", "laundry basket", "box", "fridge"),
}
_MOST_IN_A_ROOM = 3
_ROOMS_WITH_DOORS = 3
_SMALLEST_AREA = 0.1  # m²
_ROOMY_AREA = 0.5
_HEADROOM = 0.27
_EGGS_AN_OBJECT = 3  # Most objects cover at least so many times the pixels of an egg.


@dataclass(frozen=True)
class HouseSite:
    """`house` is what an episode's file says of it."""

    house: dict[str, Any]
    layout: Layout

    @classmethod
    def of(cls, house: dict[str, Any], folder: Path) -> "HouseSite":
        house = house | {"naming": NAMING} if "molmospaces" in house else house
        return cls(house, find_house(House.model_validate(house), folder))

    @cached_property
    def rooms(self) -> list[str]:
        return list(self.layout.room_named)

    @cached_property
    def usable(self) -> list[Receptacle]:
        """The receptacles that any object fits and that can be named, the largest first."""
        return [
            piece
            for piece in sorted(self.layout.receptacles, key=area_of, reverse=True)
            if area_of(piece) >= _SMALLEST_AREA
            and not piece.starts_open
            and piece.kind != UNKNOWN_KIND
        ]

    @cached_property
    def pieces(self) -> list[Receptacle]:
        """One of each kind, since a rule names a kind."""
        largest: dict[str, Receptacle] = {}
        for piece in self.usable:
            largest.setdefault(piece.kind, piece)
        return sorted(largest.values(), key=lambda piece: piece.name)

    @cached_property
    def sources(self) -> list[Receptacle]:
        """Surfaces for queries to start on. Each wish is kept unless none would be left."""
        layout = self.layout
        kinds = [piece.kind for piece in layout.receptacles]
        rooms = [piece.room for piece in self.pieces if not piece.doors]
        wishes: tuple[Callable[[Receptacle], bool], ...] = (
            lambda piece: not self.rooms_in_view(piece.room)[1:],
            lambda piece: bool(layout.scene) or piece.room == self.rooms[0],
            lambda piece: kinds.count(piece.kind) == 1,  # So that the user can name it.
            lambda piece: area_of(piece) >= _ROOMY_AREA,
            lambda piece: rooms.count(piece.room) > 1,  # For distractors.
        )
        sources = [piece for piece in self.pieces if self.is_in_view(piece)]
        for wish in wishes:
            sources = list(filter(wish, sources)) or sources
        return sources

    @cached_property
    def passed_rooms(self) -> list[str]:
        """The rooms that a drive from the first room to the last shows in passing."""
        return [] if self.layout.scene else self.rooms[1:-1]

    def is_in_view(self, piece: Receptacle, *, smallest: bool = False) -> bool:
        """Whether most things on it, or even the `smallest`, show from its room's pose."""
        if self.layout.scene:
            pixels = self._views.egg_pixels.get(piece.name, 0)
            return pixels * (1 if smallest else _EGGS_AN_OBJECT) >= RECOGNISABLE
        return piece.relation == "on" and not piece.doors

    def rooms_in_view(self, room: str) -> list[str]:
        """A room, and those that its pose shows through an opening."""
        return [room, *sorted(self._views.other_rooms[room] if self.layout.scene else ())]

    @cached_property
    def unknown_objects(self) -> list[str]:
        """A scene's objects of unknown kind. Any might be what a request or a rule speaks of."""
        return [n.prop.name for n in self.layout.natives if n.prop.kind == UNKNOWN_KIND]

    def has_kind(self, kind: str) -> bool:
        """Whether a scene has something that a person might call so, as a coffee mug a mug."""
        return any(f" {native.prop.kind}".endswith(f" {kind}") for native in self.layout.natives)

    @cached_property
    def free_kinds(self) -> list[str]:
        """Of the basic kinds, those that the scene does not have already."""
        return [kind for kind in BASIC_KINDS if not self.has_kind(kind)]

    @cached_property
    def _views(self) -> "RoomViews":
        from sbench_ros.episodes.generation.visibility import render_views  # It imports MuJoCo.

        return render_views(self.layout)


def area_of(piece: Receptacle) -> float:
    tall = (region.area for region in piece.regions if region.clearance > _HEADROOM)
    return max((4 * area.x_max * area.y_max for area in tall), default=0.0)


def draw_site(rng: random.Random) -> HouseSite:
    """Five or six rooms in any order, with no kind of furniture twice.

    The first room has a roomy surface and another receptacle, and three others have a container.
    """
    count = rng.randint(5, 6)
    while True:
        rooms = _furnish(rng.sample(list(_FURNITURE), count), rng)
        doors = [[RECEPTACLE_KINDS[kind].door for kind in room] for room in rooms.values()]
        if (
            all(rooms.values())
            and len(doors[0]) > 1
            and sum(map(any, doors[1:])) >= _ROOMS_WITH_DOORS
        ):
            site = HouseSite.of({"seed": rng.randrange(10**6), "rooms": rooms}, Path())
            if any(area_of(source) >= _ROOMY_AREA for source in site.sources):
                return site


def _furnish(labels: list[str], rng: random.Random) -> dict[str, list[str]]:
    """A room for which no surface is left stays empty."""
    rooms: dict[str, list[str]] = {label: [] for label in labels}
    left = set(RECEPTACLE_KINDS)
    for turn in range(_MOST_IN_A_ROOM):
        for label in rng.sample(labels, len(labels)):
            options = [kind for kind in _FURNITURE[label] if kind in left]
            if turn == 0:
                options = [kind for kind in options if RECEPTACLE_KINDS[kind].relation == "on"]
            if options and (turn == 0 or (rooms[label] and rng.random() < 0.8)):
                rooms[label].append(kind := rng.choice(options))
                left.remove(kind)
    return {label: rng.sample(kinds, len(kinds)) for label, kinds in rooms.items()}
