"""The world: changed by edits and, once the robot is embodied, by the robot itself."""

from collections.abc import Sequence
from dataclasses import replace

from sbench_ros.core.perception import Pose
from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.robot_parts import ARM_JOINTS
from sbench_ros.world.editable_simulation import EditableSimulation
from sbench_ros.world.layout import ObjectSpec
from sbench_ros.world.physics.holding import seat
from sbench_ros.world.robot.embodiment import Embodiment, Proprioception
from sbench_ros.world.snapshot import Snapshot
from sbench_ros.world.state import GRIPPER, Edit, WorldState


class Simulation(EditableSimulation):
    """A simulation whose robot collides, under free physics, from `embody` until `restore`."""

    _embodiment: Embodiment | None = None
    _is_stale = False  # Whether physics has run since the supports were found.

    @property
    def arm_limits(self) -> Vector:
        """The lowest and the highest position of each of the seven joints."""
        limits: Vector = self.backend.model.jnt_range[self.backend.parts.joints[ARM_JOINTS]]
        return limits

    @property
    def arm_home(self) -> tuple[float, ...]:
        return self.backend.parts.home

    @property
    def last_action(self) -> list[float]:
        """The command in force: seven joints, the gripper, and the base's x, y and yaw."""
        return self._robot.last_action

    def embody(self) -> None:
        """Make the robot physical. No physics runs, so the first frames show the restored state."""
        if self._embodiment is None:
            self._embodiment = Embodiment(self.scene, self._layout, self.present)
            self._grip_held()

    def actuate(self, action: Sequence[float] | Vector | None, physics_steps: int) -> None:
        """Command seven joints, the gripper and perhaps the base, or with None nothing new; step.

        Raises `ValueError` for a malformed action, and `RuntimeError` if physics becomes unstable.
        """
        if action is not None:
            self._robot.command(action)
        if physics_steps > 0:
            self._robot.run(physics_steps)
            self._is_stale = True

    def command_base(self, pose: Pose) -> None:
        """Set the base's target for the steps to come. It turns the short way."""
        self._robot.command_base(pose)

    def body(self) -> Proprioception:
        backend = self.backend
        arm = backend.data.qpos[backend.model.jnt_qposadr[backend.parts.joints[ARM_JOINTS]]]
        gripping = self._embodiment.gripping if self._embodiment else self._held is not None
        return Proprioception(tuple(arm.tolist()), backend.closure, backend.base, gripping)

    def come_to_rest(self) -> None:
        """Hold the commands until all is still, or for three seconds. No time passes."""
        self._robot.come_to_rest()
        self._is_stale, self._objects = True, {}
        self._find_supports()
        self._robot.anchor(self.present)

    def restore(self, snapshot: Snapshot | None, *edits: Edit) -> None:
        if self._embodiment:
            self._embodiment.collisions.undo()
        self._embodiment, self._is_stale = None, False
        super().restore(snapshot, *edits)

    def snapshot(self) -> Snapshot:
        """The state as data. When embodied, `held` is what is gripped, even if not yet lifted."""
        snapshot = super().snapshot()
        if self._embodiment:
            gripped = self._embodiment.gripped
            snapshot.held = gripped.name if gripped else None
            snapshot.joints |= self.scene.leaves
        return snapshot

    def apply(self, *edits: Edit) -> None:
        if self._embodiment is None:
            super().apply(*edits)
            return
        for edit in edits:
            if edit.op != "drive" or self._slipping:
                self._edit_around_robot(edit)
            if edit.op == "drive":
                self._embodiment.teleport(edit.pose)
        self.backend.refresh()

    def state(self, step: int) -> WorldState:
        self._find_supports()
        state = super().state(step)
        if self._embodiment is None:
            return state
        # What is anchored is at rest, however it trembles.
        free = {prop.name for prop in self._embodiment.anchors.free}
        objects = [
            o if o.at_rest or o.name in free else replace(o, at_rest=True) for o in state.objects
        ]
        return replace(state, objects=tuple(objects))

    @property
    def _robot(self) -> Embodiment:
        if self._embodiment is None:
            raise RuntimeError("the robot takes commands only after `embody`")
        return self._embodiment

    def _find_supports(self) -> None:
        """Update the supports of the props that lost their anchors. No other can have changed."""
        if self._is_stale:
            free, gripped = self._robot.anchors.free, self._robot.gripped
            if free:
                self._resting |= self._supports.find(free, gripped if gripped in free else None)
            self._is_stale = False

    def _grip_held(self) -> None:
        """Turn the hold of an edit, in which the prop hangs in the air, into a real grip."""
        if prop := self._held:
            seat(self.scene, prop)
            self._take_over(prop)
            self._robot.set_gripped(prop)
        self._robot.anchor(self.present)
        self.backend.refresh()

    def _take_over(self, prop: ObjectSpec) -> None:
        self._held, self._resting[prop] = None, GRIPPER

    def _edit_around_robot(self, edit: Edit) -> None:
        robot, scene = self._robot, self.scene
        self._find_supports()
        gripped = robot.gripped
        self._held = was_held = gripped if gripped and self._resting[gripped] == GRIPPER else None
        if was_held:
            scene.carry(was_held, scene.pose_of(was_held).copy())
        try:
            with robot.paused():
                super().apply(edit)
        finally:
            if was_held and self._held == was_held:
                scene.release(was_held, scene.pose_of(was_held).copy())
                self._take_over(was_held)
            elif was_held or (gripped and gripped.name == edit.item):
                robot.set_gripped(None)
            self._grip_held()
