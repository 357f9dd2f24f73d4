"""Chooses the planner for a manipulation."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sbench_ros.skills.manipulation._base_placement import BasePlacement
from sbench_ros.skills.manipulation._collision_model import CollisionModel
from sbench_ros.skills.manipulation._doors import DoorPlanner
from sbench_ros.skills.manipulation._pick_and_place import PickPlacePlanner
from sbench_ros.skills.manipulation._plan import Manipulation, MotionPlan
from sbench_ros.world.arrays import Vector
from sbench_ros.world.layout import Receptacle, Stand
from sbench_ros.world.state import OPEN_SHARE

VERBS = ("pick", "place", "open", "close")

_AT_FURNITURE = 0.65  # m outside its footprint, which is as far as a drawer comes out
_ON_THE_FLOOR = 0.12  # m high


@dataclass(frozen=True, eq=False)
class PlanningProblem:
    """A manipulation's plans, lazily and best first. None means that only a gesture is made."""

    floor: BasePlacement
    plans: Iterator[MotionPlan] | None
    stand: Vector


def problem_of(model: CollisionModel, manipulation: Manipulation, leaf: int = 0) -> PlanningProblem:
    """Set up a manipulation's planning. `leaf` picks the door of a receptacle that has several."""
    if manipulation.verb not in VERBS:
        raise ValueError(f"unknown verb {manipulation.verb!r}; choose from: {', '.join(VERBS)}")
    if manipulation.verb == "pick":
        return _pick(model, manipulation.item)
    piece = model.layout.receptacle_named[manipulation.receptacle]
    place = piece.stand_near(model.backend.base)
    heading = _heading(model, place)
    stand = np.array([place.pose.x, place.pose.y, heading])
    if manipulation.verb != "place" and piece.doors:
        door = DoorPlanner(model, piece, piece.doors[leaf])
        return PlanningProblem(door.floor, door.plans(opening=manipulation.verb == "open"), stand)
    model.backend.refresh()
    origins = [model.scene.frame_of(region)[0] for region in piece.regions]
    target = np.mean(origins, axis=0) if origins and not piece.stands else np.array(place.target)
    share = model.scene.opening(piece.name)
    if manipulation.verb == "place" and model.hand.prop and (share is None or share >= OPEN_SHARE):
        planner = PickPlacePlanner(model, model.hand.prop, target, heading)
        return PlanningProblem(planner.floor, planner.places(piece), stand)
    return PlanningProblem(BasePlacement(model, np.array(place.target), heading), None, stand)


def _pick(model: CollisionModel, name: str) -> PlanningProblem:
    prop = model.props[name]
    target = model.scene.footing_of(prop)[0]
    room = model.layout.room_at(*target[:2]) or model.layout.rooms[0]
    pieces = [piece for piece in model.layout.receptacles if piece.room == room.name]
    piece = min(pieces, key=lambda piece: _distance(model, piece, target), default=None)
    is_raised = target[2] > _ON_THE_FLOOR
    if piece and is_raised and piece.footprint.distance(*target[:2]) < _AT_FURNITURE:
        heading = _heading(model, piece.stand_for(*target[:2]))
    else:
        heading = math.atan2(target[1] - room.pose.y, target[0] - room.pose.x)
    planner = PickPlacePlanner(model, prop, target, heading)
    plans = None if model.hand.prop else planner.picks()
    return PlanningProblem(planner.floor, plans, np.array([room.pose.x, room.pose.y, heading]))


def _heading(model: CollisionModel, stand: Stand) -> float:
    """The heading that faces a receptacle. Its stand aims the camera, which may look aside."""
    return stand.pose.yaw + model.gaze


def _distance(model: CollisionModel, piece: Receptacle, point: Vector) -> float:
    gaps = [math.inf]
    for region in piece.regions:
        origin, axes = model.scene.frame_of(region)
        x, y, z = (point - origin) @ axes
        gaps.append(region.area.distance(x, y) + abs(z))
    return min(gaps)
