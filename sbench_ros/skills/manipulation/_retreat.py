"""The end of every skill: out from the work, to the carrying pose on open floor."""

from itertools import islice

from sbench_ros.skills.manipulation._base_placement import BasePlacement
from sbench_ros.skills.manipulation._collision_model import CollisionModel
from sbench_ros.skills.manipulation._motion_planner import MotionPlanner, carrying
from sbench_ros.skills.manipulation._timing import Move
from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.robot_parts import BASE_POSE

_PARKINGS = 3


def way_out(model: CollisionModel, floor: BasePlacement, inner: Vector) -> list[Move] | None:
    """The moves to a parking pose. An empty gripper opens last, where it can touch nothing."""
    planner, grip = MotionPlanner(model, inner), grip_of(model)
    for base in islice(floor.standing(inner[BASE_POSE]), _PARKINGS):
        if way := planner.outwards(carrying(model, base)):
            moves = [Move(path, grip) for path in way]
            return moves if model.hand.prop or not grip else [*moves, Move(way[-1][-1:], 0.0)]
    return None


def grip_of(model: CollisionModel) -> float:
    """The command that keeps the gripper as it is. On a load, it must press."""
    return 1.0 if model.hand.prop else model.hand.closure
