"""What a house can hold: colours, kinds of object and kinds of receptacle.

Lengths are in metres and masses in kilograms. The 3D models are built to these numbers.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import inf
from types import MappingProxyType
from typing import Literal


@dataclass(frozen=True)
class ObjectKind:
    """A kind of thing that the robot can carry.

    `half_size` is half the bounding box of the object at rest; its origin is the bottom centre.
    """

    name: str
    group: str
    color: str
    half_size: tuple[float, float, float]
    mass: float


@dataclass(frozen=True)
class ReceptacleKind:
    """A kind of furniture that objects are put on or in.

    The origin is on the floor at the centre of the footprint, x runs along the width and the front
    faces -y. Objects are set down within `region` (x_min, x_max, y_min, y_max, door shut) at height
    `surface`, with `clearance` of free space above them.
    """

    name: str
    color: str
    width: float
    depth: float
    height: float
    region: tuple[float, float, float, float]
    surface: float
    relation: Literal["on", "in"] = "on"
    door: Literal["hinge", "slide"] | None = None
    clearance: float = inf


COLORS: Mapping[str, tuple[float, float, float]] = MappingProxyType(
    {
        "red": (0.86, 0.12, 0.11),
        "orange": (0.98, 0.52, 0.08),
        "yellow": (0.99, 0.86, 0.14),
        "green": (0.2, 0.64, 0.22),
        "teal": (0.08, 0.6, 0.6),
        "blue": (0.15, 0.36, 0.88),
        "purple": (0.54, 0.24, 0.74),
        "pink": (0.98, 0.55, 0.72),
        "brown": (0.55, 0.35, 0.19),
        "beige": (0.89, 0.78, 0.6),
        "white": (0.97, 0.97, 0.96),
        "gray": (0.5, 0.51, 0.53),
        "black": (0.1, 0.1, 0.11),
        "silver": (0.79, 0.81, 0.85),
    }
)

# By group: name, default colour, full size in centimetres, mass.
_Table = Mapping[str, tuple[tuple[str, str, tuple[float, float, float], float], ...]]

_BASIC_OBJECTS: _Table = {
    "food": (
        ("potato", "brown", (11.1, 6.7, 6.3), 0.2),
        ("apple", "green", (7.8, 7.8, 9.6), 0.18),
        ("egg", "white", (7.5, 5.6, 5.6), 0.06),
        ("tomato", "red", (7.8, 7.8, 6.8), 0.15),
        ("bread", "beige", (25.8, 7.5, 8.9), 0.3),
        ("banana", "yellow", (20.5, 8.5, 4.2), 0.13),
        ("carrot", "orange", (24, 5.9, 4.2), 0.1),
    ),
    "kitchen utensils": (
        ("knife", "black", (25, 4.5, 2), 0.12),
        ("spatula", "red", (25, 7.4, 1.9), 0.08),
        ("ladle", "silver", (25, 7.8, 5.7), 0.12),
        ("fork", "silver", (22, 4.6, 1), 0.05),
        ("spoon", "silver", (21, 5.2, 1.4), 0.05),
        ("whisk", "orange", (24.9, 7.1, 7.1), 0.08),
        ("rolling pin", "beige", (25, 5.2, 5.2), 0.3),
    ),
    "dishes": (
        ("bowl", "blue", (16, 16, 7), 0.25),
        ("plate", "white", (21, 21, 2.6), 0.3),
        ("cup", "yellow", (7.8, 7.8, 11), 0.1),
        ("mug", "red", (11.6, 7.8, 9.5), 0.25),
        ("wine glass", "silver", (7.8, 7.8, 17), 0.15),
        ("teapot", "purple", (21.7, 13, 13.2), 0.4),
    ),
    "clothes": (
        ("cloth", "orange", (19, 12.9, 3.6), 0.06),
        ("handkerchief", "pink", (15.1, 14.8, 2.4), 0.03),
        ("sock", "red", (19.9, 13.3, 2.3), 0.04),
        ("shirt", "green", (25, 21.1, 2.6), 0.15),
        ("shorts", "blue", (21, 19, 3), 0.15),
        ("glove", "purple", (19.9, 13.9, 2.4), 0.05),
        ("hat", "beige", (21, 18.9, 8.8), 0.1),
    ),
    "toiletries": (
        ("spray bottle", "blue", (10.9, 6.6, 22.8), 0.3),
        ("soap bottle", "pink", (8.5, 6.6, 16.5), 0.25),
        ("toothbrush", "green", (22, 2.4, 3.2), 0.03),
        ("toothpaste", "white", (19, 6, 3.8), 0.1),
        ("toilet paper", "white", (14.3, 10.7, 10.5), 0.12),
        ("comb", "black", (19, 5, 1), 0.03),
    ),
    "stationery": (
        ("pen", "blue", (19.4, 2.4, 2.2), 0.03),
        ("book", "red", (15.1, 5.1, 20), 0.4),
        ("pencil", "yellow", (22, 1.8, 1.6), 0.02),
        ("stapler", "black", (16, 4, 7.5), 0.2),
        ("ruler", "yellow", (25, 4.6, 0.9), 0.03),
        ("notepad", "yellow", (14, 7.8, 2.1), 0.08),
    ),
    "toys": (
        ("teddy bear", "brown", (15.6, 10.6, 18.7), 0.15),
        ("toy car", "red", (16.2, 7.8, 7.5), 0.12),
        ("rubber duck", "yellow", (13.8, 7.8, 11), 0.05),
        ("toy brick", "blue", (12, 6, 5), 0.05),
        ("toy rocket", "white", (11, 11, 21), 0.12),
        ("toy train", "green", (17.1, 7.8, 11), 0.2),
    ),
    "tools": (
        ("hammer", "orange", (25, 12.2, 3.2), 0.45),
        ("screwdriver", "yellow", (23, 3.6, 3.6), 0.1),
        ("wrench", "silver", (23.1, 6.2, 1.2), 0.25),
        ("pliers", "red", (21.1, 7.6, 1.8), 0.2),
        ("saw", "orange", (25, 7.8, 2), 0.25),
        ("drill", "yellow", (22, 7, 19), 0.6),
    ),
}

_FURTHER_OBJECTS: _Table = {
    "food": (
        ("pear", "green", (7.6, 7.6, 13), 0.18),
        ("cheese", "yellow", (14, 10, 6), 0.2),
        ("doughnut", "pink", (12, 12, 4.2), 0.07),
        ("pineapple", "yellow", (11, 11, 22), 0.6),
    ),
    "kitchen utensils": (
        ("grater", "silver", (10, 7.5, 20), 0.2),
        ("saucepan", "red", (25, 14, 8.5), 0.45),
    ),
    "dishes": (
        ("jug", "blue", (16, 11, 18), 0.4),
        ("kettle", "red", (20, 15, 20), 0.5),
    ),
    "clothes": (
        ("scarf", "red", (24, 18, 2.6), 0.1),
        ("tie", "blue", (25, 7.5, 2.2), 0.04),
        ("boot", "brown", (19, 7.6, 20), 0.4),
    ),
    "toiletries": (
        ("hairbrush", "purple", (23, 7.6, 4.2), 0.08),
        ("razor", "blue", (17, 6.4, 3), 0.03),
        ("towel", "teal", (22, 16, 7.5), 0.25),
        ("perfume bottle", "pink", (13, 5.5, 13), 0.2),
    ),
    "stationery": (
        ("scissors", "orange", (21, 10, 1.6), 0.08),
        ("envelope", "beige", (20, 13, 1.4), 0.02),
        ("eraser", "pink", (10, 4.5, 2.4), 0.04),
        ("tape dispenser", "green", (16, 6, 10), 0.3),
    ),
    "toys": (
        ("spinning top", "red", (13, 13, 14), 0.12),
        ("toy plane", "blue", (20, 21, 9), 0.12),
        ("toy boat", "red", (19, 7.6, 20), 0.12),
    ),
    "tools": (
        ("paintbrush", "red", (23, 7, 2.4), 0.08),
        ("tape measure", "yellow", (17, 4.5, 8.5), 0.2),
        ("trowel", "green", (25, 7.4, 4), 0.18),
    ),
    "electronics": (
        ("phone", "black", (16, 7.8, 1.4), 0.18),
        ("remote control", "gray", (20, 5.6, 2.4), 0.12),
        ("laptop", "silver", (24, 19, 16), 0.6),
        ("camera", "black", (14, 10, 10), 0.4),
        ("headphones", "red", (19, 19, 7), 0.2),
        ("radio", "teal", (20, 7, 21), 0.5),
        ("game controller", "white", (17, 11.5, 4.6), 0.2),
        ("computer mouse", "gray", (18, 7, 4), 0.1),
    ),
    "sports gear": (
        ("tennis ball", "yellow", (7.6, 7.6, 7.6), 0.06),
        ("ping-pong paddle", "red", (25, 15, 2.4), 0.16),
        ("dumbbell", "purple", (22, 9, 7.8), 0.6),
        ("shuttlecock", "white", (10, 10, 13), 0.02),
        ("rugby ball", "brown", (22, 13, 13), 0.35),
        ("bowling pin", "white", (7.6, 7.6, 22.6), 0.4),
        ("flying disc", "orange", (20, 20, 2.6), 0.15),
    ),
    "musical instruments": (
        ("drum", "red", (17, 17, 13), 0.35),
        ("flute", "silver", (25, 3.2, 3), 0.15),
        ("trumpet", "yellow", (25, 9, 11), 0.45),
        ("tambourine", "orange", (19, 19, 4.5), 0.2),
        ("xylophone", "blue", (24, 15, 4.6), 0.35),
        ("ukulele", "orange", (25, 11.5, 4), 0.3),
        ("harmonica", "blue", (15, 4.6, 3), 0.1),
        ("maraca", "red", (22, 7.8, 7.8), 0.1),
    ),
    "ornaments": (
        ("vase", "blue", (11, 11, 21), 0.4),
        ("candle", "red", (9, 9, 18), 0.2),
        ("picture frame", "brown", (15, 7.5, 19), 0.25),
        ("snow globe", "red", (11, 11, 14), 0.35),
        ("trophy", "yellow", (17, 10, 20), 0.4),
        ("hourglass", "brown", (10, 10, 18), 0.25),
        ("figurine", "white", (10, 7.5, 20), 0.25),
    ),
    "cleaning supplies": (
        ("sponge", "yellow", (13, 7.8, 5), 0.03),
        ("dustpan", "blue", (25, 18, 5.5), 0.15),
        ("scrubbing brush", "green", (17, 6.6, 8), 0.15),
        ("feather duster", "pink", (25, 10, 7), 0.07),
        ("bucket", "red", (17, 17, 22), 0.3),
        ("squeegee", "yellow", (22, 20, 3), 0.15),
        ("plunger", "red", (11, 11, 22.6), 0.3),
    ),
}

BASIC_KINDS: tuple[str, ...] = tuple(row[0] for rows in _BASIC_OBJECTS.values() for row in rows)
"""The kinds that the task families draw from. Any change to them changes the named suites."""

OBJECT_KINDS: Mapping[str, ObjectKind] = MappingProxyType(
    {
        name: ObjectKind(name, group, color, (x / 200, y / 200, z / 200), mass)
        for table in (_BASIC_OBJECTS, _FURTHER_OBJECTS)
        for group, rows in table.items()
        for name, color, (x, y, z), mass in rows
    }
)

# The regions of containers start well behind the front wall, which would hide flat objects.
_RECEPTACLES = (
    ReceptacleKind("countertop", "white", 2.0, 0.66, 1.02, (-0.95, 0.95, -0.29, 0.27), 0.9),
    ReceptacleKind("dining table", "brown", 1.6, 1.0, 1.05, (-0.75, 0.75, -0.46, 0.3), 0.75),
    ReceptacleKind("coffee table", "gray", 1.2, 0.65, 0.42, (-0.54, 0.54, -0.27, 0.27), 0.42),
    ReceptacleKind("side table", "brown", 1.0, 0.56, 1.06, (-0.46, 0.28, -0.24, 0.24), 0.6),
    ReceptacleKind("desk", "gray", 1.5, 0.8, 1.24, (-0.7, 0.7, -0.36, 0.2), 0.75),
    ReceptacleKind("sofa", "teal", 2.0, 0.92, 0.88, (-0.76, 0.76, -0.41, 0.16), 0.45),
    ReceptacleKind("bed", "blue", 2.0, 1.0, 0.95, (-0.42, 0.88, -0.42, 0.42), 0.52),
    ReceptacleKind(
        "shelf", "brown", 1.2, 0.46, 1.62, (-0.55, 0.55, -0.21, 0.19), 0.8, clearance=0.45
    ),
    ReceptacleKind("laundry basket", "beige", 0.96, 0.72, 0.58, (-0.4, 0.4, -0.17, 0.3), 0.2, "in"),
    ReceptacleKind("box", "brown", 1.0, 0.8, 0.56, (-0.38, 0.38, -0.14, 0.34), 0.16, "in"),
    ReceptacleKind("sink", "white", 1.1, 0.76, 1.24, (-0.4, 0.4, -0.18, 0.22), 0.82, "in"),
    ReceptacleKind(
        "cabinet", "brown", 0.62, 0.62, 1.36, (-0.27, 0.27, -0.22, 0.27), 0.78, "in", "hinge", 0.52
    ),
    ReceptacleKind(
        "fridge", "silver", 0.62, 0.66, 1.6, (-0.26, 0.26, -0.22, 0.28), 0.8, "in", "hinge", 0.5
    ),
    ReceptacleKind(
        "drawer", "beige", 1.0, 0.66, 1.0, (-0.44, 0.44, -0.15, 0.24), 0.66, "in", "slide", 0.3
    ),
)

RECEPTACLE_KINDS: Mapping[str, ReceptacleKind] = MappingProxyType(
    {kind.name: kind for kind in _RECEPTACLES}
)


def basic_kinds(further: Collection[str] = ()) -> Mapping[str, ObjectKind]:
    """The part of the catalogue that has the basic kinds and those in `further`."""
    names = {*BASIC_KINDS, *further}
    return {name: kind for name, kind in OBJECT_KINDS.items() if name in names}


def object_kind(name: str, kinds: Mapping[str, ObjectKind] = OBJECT_KINDS) -> ObjectKind:
    """The object kind of that name, or a plain block if `kinds` has none.

    For an object of an episode, pass its `SceneSpec.kinds`.
    """
    return kinds.get(name) or ObjectKind(name, "", "gray", (0.035, 0.03, 0.03), 0.1)


def receptacle_kind(name: str) -> ReceptacleKind:
    """The receptacle kind of that name, or a plain plinth if the catalogue has none."""
    stand_in = ReceptacleKind(name, "gray", 1.3, 0.7, 0.6, (-0.62, 0.62, -0.32, 0.32), 0.6)
    return RECEPTACLE_KINDS.get(name) or stand_in
