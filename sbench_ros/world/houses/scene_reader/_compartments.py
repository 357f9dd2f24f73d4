"""Finds built-in cabinets, whose door is one body while their shelves belong to another."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sbench_ros.world.arrays import Vector
from sbench_ros.world.geometry import UP, point_of, quaternion_of
from sbench_ros.world.houses.scene_reader._rays import Rays
from sbench_ros.world.houses.scene_reader._surfaces import Surface
from sbench_ros.world.houses.scene_reader.bodies import SceneBody
from sbench_ros.world.layout import Box, Region

_THICKEST_PANEL = 0.15  # m, with its handle
_LEAST_SHARE = 0.02  # Of the rays from a shelf. Fewer reach a door only through a crack.
_SPREAD = 0.6 * np.array([(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
_BEYOND_SITE = 0.5  # m that a cabinet without a back is taken to reach.
_LIFT = 0.02


@dataclass(frozen=True)
class Compartment:
    """The shelves of a `carcass` behind the same doors. `door` is the first door's body."""

    carcass: SceneBody
    door: SceneBody
    joints: tuple[str, ...]
    surfaces: list[Surface]
    interior: Region


def find_compartments(
    bodies: Sequence[SceneBody], surfaces: Mapping[int, list[Surface]], rays: Rays
) -> list[Compartment]:
    """The compartments, in the order of their doors. `surfaces` are keyed by the bodies' ids.

    Doors that open on the same space are one cabinet, since either would show what is in it.
    """
    panels = {
        joint: body
        for body in bodies
        if body.is_furniture and not surfaces[body.id]
        for joint in rays.doors_of(body)
        if rays.leaf_of(joint).thickness < _THICKEST_PANEL
    }
    order, found = list(panels), []
    for carcass in bodies if panels else ():
        groups: list[tuple[set[int], list[tuple[float, Surface]]]] = []
        for surface in (s for s in surfaces.get(carcass.id, ()) if s.is_enclosed and not s.drawer):
            if not (shares := _panels_seen(surface, carcass, order, rays)):
                continue
            joined = [group for group in groups if group[0] & shares.keys()]
            groups = [group for group in groups if not group[0] & shares.keys()]
            joints = set(shares).union(*(joints for joints, _ in joined))
            shelves = [shelf for _, shelves in joined for shelf in shelves]
            groups.append((joints, [*shelves, (sum(shares.values()), surface)]))
        for joints, shelves in groups:
            # A door belongs to one receptacle, even if shelves of two bodies lie behind it.
            own = [joint for joint in order if joint in joints]
            order = [joint for joint in order if joint not in joints]
            # Things go first where they show best through the doors, and last in a blind corner.
            shelves.sort(key=lambda shelf: (-round(shelf[0], 1), -round(shelf[1].area, 3)))
            inside = [surface for _, surface in shelves]
            names = tuple(rays.model.joint(joint).name for joint in own)
            interior = _interior(inside, own, carcass, rays)
            found.append((own[0], Compartment(carcass, panels[own[0]], names, inside, interior)))
    return [each for _, each in sorted(found, key=lambda entry: list(panels).index(entry[0]))]


def _panels_seen(
    surface: Surface, carcass: SceneBody, joints: Sequence[int], rays: Rays
) -> dict[int, float]:
    """For each of these doors that closes in a surface, the share of its rays that meet it."""
    model, half = rays.model, (*surface.region.area.half_size, 0.0)
    points = surface.origin + _LIFT * UP + (_SPREAD * half) @ surface.axes.T
    met = np.concatenate([rays.spray(rays.shut, point, carcass)[1] for point in points])
    counts = Counter(model.body_weldid[met[met >= 0]].tolist())
    shares = {joint: counts[model.jnt_bodyid[joint]] / len(met) for joint in joints}
    return {joint: share for joint, share in shares.items() if share >= _LEAST_SHARE}


def _interior(
    surfaces: Sequence[Surface], joints: Sequence[int], carcass: SceneBody, rays: Rays
) -> Region:
    """The whole space behind the doors, of which the sites may mark only a part."""
    axes, bottom = surfaces[0].axes, min(surface.origin[2] for surface in surfaces)
    origin = np.array([*surfaces[0].origin[:2], bottom])
    leaves = [rays.leaf_of(joint) for joint in joints]
    doors = np.concatenate([leaf.points for leaf in leaves])
    walls, marked = list[Vector](), list(doors)
    for surface in surfaces:
        start = surface.origin + min(surface.region.clearance / 2, 0.1) * UP
        for axis, half in zip(surface.axes.T, surface.region.area.half_size, strict=False):
            # Sideways it ends with the doors, since the next bay may have no partition.
            is_depth = any(abs(leaf.normal @ axis) > 0.5 for leaf in leaves)
            for way in (axis, -axis):
                walls.append(start + way * rays.cast_within(rays.shut, start, way, carcass)[0])
                marked.append(start + way * (half + _BEYOND_SITE if is_depth else half))
    inner, outer = (Box.enclosing((np.array(points) - origin) @ axes) for points in (walls, marked))
    area, height = inner.shared_with(outer).rounded(), round(float(doors[:, 2].max() - bottom), 3)
    return Region("world", point_of(origin), quaternion_of(axes), area, height)
