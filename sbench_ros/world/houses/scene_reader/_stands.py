"""Chooses where the robot stands to work at a receptacle."""

import math
from collections.abc import Sequence

import numpy as np

from sbench_ros.core.perception import Pose
from sbench_ros.world.arrays import Vector
from sbench_ros.world.geometry import UP, point_of, travel_of
from sbench_ros.world.houses.scene_reader._floors import EYE_LEVEL, Floors, facing
from sbench_ros.world.houses.scene_reader._rays import Rays
from sbench_ros.world.houses.scene_reader._surfaces import Surface
from sbench_ros.world.layout import Stand

_STAND_OFF = 0.8
_DOOR_SWEEP = 0.3
_STRETCH = 1.2  # m of a surface that one place serves.
_NARROWEST = 0.08  # Half the width of a surface that is worth a place of its own.
_CANDIDATES = 200
_LOOKED_AT = 0.08  # m above a surface


def stands_at(surfaces: Sequence[Surface], room: int, floors: Floors) -> list[Stand]:
    """A place for the middle of the first surface, and one for each stretch out of its reach."""
    stretches = [(surfaces[0].origin, surfaces[0])]
    for surface in (s for s in surfaces if min(s.region.area.half_size) >= _NARROWEST):
        halves = surface.region.area.half_size
        half, along = max(halves), surface.axes[:, int(np.argmax(halves))]
        count = math.ceil(2 * half / _STRETCH)
        for index in range(count):
            target = surface.origin + along * half * ((2 * index + 1) / count - 1)
            if all(math.dist(target[:2], other[:2]) > _STRETCH / 2 for other, _ in stretches):
                stretches.append((target, surface))
    stands = []
    for target, surface in stretches:
        # With several places, each is square to its stretch, and not along the counter from it.
        front = floors.way_out(room, target[:2]) if len(stretches) > 1 else None
        place = floors.places_at(room, target[:2], _reach(surface), front)[0]
        stands.append(Stand(facing(place, target), point_of(target)))
    return stands


def stand_at_door(
    surface: Surface, doors: Sequence[str], room: int, floors: Floors, rays: Rays
) -> Pose:
    """A place before the doors, from which the surface shows best once they are open."""
    joints = [rays.model.joint(door).id for door in doors]
    reach, front = _reach(surface) + _DOOR_SWEEP, _front(surface, joints, rays)
    data, region = rays.opened(joints), surface.region
    carrier = data.body(region.body)
    middle = carrier.xpos + carrier.xmat.reshape(3, 3) @ region.origin
    middle += min(_LOOKED_AT, region.clearance / 2) * UP
    halves = region.area.half_size
    aside = 0.6 * max(halves) * surface.axes[:, int(np.argmax(halves))]
    points = (middle, middle + aside, middle - aside)
    best, most = None, -1
    for place in floors.places_at(room, surface.origin[:2], reach, front)[:_CANDIDATES]:
        seen = sum(rays.is_clear(data, np.array([*place, EYE_LEVEL]), point) for point in points)
        if seen > most:
            best, most = place, seen
        if seen == len(points):
            break
    assert best is not None
    return facing(best, surface.origin)


def _reach(surface: Surface) -> float:
    return min(surface.region.area.half_size) + _STAND_OFF


def _front(surface: Surface, joints: Sequence[int], rays: Rays) -> Vector | None:
    """The direction in which a drawer comes out, or the nearest door faces. None for a lid."""
    model = rays.model
    if surface.drawer:
        joint = model.joint(surface.drawer).id
        shut, wide = travel_of(model, joint)
        way = np.sign(wide - shut) * rays.shut.xaxis[joint]
    else:
        leaves = [rays.leaf_of(joint) for joint in joints]
        leaf = min(leaves, key=lambda each: math.dist(each.centre, surface.origin))
        way = leaf.normal * np.sign(leaf.normal @ (leaf.centre - surface.origin))
    return way[:2] / np.linalg.norm(way[:2]) if np.linalg.norm(way[:2]) > 0.5 else None
