"""Objects that the robot can carry: a drawing, fitted to the size that the catalogue gives."""

import re
from collections.abc import Callable, Mapping
from functools import cache

import mujoco
import numpy as np

from sbench_ros.core.catalogue import OBJECT_KINDS

from . import (
    _cleaning,
    _desk_and_shed,
    _electronics,
    _kitchen,
    _music,
    _ornaments,
    _pantry,
    _personal,
    _play_and_work,
    _sports,
    _wardrobe,
)
from ._body_model import BodyModel, attach, look_up, spread_mass

_DRAWINGS: Mapping[str, Callable[[BodyModel], None]] = {
    draw.__name__: draw
    for module in (
        *(_kitchen, _pantry, _personal, _wardrobe, _play_and_work, _desk_and_shed),
        *(_electronics, _sports, _music, _ornaments, _cleaning),
    )
    for draw in module.DRAWINGS
}


def add_object(spec: mujoco.MjSpec, name: str, kind: str, color: str) -> mujoco.MjsBody:
    """Add a body and free joint `name`, its main part painted `color`, its origin at its bottom.

    The collision box `{name}_grip` is a part that a parallel gripper can hold from above.
    """
    entry = look_up(OBJECT_KINDS, kind, "object kind")
    body = spec.worldbody.add_body(name=name)
    body.add_freejoint(name=name)
    solids = attach(spec, body, _fitted(kind), kind, color)
    spread_mass(solids, entry.mass)
    solids[0].name = f"{name}_grip"
    return body


@cache
def _fitted(kind: str) -> BodyModel:
    """The drawing of `kind`, stretched to fill its box. One with no solids collides as that box."""
    drawn = BodyModel()
    _DRAWINGS[re.sub("[ -]", "_", kind)](drawn)
    low, high = drawn.bounds()
    scale = 2 * np.array(OBJECT_KINDS[kind].half_size) / (high - low)
    origin = np.array([*(low + high)[:2] / 2, low[2]])
    shapes = {
        paint: [shape.at(*-origin).scaled(*scale) for shape in group]
        for paint, group in drawn.shapes.items()
    }
    solids = [
        ((a.clip(low, high) - origin) * scale, (b.clip(low, high) - origin) * scale)
        for a, b in drawn.solids or [(low, high)]
    ]
    return BodyModel(shapes, solids)
