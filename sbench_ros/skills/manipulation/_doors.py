"""Plans to open or close a door or a drawer, with or without a load.

The arm lowers its hook into the door's loop and holds still, while the base follows the loop.
"""

import math
from collections.abc import Iterator
from itertools import product

import mujoco
import numpy as np

from sbench_ros.skills.manipulation._base_placement import BasePlacement
from sbench_ros.skills.manipulation._collision_model import CollisionModel
from sbench_ros.skills.manipulation._kinematics import pose_at
from sbench_ros.skills.manipulation._plan import MotionPlan
from sbench_ros.skills.manipulation._retreat import grip_of, way_out
from sbench_ros.skills.manipulation._timing import Move
from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.collision_geoms import HOOK, PLAY, loop_of
from sbench_ros.world.backends.robot_parts import BASE_POSE, BASE_XY, WRIST_ROLL
from sbench_ros.world.geometry import UP, travel_of
from sbench_ros.world.layout import ObjectSpec, Receptacle

_OPENINGS = (0.99, 0.88, 0.75, 0.5)  # Shares of the travel, where there is no room for more.
_REACHES = (0.56, 0.48, 0.66)  # m from the base's centre to the hook
_TILTS = (0.45, 0.8, 0.1)  # The hand points back by so much, to keep its load from the door.
_ROLLS = (0.8, -0.8, 2.3, -2.3)
_ASKANCE = np.radians([45, 62, 80, 25])  # How far the base lags behind a door that has swung open.
_RIM = 0.08
_ABOVE = 0.05
_WAYPOINTS = 24
_SLOWLY, _STEADILY = 0.4, 0.65
_LONGEST_SWING = math.pi / 2


class DoorPlanner:
    """Plans for one leaf or drawer. The model is as it was loaded whenever a plan is yielded."""

    def __init__(self, model: CollisionModel, piece: Receptacle, name: str) -> None:
        self._model = model
        backend = model.backend
        joint = backend.model.joint(name)
        self._position = backend.data.qpos[joint.qposadr[0] :][:1]
        self._loop = backend.data.body(loop_of(name))
        self._was = float(self._position[0])
        self._shut, wide = travel_of(backend.model, joint.id)
        self._travel = wide - self._shut
        backend.refresh()
        upright = float(backend.data.xaxis[joint.id, 2])
        is_hinged = joint.type == mujoco.mjtJoint.mjJNT_HINGE
        if is_hinged:
            self._travel = min(max(self._travel, -_LONGEST_SWING), _LONGEST_SWING)
        # The loop must stay level, so a flap or a lid cannot be moved.
        self._is_level = abs(upright) > 0.99 if is_hinged else abs(upright) < 0.01
        self._swing = math.copysign(1.0, upright * self._travel) if is_hinged else 0.0
        self._slide = np.zeros(3) if is_hinged else backend.data.xaxis[joint.id].copy()
        poses = map(model.scene.pose_of, _riding(model, piece, joint.bodyid[0]))
        self._contents = [(pose, pose[:3].copy()) for pose in poses]
        self.share = (self._was - self._shut) / self._travel
        self.target = self._loop.xpos.copy()
        self.floor = BasePlacement(model, self.target, self._track(np.array([0.0]))[0, 2])

    def plans(self, *, opening: bool) -> Iterator[MotionPlan]:
        if not self._is_level:
            return
        lines = {}
        for goal in _OPENINGS if opening else (0.0,):
            shares = np.linspace(self.share, max(goal, self.share) if opening else 0.0, _WAYPOINTS)
            track = self._track(shares)
            for shape in product(_TILTS, _REACHES):
                if shape not in lines:
                    lines[shape] = self._line(*shape)
                if (line := lines[shape]) is None:
                    continue
                for askance, roll in product(_ASKANCE if self._swing else _ASKANCE[:1], _ROLLS):
                    plan = self._plan(line, roll, shares, track, askance)
                    self._set(self.share)
                    if plan:
                        yield plan

    def _plan(
        self,
        lined: tuple[Vector, Vector],
        roll: float,
        shares: Vector,
        track: Vector,
        askance: float,
    ) -> MotionPlan | None:
        model, (line, hook) = self._model, lined
        yaws = track[:, 2] - self._swing * askance * shares
        places = track[:, :2] @ (1, 1j) - complex(*hook[:2]) * np.exp(1j * yaws)
        arms = np.column_stack([line[:, :WRIST_ROLL], np.full(len(line), roll)])
        path = np.column_stack([np.tile(arms[0], (len(yaws), 1)), places.real, places.imag, yaws])
        ends = path[[0, -1], BASE_POSE]
        down, up = (np.column_stack([arms, np.tile(base, (len(arms), 1))]) for base in ends)
        trials = [(shares[-1], up[-1], False), (shares[0], down[-1], False)]
        trials += [(shares[i], path[i], True) for i in range(len(path) - 1, -1, -1)]
        for share, configuration, close in trials:
            self._set(share)
            if not model.is_free(configuration, close=close):
                return None
        self._set(shares[-1])
        if not (outwards := way_out(model, self.floor, up[-1])):
            return None
        # The hook must cross the loop before the door moves, and come back before it is lifted.
        pulled, grip = path.copy(), grip_of(model)
        across = -PLAY * np.sign(shares[-1] - shares[0]) * np.exp(1j * track[:, 2])
        pulled[:, BASE_XY] += np.column_stack([across.real, across.imag])
        pull = Move(np.array([path[0], *pulled]), grip, _STEADILY)
        leave = [Move(np.array([pulled[-1], *up]), grip, _SLOWLY), *outwards]
        return MotionPlan(grip, [Move(down[::-1], grip, _SLOWLY), pull], leave)

    def _set(self, share: float) -> None:
        self._position[:] = self._shut + share * self._travel
        for pose, was in self._contents:
            pose[:3] = was + self._slide * (self._position[0] - self._was)

    def _track(self, shares: Vector) -> Vector:
        """The loop's x and y at each share, and the heading that faces it."""
        rows = []
        for share in shares:
            self._set(share)
            self._model.backend.refresh()
            heading = math.atan2(-self._loop.xmat[3], -self._loop.xmat[0])
            rows.append([*self._loop.xpos[:2], heading])
        self._set(self.share)
        track = np.array(rows)
        track[:, 2] = np.unwrap(track[:, 2])
        return track

    def _line(self, tilt: float, reach: float) -> tuple[Vector, Vector] | None:
        """The arm's way up out of the loop, and where its hook starts in the base's frame."""
        arm, hook = self._model.arm, self._model.backend.data.body(HOOK)
        sin, cos = math.sin(tilt), math.cos(tilt)
        goal = np.array([reach, 0.0, self.target[2]])
        axes = np.array([[cos, 0.0, -sin], [0.0, -1.0, 0.0], [-sin, 0.0, -cos]])
        pose = pose_at(goal + 0.25 * axes[:, 2] - 0.1 * axes[:, 0], axes)
        found = arm.reach(pose, np.zeros(3), either_way=True)
        for _ in range(2):
            if found is not None:
                pose = arm.pose(found)
                pose[:3, 3] += goal - hook.xpos
                found = arm.solve(pose, found)
        start = hook.xpos.copy()
        line = None if found is None else arm.line(found, _ABOVE * UP)
        return None if line is None else (line, start)


def _riding(model: CollisionModel, piece: Receptacle, body: int) -> Iterator[ObjectSpec]:
    """The props on the regions that move with a door."""
    for region in piece.regions:
        if model.backend.model.body(region.body).weldid[0] == body:
            origin, axes = model.scene.frame_of(region)
            for prop in model.props.values():
                x, y, z = (np.mean(model.scene.bounds_of(prop), axis=0) - origin) @ axes
                is_inside = region.area.distance(x, y) < _RIM and 0 < z < region.clearance
                if is_inside and prop != model.hand.prop:
                    yield prop
