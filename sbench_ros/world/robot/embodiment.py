"""The robot as a physical thing: takes commands, runs physics, and senses what it grips."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import mujoco
import numpy as np

from sbench_ros.core.perception import Pose
from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.robot_parts import ARM_JOINTS, BASE_POSE, BASE_XY, BASE_YAW
from sbench_ros.world.geometry import matrix_of, quaternion_of, turn_about_z
from sbench_ros.world.layout import Layout, ObjectSpec
from sbench_ros.world.physics.anchors import Anchors
from sbench_ros.world.physics.collision_switch import CollisionSwitch
from sbench_ros.world.physics.scene_editor import SceneEditor
from sbench_ros.world.profiling import metered
from sbench_ros.world.robot.action_chunk import ARM, GRIPPER_COLUMN, WHOLE_BODY

_RAMP = 33  # Physics steps, at most, in which the servos' targets move to a new command.
_SLICE = 3
_GRIP = slice(BASE_POSE.stop, None)  # The gripper's targets follow the configuration's.
_BASE_SPEED = 1.5  # m/s
_BASE_TURN = 3.0  # rad/s
_MOST_LEAD = 0.4  # m or rad that the base's target may be ahead of the base.
_ALONG_GRIP = 0.5  # The cosine between a contact's normal and the way that the fingers close.
_REST_BATCH, _CALM_BATCHES, _MOST_BATCHES, _LAST_BATCHES = 15, 2, 100, 30
_STILL = 0.005  # m/s or rad/s
_WOBBLE = 0.01  # m
_UNSTABLE = "the physics became unstable, so the world's state is unknown"
_FAULTS = [
    int(getattr(mujoco.mjtWarning, f"mjWARN_{name}"))
    for name in ("BADQPOS", "BADQVEL", "BADQACC", "CONTACTFULL", "CNSTRFULL")
]


@dataclass(frozen=True)
class Proprioception:
    """What the robot senses of itself. `gripper` runs from 0, open, to 1, closed."""

    arm: tuple[float, ...]
    gripper: float
    base: Pose
    gripping: bool


class Embodiment:
    """The robot under physics, from `Simulation.embody` until the next `restore`."""

    def __init__(self, scene: SceneEditor, layout: Layout, props: Sequence[ObjectSpec]) -> None:
        self._scene, self._layout = scene, layout
        backend = self._backend = scene.backend
        model, parts = backend.model, backend.parts
        backend.refresh()
        self.collisions = CollisionSwitch(scene)
        self._positions = model.jnt_qposadr[parts.joints]
        self._moving = model.jnt_dofadr[[*parts.joints, *scene.door_joints]]
        self._servos = np.concatenate([parts.servos, parts.grip_servos])
        self._roots = model.body_rootid[model.geom_bodyid]
        self._sides = np.zeros(model.ngeom, dtype=int)
        self._sides[parts.fingers[0]], self._sides[parts.fingers[1]] = 1, 2
        self._prop_at = {body: prop for prop, body in scene.props.items()}
        self._command: Vector = backend.data.qpos[self._positions]
        self._grip = backend.closure
        self._targets = self._controls(self._command)
        self._is_new, self._age, self._ramp_left = False, 0, 0  # The command's, in physics steps.
        self._pinched: list[int] = []
        self.anchors = Anchors(scene, props, [p for p in props if not scene.are_still([p])])

    @property
    def gripping(self) -> bool:
        return bool(self._pinched)

    @property
    def gripped(self) -> ObjectSpec | None:
        """The prop between the fingers, whether or not they bear it."""
        return next((self._prop_at[body] for body in self._pinched if body in self._prop_at), None)

    @property
    def last_action(self) -> list[float]:
        """The command in force, as a whole-body action."""
        return [*self._command[ARM_JOINTS].tolist(), self._grip, *self._command[BASE_POSE].tolist()]

    def command(self, action: Sequence[float] | Vector) -> None:
        values = np.asarray(action, dtype=float)
        if values.shape not in ((ARM,), (WHOLE_BODY,)) or not np.isfinite(values).all():
            raise ValueError(f"an action is 8 or 11 finite numbers, not {values.tolist()}")
        low, high = self._backend.model.jnt_range[self._backend.parts.joints[ARM_JOINTS]].T
        arm, grip = values[ARM_JOINTS].clip(low, high), float(values[GRIPPER_COLUMN].clip(0, 1))
        self._is_new |= grip != self._grip or not np.array_equal(arm, self._command[ARM_JOINTS])
        self._command[ARM_JOINTS], self._grip = arm, grip
        if len(values) == WHOLE_BODY:
            self.command_base(Pose(*values[ARM:].tolist()))

    def command_base(self, pose: Pose) -> None:
        if not all(map(math.isfinite, (pose.x, pose.y, pose.yaw))):
            raise ValueError(f"the base cannot go to {pose}")
        turns = round((self._targets[BASE_YAW] - pose.yaw) / math.tau)
        base = (pose.x, pose.y, pose.yaw + turns * math.tau)
        self._is_new |= not np.array_equal(base, self._command[BASE_POSE])
        self._command[BASE_POSE] = base

    def run(self, steps: int) -> None:
        """Step physics. Targets ramp to the command: a jump would shake things out of the hand."""
        data = self._backend.data
        if self._is_new:
            # As long as the last command lasted, for a caller that plays each in several pieces.
            self._ramp_left, self._age, self._is_new = min(max(steps, self._age), _RAMP), 0, False
        while steps > 0:
            count = min(steps, self._ramp_left or _RAMP)
            share = count / self._ramp_left if self._ramp_left else 1.0
            start, end = self._targets, self._next_targets(share, count)
            for done in range(0, count, _SLICE):
                length = min(_SLICE, count - done)
                data.ctrl[self._servos] = start + (end - start) * ((done + length / 2) / count)
                self._step(length)
            self._targets, steps = end, steps - count
            self._ramp_left, self._age = max(self._ramp_left - count, 0), self._age + count
            if data.warning.number[_FAULTS].any():
                raise RuntimeError(_UNSTABLE)
            self.anchors.enforce()
        self._sense_grip()
        self._backend.refresh()

    def come_to_rest(self) -> None:
        scene, data = self._scene, self._backend.data
        calm = 0
        track: list[Vector] = []
        while calm < _CALM_BATCHES and len(track) < _MOST_BATCHES:
            self.run(_REST_BATCH)
            is_still = np.abs(data.qvel[self._moving]).max() < _STILL
            calm = calm + 1 if is_still and scene.are_still(self.anchors.free) else 0
            track.append(data.qpos.copy())
        if calm < _CALM_BATCHES:
            # What only rocks or jitters on the spot has come to rest.
            spans = np.ptp(track[-_LAST_BATCHES:], axis=0)
            for prop in self.anchors.free:
                if spans[scene.address(prop)][:3].max() < _WOBBLE:
                    scene.halt(prop, scene.pose_of(prop))

    def anchor(self, props: Sequence[ObjectSpec]) -> None:
        """Take the props' poses as those to keep, but for what still moves or is gripped."""
        free = [p for p in props if p == self.gripped or not self._scene.are_still([p])]
        self.anchors = Anchors(self._scene, props, free)

    def teleport(self, pose: Pose) -> None:
        """Move the base at once, and with it what is between the fingers."""
        if self._layout.room_at(pose.x, pose.y) is None:
            raise RuntimeError(f"the robot cannot leave the house, for {pose}")
        was = self._backend.base
        if prop := self.gripped:
            turn, held = turn_about_z(pose.yaw - was.yaw), self._scene.pose_of(prop)
            position = turn @ (held[:3] - (was.x, was.y, 0)) + (pose.x, pose.y, 0)
            moved = np.array([*position, *quaternion_of(turn @ matrix_of(held[3:]))])
            self._scene.halt(prop, moved)
            self.anchors.loosen(prop)
        self._backend.set_base(pose)
        self._command[BASE_POSE] = self._targets[BASE_POSE] = pose.x, pose.y, pose.yaw

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Turn the robot's collisions off for a while, so that edits work as they do without it."""
        self.collisions.set_solid(False)
        # What only the robot kept awake would fall asleep at once, even in the air.
        countdowns = self._backend.data.tree_asleep
        countdowns[countdowns < 0] = -1 - mujoco.mjMINAWAKE
        try:
            yield
        finally:
            self.collisions.set_solid(True)

    def set_gripped(self, prop: ObjectSpec | None) -> None:
        """Record that an edit has put a prop between the fingers, or taken it from them."""
        self._pinched = [self._scene.props[prop]] if prop else []
        self._grip = float(prop is not None)
        self._targets[_GRIP] = self._controls(self._command)[_GRIP]

    def _step(self, count: int) -> None:
        try:
            with metered("stepping"):
                mujoco.mj_step(self._backend.model, self._backend.data, count)
        except mujoco.FatalError as error:
            raise RuntimeError(f"{_UNSTABLE}: {error}") from error

    def _controls(self, configuration: Vector) -> Vector:
        parts = self._backend.parts
        wide, shut = parts.grip_controls
        grip = np.full(len(parts.grip_servos), wide + self._grip * (shut - wide))
        return np.concatenate([configuration, grip])

    def _next_targets(self, share: float, steps: int) -> Vector:
        """A share of the way to the command. The base keeps to its speed, and inside the house."""
        way = share * (self._controls(self._command) - self._targets)
        if way[BASE_POSE].any():
            seconds, now = steps * self._backend.model.opt.timestep, self._targets[BASE_POSE]
            distance = max(math.hypot(*way[BASE_XY]), 1e-9)
            way[BASE_XY] *= min(1.0, _BASE_SPEED * seconds / distance)
            way[BASE_YAW] = np.clip(way[BASE_YAW], -_BASE_TURN * seconds, _BASE_TURN * seconds)
            actual = self._backend.data.qpos[self._positions[BASE_POSE]]
            goal = (now + way[BASE_POSE]).clip(actual - _MOST_LEAD, actual + _MOST_LEAD)
            way[BASE_POSE] = goal - now if self._layout.room_at(goal[0], goal[1]) else 0.0
        return self._targets + way

    def _sense_grip(self) -> None:
        """Find what both fingers press on. Tips that only rest on a table do not count."""
        contact = self._backend.data.contact
        closing = self._backend.data.site_xmat[self._backend.parts.grasp_site, 1::3]
        geoms = contact.geom
        sides = self._sides[geoms].max(axis=1, initial=0)
        pressing = (np.abs(contact.frame[:, :3] @ closing) > _ALONG_GRIP) & (contact.dist < 0)
        left, right = (self._roots[geoms[pressing & (sides == side)]].ravel() for side in (1, 2))
        pinched = set(left.tolist()) & set(right.tolist())
        self._pinched = sorted(pinched - {self._backend.parts.root})
