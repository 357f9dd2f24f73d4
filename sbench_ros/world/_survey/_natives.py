"""The objects that a scene already has, and those that come from asset files."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import mujoco
import numpy as np

from sbench_ros.world._geometry import measure, point_of
from sbench_ros.world._layout import Box, Native, Prop, Quaternion, Shape
from sbench_ros.world._loading import attach_asset
from sbench_ros.world._rig import Vector
from sbench_ros.world._survey._census import Census, compile_file
from sbench_ros.world._survey._colors import color_of
from sbench_ros.world._survey._floors import Floors
from sbench_ros.world._survey._furniture import Part

_SUNK, _PILED, _OVERHANG = 0.04, 0.3, 0.05


def find_natives(
    census: Census, floors: Floors, rooms: list[str], parts: Mapping[str, Part]
) -> tuple[Native, ...]:
    """Each is named by its kind and a number, never by its body, which names its spawn room."""
    counts: Counter[str] = Counter()
    natives = []
    for body in (body for body in census.bodies if body.is_object):
        counts[body.kind] += 1
        color = color_of(census.model, census.data, body.id)
        support, region, spot = _support(body.hull, parts)
        stands_in = (parts[support].body if support else body).footprint.centre
        natives.append(
            Native(
                prop=Prop(f"scene {body.kind} {counts[body.kind]}", body.kind, color),
                group=body.category.group or "",
                body=body.name,
                shape=measure(census.model, census.data, body.id),
                position=point_of(np.array([*body.footprint.centre, body.hull[:, 2].min()])),
                room=rooms[floors.room_of(*stands_in)],
                support=support,
                region=region,
                spot=spot,
            )
        )
    return tuple(natives)


def measure_asset(file: Path, upright: Quaternion) -> tuple[Shape, str]:
    """The shape and colour of an asset, as the loader will attach it. Raises `InputError`."""
    compile_file(file)
    spec = mujoco.MjSpec()
    attach_asset(spec, "asset", str(file)).quat = upright
    data = mujoco.MjData(spec.compile())
    mujoco.mj_kinematics(data.model, data)
    return measure(data.model, data, 1), color_of(data.model, data, 1)


def _support(hull: Vector, parts: Mapping[str, Part]) -> tuple[str, int, Box | None]:
    """The region nearest below an object."""
    under = []
    for name, part in parts.items():
        for index, surface in enumerate(part.surfaces):
            if np.linalg.norm(hull[0] - surface.origin) > 3:
                continue
            points = ((hull - surface.origin) @ surface.axes).round(3)
            (x_min, y_min, height), (x_max, y_max, _) = (
                points.min(0).tolist(),
                points.max(0).tolist(),
            )
            spot, region = Box(x_min, x_max, y_min, y_max), surface.region
            is_above = -_SUNK < height < min(_PILED, region.clearance)
            if is_above and region.area.distance(*spot.centre) < _OVERHANG:
                under.append((abs(height), name, index, spot))
    return min(under, key=lambda entry: entry[:3])[1:] if under else ("", 0, None)
