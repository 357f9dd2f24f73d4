"""Plans where to stand for a manipulation, and the actions that carry it out."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from sbench_ros.core.perception import Pose
from sbench_ros.skills.manipulation._base_placement import BasePlacement
from sbench_ros.skills.manipulation._collision_model import CollisionModel, GripperState
from sbench_ros.skills.manipulation._motion_planner import (
    CARRYING,
    MotionPlanner,
    carrying,
    escape,
    straight,
)
from sbench_ros.skills.manipulation._plan import Manipulation, MotionPlan
from sbench_ros.skills.manipulation._problems import PlanningProblem, problem_of
from sbench_ros.skills.manipulation._retreat import grip_of, way_out
from sbench_ros.skills.manipulation._timing import Move, actions
from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.robot_parts import BASE_POSE, BASE_XY, BASE_YAW, WRIST_ROLL
from sbench_ros.world.geometry import UP
from sbench_ros.world.layout import SceneSpec
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.snapshot import Snapshot

_PLANS = 8
_STANDS = 5  # For each plan.
_UNLIKE = 0.1  # m between stands
_GRASPS = 2  # Attempts, while the fingers close on nothing.
_TUCKED = 0.02  # rad
_LET_GO = 0.15  # Of the gripper's travel.
_GESTURE = 0.15  # m


class ManipulationPlanner:
    """Plans manipulations in one scene, on a model of its own. For one thread at a time."""

    def __init__(self, scene_spec: SceneSpec, settings: WorldSettings) -> None:
        self._model = CollisionModel(scene_spec, settings)

    def stands(
        self, manipulation: Manipulation, snapshot: Snapshot, stand_off: tuple[float, float]
    ) -> Iterator[Pose]:
        """Free poses in the robot's room from which there is a plan, lazily and best first.

        Their distance from the target is within `stand_off`. It is the object, the middle of the
        receptacle's surface, or the door's handle.
        """
        model = self._model
        model.load(snapshot)
        problem, given = problem_of(model, manipulation), list[Vector]()
        for plan in [None] if problem.plans is None else islice(problem.plans, _PLANS):
            near = plan.entry[BASE_POSE] if plan else problem.stand
            ways, hand = MotionPlanner(model, plan.entry) if plan else None, model.hand
            for base in islice(problem.floor.standing(near, stand_off), _STANDS):
                if any(math.dist(base[:2], other[:2]) < _UNLIKE for other in given):
                    continue
                model.set_hand(_hand_for(model, plan) if plan else hand)
                outer = carrying(model, base)
                is_good = ways.inwards(outer) if ways else model.is_free(outer)
                model.set_hand(hand)
                if is_good:
                    given.append(base)
                    yield Pose(float(base[0]), float(base[1]), math.remainder(base[2], math.tau))
                    model.load(snapshot)  # The caller may have planned something else meanwhile.

    def script(self, manipulation: Manipulation, period_s: float) -> "ManipulationSequence":
        """The sequence that carries out a manipulation from wherever the robot then stands."""
        return ManipulationSequence(self._model, manipulation, period_s)

    def tuck(self, snapshot: Snapshot, period_s: float) -> Vector:
        """Actions to the carrying pose, keeping any load. None are needed if the arm is there."""
        model = self._model
        model.load(snapshot)
        return actions(_tucking(model), grip_of(model), period_s, model.backend)


class ManipulationSequence:
    """A manipulation in phases, each planned from a fresh snapshot, ending in the carrying pose."""

    def __init__(self, model: CollisionModel, manipulation: Manipulation, period_s: float) -> None:
        if not period_s > 0:
            raise ValueError(f"the period must be above 0 s, not {period_s}")
        self._model, self._manipulation, self._period = model, manipulation, period_s
        self._phases = self._plan_phases()
        self._grip: float | None = None

    def next(self, snapshot: Snapshot) -> Vector | None:
        """Rows of seven joints, the gripper, and the base's x, y and yaw. None at the end."""
        self._model.load(snapshot)
        grip = grip_of(self._model) if self._grip is None else self._grip
        moves = next((moves for moves in self._phases if moves), None)
        if moves is None:
            return None
        self._grip = moves[-1].grip
        return actions(moves, grip, self._period, self._model.backend)

    def _plan_phases(self) -> Iterator[list[Move]]:
        model, manipulation = self._model, self._manipulation
        if manipulation.verb == "pick":
            rounds = [0] * _GRASPS
        elif manipulation.verb == "place":
            rounds = [0]
        else:
            rounds = list(range(len(model.layout.receptacle_named[manipulation.receptacle].doors)))
        for count, leaf in enumerate(rounds):
            if count and manipulation.verb == "pick" and model.hand.prop:
                break
            problem = problem_of(model, manipulation, leaf)
            if problem.plans is None:
                yield _tucking(model)
                yield _gesture(model)
                break
            found = _joined(model, problem)
            if found is None and (tucking := _tucking(model)):
                yield tucking
                found = _joined(model, problem_of(model, manipulation, leaf))
            if found:
                yield found
        yield _tucking(model)


def _hand_for(model: CollisionModel, plan: MotionPlan) -> GripperState:
    return model.hand if model.hand.prop else GripperState(plan.grip)


def _joined(model: CollisionModel, problem: PlanningProblem) -> list[Move] | None:
    """The first plan to which there is a way from where the robot is, with that way."""
    hand, freeing = model.hand, escape(model, model.start)
    outer = freeing[-1][-1] if freeing else model.start
    for plan in islice(problem.plans or (), _PLANS):
        model.set_hand(_hand_for(model, plan))
        way = MotionPlanner(model, plan.entry).inwards(outer)
        model.set_hand(hand)
        if way:
            # The plan's yaw may be whole turns from the robot's.
            turns = outer - way[0][0]
            moves = [*(Move(path, plan.grip) for path in way), *plan.reach, *plan.leave]
            moves = [Move(m.path + turns, m.grip, m.pace, m.dwell) for m in moves]
            return [*(Move(path, grip_of(model), 0.5) for path in freeing), *moves]
    return None


def _tucking(model: CollisionModel) -> list[Move]:
    start, hand = model.start, model.hand
    if np.abs(start[:WRIST_ROLL] - CARRYING[:WRIST_ROLL]).max() < _TUCKED:
        return [] if hand.prop or hand.closure < _TUCKED else [Move(start[None], 0.0)]
    if not hand.prop:
        model.set_hand(GripperState(max(hand.closure - _LET_GO, 0.0)))
    grip, last = grip_of(model), float(hand.prop is not None)
    moves = [] if hand.prop or hand.closure < _TUCKED else [Move(start[None], grip)]
    moves += [Move(path, grip, 0.5) for path in escape(model, start)]
    inner = moves[-1].path[-1] if moves else start
    floor = BasePlacement(model, inner[BASE_XY], inner[BASE_YAW])
    outer = carrying(model, inner[BASE_POSE])
    way = MotionPlanner(model, inner).outwards(outer) if floor.has_room(inner[BASE_XY]) else None
    if way is None and (leaving := way_out(model, floor, inner)):
        return moves + leaving
    # With no free way, the servos' limits keep a slow move harmless.
    moves += [Move(p, grip) for p in way] if way else [Move(np.array([inner, outer]), grip, 0.4)]
    return moves if grip == last else [*moves, Move(outer[None], last)]


def _gesture(model: CollisionModel) -> list[Move]:
    """Reach out into the air and back, holding on to any load."""
    start, grip = model.start, grip_of(model)
    ahead = np.array([math.cos(start[BASE_YAW]), math.sin(start[BASE_YAW]), 0.0])
    for way in (ahead, UP):
        if (path := straight(model, start, _GESTURE * way)) is not None:
            return [Move(path, grip, 0.5, dwell=0.5), Move(path[::-1], grip, 0.5)]
    return [Move(start[None], grip, dwell=1.5)]
