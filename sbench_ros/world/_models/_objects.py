"""Objects that the robot can carry."""

from typing import Any

import mujoco

from sbench_ros.contract._catalogue import OBJECT_KINDS

from ._sketch import TINT, Sketch, attach, look_up, spread_mass


def add_object(spec: mujoco.MjSpec, name: str, kind: str, color: str) -> Any:
    """Add a free body `name`, its main part painted `color`, with its origin at its bottom."""
    entry = look_up(OBJECT_KINDS, kind, "object kind")
    x, y, z = entry.half_size
    sketch = Sketch()
    sketch.block(TINT, (-x, x), (-y, y), (0, 2 * z))
    body = spec.worldbody.add_body(name=name)
    body.add_freejoint(name=name)
    spread_mass(attach(spec, body, sketch, kind, color), entry.mass)
    return body
