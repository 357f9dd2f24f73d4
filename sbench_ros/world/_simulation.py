"""The world: makes edits, lets things come to rest, and tells the truth about them."""

import numpy as np

from sbench_ros.contract._catalogue import OBJECT_KINDS, RECEPTACLE_KINDS
from sbench_ros.contract._perception import FLOOR, Point, Pose
from sbench_ros.world._layout import Prop, Receptacle, Room, Stage
from sbench_ros.world._predicates import OPEN_SHARE, Supports, is_still
from sbench_ros.world._scene import Scene, Vector, upright
from sbench_ros.world._snapshot import Placed, Snapshot
from sbench_ros.world._spots import spot_on, spot_on_floor
from sbench_ros.world._state import (
    CLOSED,
    GRIPPER,
    OPEN,
    Edit,
    ObjectState,
    ReceptacleState,
    WorldState,
)

_BATCH = 15  # Physics steps between looks at whether all is still.
_CALM_BATCHES = 2
_MOST_BATCHES = 100
_GRIP_DEPTH = 0.02


class Simulation:
    """One house, which serves any number of units through `restore`."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.scene = Scene(stage)
        self._layout = stage.layout
        self._supports = Supports(self.scene, stage.layout)
        self._present: dict[str, Prop] = {}
        self._resting: dict[Prop, str] = {}
        self._held: Prop | None = None
        self._slipping = False
        self.restore(None)

    @property
    def present(self) -> list[Prop]:
        return sorted(self._present.values())

    def restore(self, snapshot: Snapshot | None, *edits: Edit) -> None:
        """Start afresh, from a snapshot or an empty house, and make the edits.

        Physics starts only after the removals, so what is removed leaves no trace in the rest.
        """
        removed = {edit.item for edit in edits if edit.op == "remove"}
        scene = self.scene
        scene.reset()
        scene.set_base(self._layout.rooms[0].pose)
        self._present, self._held, self._slipping = {}, None, False
        if snapshot:
            scene.set_base(snapshot.base)
            scene.set_joints(snapshot.joints)
            for name, share in snapshot.doors.items():
                scene.set_opening(name, share)
            for placed in snapshot.objects:
                if placed.prop.name not in removed:
                    self._present[placed.prop.name] = placed.prop
                    scene.release(placed.prop, np.array(placed.pose))
            if snapshot.held in self._present:
                self._hold(self._present[snapshot.held])
        self._settle()
        self.apply(*(edit for edit in edits if edit.op != "remove"))

    def snapshot(self) -> Snapshot:
        scene = self.scene
        openings = {name: scene.opening(name) for name in scene.fittings}
        return Snapshot(
            base=scene.base,
            joints=scene.joints,
            doors={name: share for name, share in openings.items() if share is not None},
            objects=[Placed(prop=p, pose=scene.pose_of(p).tolist()) for p in self.present],
            held=self._held.name if self._held else None,
        )

    def apply(self, *edits: Edit) -> None:
        """Make each edit, and let what it disturbed come to rest."""
        for edit in edits:
            match edit.op:
                case "drive":
                    self._drive(edit.pose)
                case "hold":
                    self._hold(self._present[edit.item])
                    self._settle()
                case "slip":
                    self._slipping = self._held is not None
                case "add":
                    self._put(Prop(edit.item, edit.kind, edit.color), edit.receptacle)
                case "put":
                    self._put(self._present[edit.item], edit.receptacle)
                case "remove":
                    self._remove(self._present.pop(edit.item))
                case "open" | "close":
                    self._swing(edit.receptacle, float(edit.op == "open"))
                case _:
                    raise ValueError(f"unknown edit {edit.op!r}")
        self.scene.refresh()

    def state(self, step: int) -> WorldState:
        """Every predicate, as physics has it now."""
        receptacles = tuple(self._receptacle_state(piece) for piece in self._layout.receptacles)
        closed = {receptacle.name for receptacle in receptacles if receptacle.door == CLOSED}
        objects = []
        for prop in self.present:
            position = _point(self.scene.pose_of(prop))
            room = self._room if prop == self._held else self._layout.room_at(*position[:2])
            support = GRIPPER if prop == self._held else self._resting[prop]
            objects.append(
                ObjectState(
                    name=prop.name,
                    id=self._layout.object_id(prop.name),
                    kind=prop.kind,
                    color=prop.color,
                    room=room.name if room else "",
                    position=position,
                    support=support,
                    hidden=support in closed,
                    at_rest=is_still(self.scene, prop),
                )
            )
        return WorldState(step, self._room.name, self.scene.base, tuple(objects), receptacles)

    @property
    def _room(self) -> Room:
        base = self.scene.base
        room = self._layout.room_at(base.x, base.y)
        if room is None:
            raise RuntimeError(f"the robot has left the house, at {base}")
        return room

    def _receptacle_state(self, piece: Receptacle) -> ReceptacleState:
        kind, share = RECEPTACLE_KINDS[piece.kind], self.scene.opening(piece.name)
        return ReceptacleState(
            name=piece.name,
            id=self._layout.receptacle_id(piece.name),
            kind=piece.kind,
            color=piece.color,
            room=piece.room,
            position=(piece.pose.x, piece.pose.y, kind.surface),
            relation=kind.relation,
            door="" if share is None else OPEN if share >= OPEN_SHARE else CLOSED,
        )

    def _drive(self, pose: Pose) -> None:
        if self._held and self._slipping:
            others = self._lying_on(FLOOR, self._held)
            spot = spot_on_floor(self.scene, self._held, self._room, self.scene.base, others)
            if spot is None:
                raise RuntimeError(f"the floor of the {self._room.name} is full")
            self._release(self._held, spot)
        self.scene.set_base(pose)
        if self._held:
            self._hold(self._held)

    def _hold(self, prop: Prop) -> None:
        _, half_y, half_z = OBJECT_KINDS[prop.kind].half_size
        self._held = prop
        self.scene.set_grip(2 * half_y)
        bottom = self.scene.grasp_point - (0.0, 0.0, max(2 * half_z - _GRIP_DEPTH, half_z))
        self.scene.carry(prop, upright(bottom, self.scene.base.yaw))

    def _put(self, prop: Prop, receptacle: str) -> None:
        piece = self._layout.receptacle_named[receptacle]
        spot = spot_on(self.scene, prop, piece, self._lying_on(receptacle, prop))
        if spot is not None:
            self._present[prop.name] = prop
            self._release(prop, spot)
        elif prop != self._held:
            raise RuntimeError(f"the {receptacle} has no space for {prop.name}")

    def _release(self, prop: Prop, pose: Vector) -> None:
        self._let_go(prop)
        self.scene.release(prop, pose)
        self._settle()

    def _remove(self, prop: Prop) -> None:
        self._let_go(prop)
        self.scene.park(prop)
        self._settle()

    def _let_go(self, prop: Prop) -> None:
        if prop == self._held:
            self._held, self._slipping = None, False
            self.scene.set_grip(None)

    def _swing(self, receptacle: str, share: float) -> None:
        """A drawer that is set to a position would leave its contents behind, so they are moved."""
        scene, region = self.scene, self.scene.fittings[receptacle].region
        scene.refresh()
        before = scene.data.site_xpos[region].copy()
        scene.set_opening(receptacle, share)
        scene.refresh()
        for prop in self._lying_on(receptacle):
            scene.pose_of(prop)[:3] += scene.data.site_xpos[region] - before
        self._settle()

    def _lying_on(self, support: str, but: Prop | None = None) -> list[Prop]:
        return [prop for prop, on in self._resting.items() if on == support and prop != but]

    def _settle(self) -> None:
        loose = [prop for prop in self.present if prop != self._held]
        base, joints = self.scene.base, self.scene.joints
        calm = 0
        for _ in range(_MOST_BATCHES):
            self.scene.step(_BATCH)
            calm = calm + 1 if all(is_still(self.scene, prop) for prop in loose) else 0
            if calm == _CALM_BATCHES:
                break
        # The robot's drift would otherwise show in its frames how long things took to settle.
        self.scene.set_base(base)
        self.scene.set_joints(joints)
        self._resting = self._supports.find(loose)


def _point(pose: Vector) -> Point:
    x, y, z = pose[:3].round(4).tolist()
    return x, y, z
