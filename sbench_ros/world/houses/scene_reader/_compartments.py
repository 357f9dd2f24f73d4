"""Finds built-in cabinets, whose door is one body while their shelves belong to another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from sbench_ros.world.arrays import Vector
from sbench_ros.world.box import Box
from sbench_ros.world.geometry import UP, point_of, quaternion_of
from sbench_ros.world.houses.scene_reader._rays import Leaf, Rays
from sbench_ros.world.houses.scene_reader._surfaces import Surface
from sbench_ros.world.houses.scene_reader.bodies import SceneBody
from sbench_ros.world.layout import OPEN_SKY, Region

_THICKEST_PANEL = 0.15  # m, with its handle
_BEHIND_DOOR = 0.25  # m from a door to the nearest edge of a site, at most.
_LEAST_SHARE, _SHUT = 0.15, 0.8  # Of a surface's front: what one door covers, and all of them.
_SPREAD = np.array([*product(np.linspace(-0.8, 0.8, 6), np.linspace(-0.8, 0.8, 6), [0.0])])
_BEYOND_SITE = 0.5  # m that a cabinet without a back is taken to reach.
_LIFT = 0.1
_HAND, _LEAST_HALF_WIDTH = 0.08, 0.13  # m. The second leaves room for any basic kind.


@dataclass(frozen=True)
class Compartment:
    """The shelves behind the same doors. `door` is the first door's body."""

    door: SceneBody
    joints: tuple[str, ...]
    surfaces: list[Surface]
    interior: Region


def find_compartments(
    bodies: Sequence[SceneBody], surfaces: Mapping[int, list[Surface]], rays: Rays
) -> list[Compartment]:
    """The compartments, in the order of their doors. `surfaces` are keyed by the bodies' ids.

    Doors before the same surface are one cabinet, and so are surfaces behind the same door.
    """
    owners = {
        joint: body
        for body in bodies
        if body.is_furniture and not surfaces[body.id]
        for joint in rays.doors_of(body)
    }
    leaves = {joint: rays.leaf_of(joint) for joint in owners}
    panels = {joint: leaf for joint, leaf in leaves.items() if leaf.thickness < _THICKEST_PANEL}
    groups: list[tuple[set[int], list[tuple[Surface, SceneBody]]]] = []
    for carcass in bodies if panels else ():
        for surface in surfaces.get(carcass.id, ()):
            is_shelf = surface.region.clearance < OPEN_SKY and not surface.drawer
            if is_shelf and (joints := _doors_before(surface, panels, rays)):
                joined = [group for group in groups if group[0] & joints]
                groups = [group for group in groups if not group[0] & joints]
                shelves = [shelf for _, shelves in joined for shelf in shelves]
                joints = joints.union(*(others for others, _ in joined))
                groups.append((joints, [*shelves, (surface, carcass)]))
    found = []
    for joints, shelves in sorted(groups, key=lambda group: min(map([*owners].index, group[0]))):
        shelves.sort(key=lambda shelf: (-round(shelf[0].area, 2), shelf[0].origin[2]))
        own = [joint for joint in owners if joint in joints]
        door = panels[own[0]]
        out = door.normal * np.sign(door.normal @ (door.centre - shelves[0][0].origin))
        inside = [surface.facing(out) for surface, _ in shelves]
        names = tuple(rays.model.joint(joint).name for joint in own)
        interior = _interior(inside, [panels[joint] for joint in own], shelves[0][1], rays)
        found.append(Compartment(owners[own[0]], names, [*map(_off_walls, inside)], interior))
    return found


def _doors_before(surface: Surface, panels: Mapping[int, Leaf], rays: Rays) -> set[int]:
    """The doors straight before a surface. There are none if they leave its front open."""
    half, model = np.array([*surface.region.area.half_size, 0.0]), rays.model
    lift = min(surface.region.clearance / 2, _LIFT) * UP
    points = surface.origin + lift + (_SPREAD * half) @ surface.axes.T
    covered = {}
    for joint, leaf in panels.items():
        depth = leaf.normal @ (leaf.centre - surface.origin)
        edge = np.abs(leaf.normal @ surface.axes) @ (half + surface.region.clearance * UP)
        if abs(depth) < edge + _BEHIND_DOOR:
            met = [rays.cast(rays.shut, point, np.sign(depth) * leaf.normal)[1] for point in points]
            covered[joint] = (np.array(met) >= 0) & (
                model.body_weldid[met] == model.jnt_bodyid[joint]
            )
    doors = {joint for joint, hits in covered.items() if hits.mean() >= _LEAST_SHARE}
    is_shut = doors and np.any([covered[joint] for joint in doors], axis=0).mean() >= _SHUT
    return doors if is_shut or surface.is_enclosed else set()


def _off_walls(surface: Surface) -> Surface:
    """A narrower copy. iTHOR's sites reach the side walls, where no hand fits round an object."""
    half_x, half_y = surface.region.area.half_size
    area = Box.around(0.0, 0.0, max(half_x - _HAND, min(half_x, _LEAST_HALF_WIDTH)), half_y)
    return replace(surface, region=replace(surface.region, area=area.rounded()))


def _interior(
    surfaces: Sequence[Surface], leaves: Sequence[Leaf], carcass: SceneBody, rays: Rays
) -> Region:
    """The whole space behind the doors, of which the sites may mark only a part."""
    axes, bottom = surfaces[0].axes, min(surface.origin[2] for surface in surfaces)
    origin = np.array([*surfaces[0].origin[:2], bottom])
    doors = np.concatenate([leaf.points for leaf in leaves])
    walls, marked = list[Vector](), list(doors)
    for surface in surfaces:
        start = surface.origin + min(surface.region.clearance / 2, _LIFT) * UP
        for axis, half in zip(surface.axes.T, surface.region.area.half_size, strict=False):
            # Sideways it ends with the doors, since the next bay may have no partition.
            is_depth = any(abs(leaf.normal @ axis) > 0.5 for leaf in leaves)
            for way in (axis, -axis):
                walls.append(start + way * rays.cast_within(rays.shut, start, way, carcass)[0])
                marked.append(start + way * (half + _BEYOND_SITE if is_depth else half))
    inner, outer = (Box.enclosing((np.array(points) - origin) @ axes) for points in (walls, marked))
    area, height = inner.shared_with(outer).rounded(), round(float(doors[:, 2].max() - bottom), 3)
    return Region("world", point_of(origin), quaternion_of(axes), area, height)
