"""Draws the rooms and furniture of a home, the house that a life is set in."""

import random
from pathlib import Path

from sbench_ros.core.catalogue import RECEPTACLE_KINDS
from sbench_ros.episodes.generation.house_site import HouseSite
from sbench_ros.world.layout import HOME

# A room gets one kind from each group, and none twice. An empty name leaves the place free.
_HALL = (("dining table", "desk"), ("side table", "shelf"), ("box", "", ""))
_ROOMS = {
    "kitchen": (("countertop",), ("fridge",), ("sink",), ("drawer", "shelf")),
    "living room": (
        ("sofa",),
        ("coffee table",),
        ("cabinet", "drawer"),
        ("shelf", "side table", "cabinet"),
    ),
    "bedroom": (
        ("bed",),
        ("side table",),
        ("drawer", "cabinet"),
        ("cabinet", "laundry basket", "drawer"),
    ),
    "child's room": (("bed",), ("box",), ("desk", "shelf"), ("drawer", "cabinet")),
    "bathroom": (("sink",), ("shelf",), ("cabinet", "drawer"), ("laundry basket", "drawer", "")),
    "study": (("desk",), ("shelf",), ("drawer", "cabinet"), ("cabinet", "box", "")),
    "dining room": (
        ("dining table",),
        ("cabinet", "drawer"),
        ("side table", "shelf"),
        ("drawer", "shelf", ""),
    ),
    "guest room": (
        ("bed", "bed", "sofa"),
        ("side table", "desk"),
        ("drawer", "cabinet"),
        ("cabinet", "box", "coffee table", "", ""),
    ),
    "utility room": (
        ("shelf", "countertop"),
        ("laundry basket",),
        ("cabinet", "fridge"),
        ("sink", "box", "drawer"),
    ),
    "workshop": (("desk",), ("shelf", "box"), ("drawer",), ("cabinet", "box", "")),
    "playroom": (("coffee table",), ("box",), ("sofa", "shelf"), ("drawer", "cabinet")),
}
_ALWAYS = 6  # Every home has the first so many of those rooms.
_WIDEST = 5.1  # m of furniture in a room. More would make it too large to believe.
_WITH_DOORS, _ROOMS_WITH_DOORS = 10, 6
_WITHOUT_DOORS, _ROOMS_WITH_TWO_SURFACES = 19, 5


def draw_home(rng: random.Random) -> HouseSite:
    """A hall with a roomy surface and no doors, and eight or nine rooms of up to four pieces."""
    names = [*_ROOMS][:_ALWAYS] + rng.sample([*_ROOMS][_ALWAYS:], rng.randint(2, 3))
    while True:
        rooms = {name: _furnish(_ROOMS[name], rng) for name in names}
        if _has_enough(rooms):
            break
    rooms = {"hall": _furnish(_HALL, rng)} | rooms
    return HouseSite.of({"seed": rng.randrange(10**6), "plan": HOME, "rooms": rooms}, Path())


def _furnish(groups: tuple[tuple[str, ...], ...], rng: random.Random) -> list[str]:
    while True:
        kinds = [kind for kind in dict.fromkeys(map(rng.choice, groups)) if kind]
        if sum(RECEPTACLE_KINDS[kind].width for kind in kinds) < _WIDEST:
            return kinds


def _has_enough(rooms: dict[str, list[str]]) -> bool:
    kinds = [[RECEPTACLE_KINDS[name] for name in room] for room in rooms.values()]
    doors = [sum(kind.door is not None for kind in room) for room in kinds]
    surfaces = [sum(kind.relation == "on" for kind in room) for room in kinds]
    return (
        sum(doors) >= _WITH_DOORS
        and sum(map(bool, doors)) >= _ROOMS_WITH_DOORS
        and sum(map(len, kinds)) - sum(doors) >= _WITHOUT_DOORS
        and sum(count > 1 for count in surfaces) >= _ROOMS_WITH_TWO_SURFACES
    )
