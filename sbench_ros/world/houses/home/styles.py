"""Which colours suit which furniture and rooms."""

import random
from collections import Counter
from dataclasses import dataclass

from sbench_ros.core.catalogue import ReceptacleKind

Color = tuple[float, float, float]

TRIM: Color = (0.98, 0.97, 0.94)
CREAM: Color = (0.95, 0.91, 0.82)
ACCENTS: tuple[Color, ...] = (
    (0.66, 0.3, 0.26),
    (0.27, 0.4, 0.58),
    (0.36, 0.52, 0.4),
    (0.8, 0.62, 0.28),
    (0.5, 0.37, 0.52),
    (0.24, 0.5, 0.54),
    (0.78, 0.48, 0.34),
)

_WALLS = (
    (0.98, 0.93, 0.82),
    (0.8, 0.88, 0.95),
    (0.82, 0.9, 0.8),
    (0.97, 0.86, 0.82),
    (0.98, 0.92, 0.72),
    (0.89, 0.86, 0.93),
    (0.79, 0.91, 0.89),
    (0.92, 0.91, 0.88),
)
_WOODS = ((0.82, 0.64, 0.43), (0.68, 0.48, 0.32), (0.87, 0.75, 0.57), (0.69, 0.6, 0.51))
_CARPETS = ((0.76, 0.71, 0.63), (0.6, 0.65, 0.72), (0.63, 0.69, 0.61), (0.75, 0.65, 0.64))
_STONES = ((0.84, 0.82, 0.77), (0.68, 0.72, 0.75), (0.8, 0.62, 0.5), (0.72, 0.79, 0.77))
_WET = ("kitchen", "bath", "toilet", "utility", "laundry", "pantry")
_PLAYROOMS = ("child", "play", "nursery")
_WOODEN = ("brown", "beige", "white", "gray")
_UNITS = ("white", "beige", "teal", "gray")
_FURNITURE = {
    "countertop": _UNITS,
    "dining table": ("brown", "beige"),
    "coffee table": _WOODEN,
    "side table": _WOODEN,
    "desk": _WOODEN,
    "sofa": ("teal", "blue", "green", "gray", "beige", "red", "orange"),
    "bed": ("blue", "teal", "green", "purple", "red"),
    "shelf": _WOODEN,
    "laundry basket": ("beige", "white", "brown"),
    "box": ("brown",),
    "sink": _UNITS,
    "cabinet": (*_WOODEN, "teal"),
    "fridge": ("silver", "white", "red"),
    "drawer": (*_WOODEN, "blue"),
}
_PLAYFUL = ("yellow", "pink", "blue", "green", "orange")


def furniture_color(
    kind: ReceptacleKind, room: str, used: Counter[tuple[str, str]], rng: random.Random
) -> str:
    """One that the house has least of in that kind. `used` counts kinds with their colours."""
    options = _FURNITURE.get(kind.name, (kind.color,))
    if any(word in room for word in _PLAYROOMS) and kind.name in (
        "bed",
        "box",
        "cabinet",
        "drawer",
        "shelf",
    ):
        options = _PLAYFUL
    if options is _UNITS:  # Those of one room match.
        options = tuple(color for color in _UNITS if used[f"units in {room}", color]) or _UNITS
    color = min(rng.sample(options, len(options)), key=lambda color: used[kind.name, color])
    used[kind.name, color] += 1
    used[f"units in {room}", color] += _FURNITURE.get(kind.name) is _UNITS
    return color


@dataclass(frozen=True)
class RoomStyle:
    """How a room is decorated. `dado` covers the lower part of the walls, if it is not empty."""

    floor: str
    floor_color: Color
    paper: str
    wall_color: Color
    dado: str
    accent: Color  # Of the curtains and the rug.
    has_rug: bool
    is_wet: bool


def is_wet_room(room: str) -> bool:
    return any(word in room for word in _WET)


def room_style(seed: int, room: str) -> RoomStyle:
    """A room's use is read from its name. All the floorboards of a house are of one wood."""
    wood, rng = random.Random(f"{seed}:wood").choice(_WOODS), random.Random(f"{seed}:{room}:style")
    is_wet = is_wet_room(room)
    floors, papers = ("boards", "boards", "parquet"), ("plain", "stripes", "lattice", "sprigs")
    dado = rng.choice(("panels", "", ""))
    if is_wet:
        floors, papers, dado = ("tiles", "tiles", "chequers"), ("plain",) * 4, "tiles"
    elif any(word in room for word in _PLAYROOMS):
        floors, papers = ("carpet", "carpet", "boards"), ("dots", "dots", "stripes", "sprigs")
    elif "bed" in room or "guest" in room:
        floors = ("carpet", "carpet", "boards")
    elif "hall" in room:
        floors, dado = ("chequers", "parquet", "boards"), "panels"
    floor = rng.choice(floors)
    colors = {"carpet": _CARPETS, "tiles": _STONES, "chequers": _STONES}.get(floor, (wood,))
    return RoomStyle(
        floor=floor,
        floor_color=rng.choice(colors),
        paper=rng.choice(papers),
        wall_color=rng.choice(_WALLS),
        dado=dado,
        accent=rng.choice(ACCENTS),
        has_rug=not is_wet or "bath" in room,
        is_wet=is_wet,
    )
