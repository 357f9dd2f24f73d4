"""The poses in which the load could be set down at a receptacle."""

import math
from collections.abc import Iterator
from dataclasses import astuple
from itertools import product

import numpy as np

from sbench_ros.skills.manipulation._collision_model import CollisionModel
from sbench_ros.skills.manipulation._grasps import Grasp
from sbench_ros.skills.manipulation._kinematics import pose_at
from sbench_ros.world.arrays import Vector
from sbench_ros.world.box import Box
from sbench_ros.world.geometry import matrix_of, turn_about_z
from sbench_ros.world.layout import ObjectSpec, Receptacle
from sbench_ros.world.physics.placement import extents_of, spot_on

_LIFT = 0.002
_PITCH = 0.02
_LEAST_GAP, _AMPLE_GAP = 0.01, 0.05  # m to other objects
_FROM_FRONT, _FROM_EDGE = 0.16, 0.02
_NARROW = 0.7
_HANDY_HEIGHT = 0.8
_SPOTS, _UNLIKE = 5, 0.1  # For each way of lying, and the metres between them.
_DEPTH = 0.05
_H = math.sqrt(0.5)
_UPRIGHT = np.eye(3)
_ON_A_SIDE = [
    matrix_of(q) for q in ((_H, 0, _H, 0), (_H, 0, -_H, 0), (_H, _H, 0, 0), (_H, -_H, 0, 0))
]


def placements(
    model: CollisionModel, prop: ObjectSpec, piece: Receptacle, heading: float
) -> list[Grasp]:
    """The hand's poses for a place, best first: upright, near the front, and apart from others."""
    scene, hand = model.scene, model.hand
    assert hand.offset is not None
    to_hand, width = np.linalg.inv(hand.offset), model.gripper.gap(hand.closure)
    half = np.array(scene.shapes[prop].half_size)
    forward = np.array([math.cos(heading), math.sin(heading), 0.0])
    others = [other for other in model.props.values() if other != prop]

    def hand_at(pose: Vector) -> Vector:
        return pose_at(pose[:3], matrix_of(pose[3:])) @ to_hand

    found = []
    scene.backend.refresh()
    for region in piece.regions:
        origin, axes = frame = scene.frame_of(region)
        extents = extents_of(scene, others, frame, region.area, region.clearance)
        taken = [*region.blocked, *(box for box, _ in extents)]
        for rest, quarter in product((_UPRIGHT, *_ON_A_SIDE), range(4)):
            turn = turn_about_z(quarter * math.pi / 2) @ rest
            reach = np.abs(turn) @ half
            footing = origin + axes @ ((0, 0, reach[2] + _LIFT) - turn[:, 2] * half[2])
            pose = hand_at(scene.upright(prop, footing, axes @ turn))
            tilt = math.acos(min(1.0, -pose[2, 2]))
            if tilt > 1.65 or 2 * reach[2] > region.clearance:
                continue
            cost = (0.0 if rest is _UPRIGHT else 1.3) + 0.7 * tilt - 0.5 * pose[:3, 2] @ forward
            cost += abs(origin[2] - _HANDY_HEIGHT) + reach @ np.abs(forward @ axes)
            for spot, extra in _spots(region.area, reach, taken, (forward @ axes)[:2]):
                there = pose.copy()
                there[:3, 3] += axes[:, :2] @ spot
                found.append(Grasp(there, width, _DEPTH, cost + extra))
    found.sort(key=lambda grasp: round(grasp.cost, 3))
    # Where it is full, this is on top of the others.
    if (last := spot_on(scene, prop, piece, others)) is not None:
        found.append(Grasp(hand_at(last), width, _DEPTH, math.inf))
    return found


def _spots(
    area: Box, reach: Vector, taken: list[Box], forward: Vector
) -> Iterator[tuple[Vector, float]]:
    low, high = np.reshape(astuple(area), (2, 2)).T
    firsts, lasts = low + reach[:2], high - reach[:2]
    ticks = [np.arange(a, b + 1e-9, _PITCH) for a, b in zip(firsts, lasts, strict=True)]
    spots = np.stack(np.meshgrid(*ticks), axis=-1).reshape(-1, 2)
    gaps = np.full(len(spots), _AMPLE_GAP)
    for box in taken:
        its_low, its_high = np.reshape(astuple(box), (2, 2)).T
        apart = np.maximum(its_low - spots, spots - its_high) - reach[:2]
        gaps = np.minimum(gaps, apart.max(axis=1))
    margins = (np.minimum(spots - low, high - spots) - reach[:2]).min(axis=1, initial=_FROM_EDGE)
    depth = np.abs(forward) @ (high - low) / 2
    way = spots - (low + high) / 2 + forward * max(depth - _FROM_FRONT, 0.0)
    # From the middle, a narrow surface would be left with two gaps that nothing fits.
    aside = np.array([forward[1], -forward[0]])
    if (width := np.abs(aside) @ (high - low)) < _NARROW:
        way -= aside * max(width / 2 - np.abs(aside) @ reach[:2] - _FROM_EDGE, 0.0)
    cost = 0.7 * np.hypot(*way.T) + 1.5 * np.abs(way @ forward)
    cost += 15 * (_AMPLE_GAP - gaps) + 10 * (_FROM_EDGE - margins)
    cost[gaps < _LEAST_GAP] = np.inf
    for _ in range(_SPOTS):
        if np.isfinite(cost.min(initial=np.inf)):
            best = cost.argmin()
            yield spots[best], float(cost[best])
            cost[np.hypot(*(spots - spots[best]).T) < _UNLIKE] = np.inf
