"""Plans a pick or a place. They are one motion, played forwards or backwards."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

import numpy as np

from sbench_ros.skills.manipulation._base_placement import BasePlacement
from sbench_ros.skills.manipulation._collision_model import (
    ARM_LINK,
    HAND_LINK,
    CollisionModel,
    GripperState,
)
from sbench_ros.skills.manipulation._grasps import CLEARANCE, Grasp, grasps
from sbench_ros.skills.manipulation._motion_planner import straight
from sbench_ros.skills.manipulation._placements import placements
from sbench_ros.skills.manipulation._plan import MotionPlan
from sbench_ros.skills.manipulation._retreat import way_out
from sbench_ros.skills.manipulation._timing import Move
from sbench_ros.world.arrays import Vector
from sbench_ros.world.geometry import UP
from sbench_ros.world.layout import ObjectSpec, Receptacle

_LIFTS = (0.08, 0.035, 0.015, 0.2)
_BEYOND = 0.025  # m that the tips draw back past the object
_FOREARM = {3, 4, 5, 6}
_SLOWLY = 0.4
_BASES = 4  # Tried for each grasp,
_TRIES = 120  # and for all grasps: this bounds the time that a hopeless search takes.
_SQUARE = 1.0  # Up to this much more cost, a grasp is better than crowding the furniture.


class PickPlacePlanner:
    """Plans for one prop. The model is as it was loaded whenever a plan is yielded."""

    def __init__(
        self, model: CollisionModel, prop: ObjectSpec, target: Vector, heading: float
    ) -> None:
        self._model, self._prop, self._heading = model, prop, heading
        self._hand, self._pose = model.hand, model.pose_of(prop)
        self.floor = BasePlacement(model, target, heading)

    def picks(self) -> Iterator[MotionPlan]:
        for grasp, at in self._reaches(grasps(self._model, self._prop, self._heading)):
            model, empty = self._model, self._open_round(grasp)
            if (inwards := self._withdrawal(grasp, at)) is None:
                continue
            model.set_hand(model.holding(self._prop, at, model.gripper.closure(grasp.width)))
            for lift in islice(self._lifts(at), 2):
                if outwards := way_out(model, self.floor, lift[-1]):
                    reach = [Move(inwards[::-1], empty.closure, _SLOWLY, 0.1), _gripping(at, 1.0)]
                    self._reset()
                    yield MotionPlan(empty.closure, reach, [Move(lift, 1.0, _SLOWLY), *outwards])
                    break

    def places(self, piece: Receptacle) -> Iterator[MotionPlan]:
        for grasp, at in self._reaches(placements(self._model, self._prop, piece, self._heading)):
            model, empty = self._model, self._open_round(grasp)
            if (lift := next(self._lifts(at), None)) is None:
                continue
            model.pose_robot(at)
            model.set_hand(empty)
            back = self._withdrawal(grasp, at)
            if back is not None and (outwards := way_out(model, self.floor, back[-1])):
                reach = [Move(lift[::-1], 1.0, _SLOWLY, 0.1), _gripping(at, empty.closure)]
                self._reset()
                yield MotionPlan(1.0, reach, [Move(back, empty.closure, _SLOWLY), *outwards])

    def _reaches(self, candidates: Sequence[Grasp]) -> Iterator[tuple[Grasp, Vector]]:
        """Each grasp with a free configuration for it, and the model's hand set for arriving."""
        model, is_loaded = self._model, self._hand.prop is not None
        obstructed: set[Grasp] = set()
        best = [grasp for grasp in candidates if grasp.cost < candidates[0].cost + _SQUARE]
        # The last resort has tries of its own.
        rest = candidates[len(best) :]
        for group, tight in product((best, rest[:-1], rest[-1:]), (False, True)):
            tries = 0
            for grasp in group:
                bases = () if grasp in obstructed else self.floor.working(grasp.pose, tight=tight)
                for base in islice(bases, _BASES if tries < _TRIES else 0):
                    self._reset()
                    model.set_hand(self._hand if is_loaded else self._open_round(grasp))
                    at = model.arm.reach(grasp.pose, base, either_way=not is_loaded)
                    hits = {ARM_LINK} if at is None else model.links_hit(at)
                    if HAND_LINK in hits:
                        obstructed.add(grasp)
                        break
                    tries += 1
                    if at is not None and hits & _FOREARM:
                        swung = (model.arm.swivelled(at, side) for side in (1, -1))
                        free = (c for c in swung if c is not None and not model.links_hit(c))
                        at, hits = next(free, None), set()
                    if at is not None and not hits:
                        tries += 4
                        yield grasp, at
        self._reset()

    def _open_round(self, grasp: Grasp) -> GripperState:
        return GripperState(self._model.gripper.closure(grasp.width + 2 * CLEARANCE))

    def _withdrawal(self, grasp: Grasp, at: Vector) -> Vector | None:
        """The empty hand's line away from the object: back along the fingers, or upwards."""
        backwards = -grasp.pose[:3, 2]
        ways = [(grasp.depth + _BEYOND) * backwards, (grasp.depth + 3 * _BEYOND) * backwards]
        ways += [(grasp.depth + _BEYOND) * UP] if backwards[2] < 0.95 else []
        return next((p for way in ways if (p := straight(self._model, at, way)) is not None), None)

    def _lifts(self, at: Vector) -> Iterator[Vector]:
        return (p for lift in _LIFTS if (p := straight(self._model, at, lift * UP)) is not None)

    def _reset(self) -> None:
        self._model.set_hand(self._hand)
        self._model.put(self._prop, self._pose)


def _gripping(at: Vector, grip: float) -> Move:
    return Move(np.array([at]), grip, dwell=0.25)
