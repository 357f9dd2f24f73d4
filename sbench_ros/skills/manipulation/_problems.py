"""Chooses the planner for a handling."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sbench_ros.skills.manipulation._base_placement import Floor
from sbench_ros.skills.manipulation._collision_model import Model
from sbench_ros.skills.manipulation._doors import Door
from sbench_ros.skills.manipulation._pick_and_place import Reaching
from sbench_ros.skills.manipulation.handling import Handling, Plan
from sbench_ros.world.backends.base import Vector
from sbench_ros.world.layout import Receptacle
from sbench_ros.world.state import OPEN_SHARE

VERBS = ("pick", "place", "open", "close")

_AT_FURNITURE = 0.65  # m outside its footprint, which is as far as a drawer comes out
_ON_THE_FLOOR = 0.12  # m high


@dataclass(frozen=True, eq=False)
class Task:
    """Its plans come lazily, best first. With None, there is nothing to do but a gesture."""

    floor: Floor
    plans: Iterator[Plan] | None
    stand: Vector


def task_of(model: Model, handling: Handling, leaf: int = 0) -> Task:
    """`leaf` counts the doors of a receptacle that has several."""
    if handling.verb not in VERBS:
        raise ValueError(f"unknown verb {handling.verb!r}; choose from: {', '.join(VERBS)}")
    if handling.verb == "pick":
        return _pick(model, handling.item)
    piece = model.layout.receptacle_named[handling.receptacle]
    heading = _heading(model, piece)
    stand = np.array([piece.stand.x, piece.stand.y, heading])
    if handling.verb != "place" and piece.doors:
        door = Door(model, piece, piece.doors[leaf])
        return Task(door.floor, door.plans(opening=handling.verb == "open"), stand)
    model.rig.refresh()
    origins = [model.scene.frame_of(region)[0] for region in piece.regions]
    target = np.mean(origins, axis=0) if origins else np.array(piece.position)
    share = model.scene.opening(piece.name)
    if handling.verb == "place" and model.hand.prop and (share is None or share >= OPEN_SHARE):
        reaching = Reaching(model, model.hand.prop, target, heading)
        return Task(reaching.floor, reaching.places(piece), stand)
    return Task(Floor(model, np.array(piece.position), heading), None, stand)


def _pick(model: Model, name: str) -> Task:
    prop = model.props[name]
    target = model.scene.footing_of(prop)[0]
    room = model.layout.room_at(*target[:2]) or model.layout.rooms[0]
    pieces = [piece for piece in model.layout.receptacles if piece.room == room.name]
    piece = min(pieces, key=lambda piece: _distance(model, piece, target), default=None)
    if (
        piece
        and target[2] > _ON_THE_FLOOR
        and piece.footprint.distance(*target[:2]) < _AT_FURNITURE
    ):
        heading = _heading(model, piece)
    else:
        heading = math.atan2(target[1] - room.pose.y, target[0] - room.pose.x)
    reaching = Reaching(model, prop, target, heading)
    plans = None if model.hand.prop else reaching.picks()
    return Task(reaching.floor, plans, np.array([room.pose.x, room.pose.y, heading]))


def _heading(model: Model, piece: Receptacle) -> float:
    """A stand says where the camera looks, which need not be straight ahead."""
    return piece.stand.yaw + model.gaze


def _distance(model: Model, piece: Receptacle, point: Vector) -> float:
    gaps = [math.inf]
    for region in piece.regions:
        origin, axes = model.scene.frame_of(region)
        x, y, z = (point - origin) @ axes
        gaps.append(region.area.distance(x, y) + abs(z))
    return min(gaps)
