"""Which colours suit which furniture and rooms."""

import random
from collections import Counter

from sbench_ros.core.catalogue import ReceptacleKind

_WOODEN = ("brown", "beige", "white", "gray")
_FURNITURE = {
    "countertop": ("white", "beige", "teal", "blue", "green"),
    "dining table": ("brown", "beige"),
    "coffee table": _WOODEN,
    "side table": _WOODEN,
    "desk": _WOODEN,
    "sofa": ("teal", "blue", "green", "gray", "beige", "red", "orange"),
    "bed": ("blue", "teal", "green", "purple", "red"),
    "shelf": _WOODEN,
    "laundry basket": ("beige", "white", "brown"),
    "box": ("brown",),
    "sink": ("white", "teal", "blue", "beige"),
    "cabinet": (*_WOODEN, "teal", "green"),
    "fridge": ("silver", "white", "red"),
    "drawer": (*_WOODEN, "blue"),
}
_PLAYFUL = ("yellow", "pink", "blue", "green", "orange")


def furniture_color(
    kind: ReceptacleKind, room: str, used: Counter[tuple[str, str]], rng: random.Random
) -> str:
    """One that the house has least of in that kind. `used` counts kinds with their colours."""
    options = _FURNITURE.get(kind.name, (kind.color,))
    if "child" in room and kind.name in ("bed", "box", "cabinet", "drawer", "shelf"):
        options = _PLAYFUL
    color = min(rng.sample(options, len(options)), key=lambda color: used[kind.name, color])
    used[kind.name, color] += 1
    return color
