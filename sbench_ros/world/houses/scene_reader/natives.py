"""The objects that a scene already has, and those that come from asset files."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import mujoco
import numpy as np

from sbench_ros.core.errors import InputError
from sbench_ros.world.arrays import Vector
from sbench_ros.world.box import Box
from sbench_ros.world.geometry import is_solid, is_within, measure, point_of
from sbench_ros.world.houses.assets import attach_asset
from sbench_ros.world.houses.scene_reader._colors import color_of
from sbench_ros.world.houses.scene_reader._floors import Floors
from sbench_ros.world.houses.scene_reader._furniture import Part
from sbench_ros.world.houses.scene_reader._rays import SEALED, Rays
from sbench_ros.world.houses.scene_reader._surfaces import Surface
from sbench_ros.world.houses.scene_reader.bodies import SceneBodies, SceneBody, compile_file
from sbench_ros.world.layout import UNKNOWN_KIND, BoundingShape, ObjectSpec, Quaternion, SceneObject

_SUNK, _PILED, _OVERHANG = 0.04, 0.3, 0.05

Support = tuple[str, int, Box | None]  # A receptacle, one of its regions, and a footprint there.


def find_natives(
    scene: SceneBodies, floors: Floors, rays: Rays, rooms: list[str], parts: Mapping[str, Part]
) -> tuple[tuple[SceneObject, ...], tuple[str, ...]]:
    """A scene's own objects, and the bodies of those that are shut in where no skill can open.

    Each is named by its kind and a number, never by its body, which names its spawn room.
    """
    objects = [body for body in scene.bodies if body.is_object]
    places = [(body, _reachable_at(body, scene, rays, parts)) for body in objects]
    reachable = [(body, place) for body, place in places if place]
    built_in = {name for name, part in parts.items() if part.interior}
    # One of unknown kind keeps its number when annotations identify the others.
    unnamed = [body for body, _ in reachable if body.is_annotated or body.kind == UNKNOWN_KIND]
    numbers = {body.id: n for n, body in enumerate(sorted(unnamed, key=lambda b: b.order), 1)}
    counts: Counter[str] = Counter()
    natives = []
    for body, place in sorted(reachable, key=lambda entry: entry[1][0] in built_in):
        counts[body.kind] += 1
        number = numbers[body.id] if body.kind == UNKNOWN_KIND else counts[body.kind]
        color = color_of(scene.model, scene.data, body.id)
        support, region, spot = place
        stands_in = (parts[support].body if support else body).footprint.centre
        natives.append(
            SceneObject(
                prop=ObjectSpec(f"scene {body.kind} {number}", body.kind, color),
                group=body.category.group or "",
                body=body.name,
                shape=measure(scene.model, scene.data, body.id),
                position=point_of(np.array([*body.footprint.centre, body.hull[:, 2].min()])),
                room=rooms[floors.room_of(*stands_in)],
                support=support,
                region=region,
                spot=spot,
            )
        )
    return tuple(natives), tuple(body.name for body, place in places if not place)


def measure_asset(file: Path, upright: Quaternion) -> tuple[BoundingShape, str]:
    """The shape and colour of an asset, as the loader will attach it. Raises `InputError`."""
    model, _ = compile_file(file)
    if not (is_solid(model) & (model.body_rootid[model.geom_bodyid] == 1)).any():
        raise InputError(f"{file}: its first body must have a geom that collides")
    spec = mujoco.MjSpec()
    try:
        attach_asset(spec, "asset", str(file)).quat = upright
        data = mujoco.MjData(spec.compile())
    except (ValueError, mujoco.FatalError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{file}: its first body cannot be a loose object: {cause}") from None
    mujoco.mj_kinematics(data.model, data)
    return measure(data.model, data, 1), color_of(data.model, data, 1)


def _reachable_at(
    body: SceneBody, scene: SceneBodies, rays: Rays, parts: Mapping[str, Part]
) -> Support | None:
    """An object's support. None if it is enclosed by anything but a receptacle with a door."""
    found = _support(body.hull, parts)
    own = parts.get(found[0])
    low, high = body.bounds
    centre = (low + high) / 2
    for name, part in parts.items():
        if part.interior and not (own and own.doors) and is_within(part.interior, centre):
            found, own = (name, 0, _spot(body.hull, part.surfaces[0])[0]), part
    for around in scene.bodies:
        is_held = ((around.bounds[0] < low + _SUNK) & (high - _SUNK < around.bounds[1])).all()
        is_held &= (high - low).prod() < (around.bounds[1] - around.bounds[0]).prod()
        if around is body or not is_held or (own and own.doors and not around.is_object):
            continue
        its = [name for name, part in parts.items() if part.body is around]
        data = rays.shut if any(parts[name].doors for name in its) else rays.as_filed
        if rays.openness(data, centre, around) >= SEALED:
            continue
        if len(its) != 1 or not parts[its[0]].doors or low[2] < _SUNK:
            return None
        # A shelf that the scene does not mark is still behind the only door.
        return its[0], 0, _spot(body.hull, parts[its[0]].surfaces[0])[0]
    return found


def _support(hull: Vector, parts: Mapping[str, Part]) -> Support:
    """The region nearest below an object."""
    under = []
    for name, part in parts.items():
        for index, surface in enumerate(part.surfaces):
            if np.linalg.norm(hull[0] - surface.origin) > 3:
                continue
            (spot, height), region = _spot(hull, surface), surface.region
            is_above = -_SUNK < height < min(_PILED, region.clearance)
            if is_above and region.area.distance(*spot.centre) < _OVERHANG:
                under.append((abs(height), name, index, spot))
    return min(under, key=lambda entry: entry[:3])[1:] if under else ("", 0, None)


def _spot(hull: Vector, surface: Surface) -> tuple[Box, float]:
    """An object's footprint in a surface's frame, and the height of its base."""
    points = ((hull - surface.origin) @ surface.axes).round(3)
    return Box.enclosing(points), float(points[:, 2].min())
