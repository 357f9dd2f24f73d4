"""The world: makes edits, lets things come to rest, and tells the truth about them."""

import math

import numpy as np

from sbench_ros.contract._perception import Pose
from sbench_ros.world._geometry import point_of, turn_about_z
from sbench_ros.world._layout import Prop, Receptacle, Room, Stage
from sbench_ros.world._predicates import Supports
from sbench_ros.world._rig import Vector
from sbench_ros.world._scene import Scene
from sbench_ros.world._settings import WorldSettings
from sbench_ros.world._snapshot import Placed, Snapshot
from sbench_ros.world._spots import spot_on, spot_on_floor
from sbench_ros.world._state import (
    CLOSED,
    GRIPPER,
    OPEN,
    OPEN_SHARE,
    Edit,
    ObjectState,
    ReceptacleState,
    WorldState,
)

_BATCH = 15  # Physics steps between looks at whether all is still.
_CALM_BATCHES = 2
_MOST_BATCHES = 100
_DISTURBED = 1.0  # m around an edit
_CREEP = 0.0005  # m, or a quaternion's component
_GRIP_DEPTH = 0.02


class Simulation:
    """One house, which serves any number of units through `restore`."""

    def __init__(self, stage: Stage, settings: WorldSettings) -> None:
        self.stage = stage
        self.scene = Scene(stage, settings)
        self.rig = self.scene.rig
        self._layout = stage.layout
        self._supports = Supports(self.scene, stage.layout)
        self._present: dict[str, Prop] = {}
        self._resting: dict[Prop, str] = {}
        self._objects: dict[tuple[Prop, bytes, str, bool], ObjectState] = {}
        self._held: Prop | None = None
        self._slipping = False
        self.restore(None)

    @property
    def present(self) -> list[Prop]:
        return sorted(self._present.values())

    def restore(self, snapshot: Snapshot | None, *edits: Edit) -> None:
        """Start afresh, from a snapshot or from the house as it comes, and make the edits.

        Physics starts only after the removals, so what is removed leaves no trace in the rest.
        """
        removed = {edit.item for edit in edits if edit.op == "remove"}
        scene, rig = self.scene, self.rig
        scene.reset()
        rig.set_base(self._layout.rooms[0].pose)
        poses = {native.prop: scene.pose_in_file(native.prop) for native in self._layout.natives}
        if snapshot:
            rig.set_base(snapshot.base)
            rig.set_joints(snapshot.joints)
            for name, share in snapshot.doors.items():
                scene.set_opening(name, share)
            poses = {placed.prop: np.array(placed.pose) for placed in snapshot.objects}
        self._present = {prop.name: prop for prop in poses if prop.name not in removed}
        self._held, self._slipping = None, False
        for prop in self._present.values():
            scene.release(prop, poses[prop])
        if snapshot and snapshot.held in self._present:
            self._hold(self._present[snapshot.held])
        self._resting = dict.fromkeys(poses, "") if snapshot else {}
        self._settle()
        self.apply(*(edit for edit in edits if edit.op != "remove"))

    def snapshot(self) -> Snapshot:
        scene = self.scene
        openings = {name: scene.opening(name) for name in scene.furniture}
        return Snapshot(
            base=self.rig.base,
            joints=self.rig.joints,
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
                    self._take(self._present[edit.item])
                case "slip":
                    self._slipping = self._held is not None
                case "add":
                    self._put(Prop(edit.item, edit.kind, edit.color), edit.receptacle)
                case "put":
                    self._put(self._present[edit.item], edit.receptacle)
                case "remove":
                    self._remove(self._present.pop(edit.item))
                case "open" | "close":
                    self._swing(self._layout.receptacle_named[edit.receptacle], edit.op == "open")
                case _:
                    raise ValueError(f"unknown edit {edit.op!r}")
        self.rig.refresh()

    def state(self, step: int) -> WorldState:
        """Every predicate, as physics has it now."""
        receptacles = tuple(self._receptacle_state(piece) for piece in self._layout.receptacles)
        closed = {receptacle.name for receptacle in receptacles if receptacle.door == CLOSED}
        # Most objects are as they were, so their states are kept.
        keys = [
            (prop, self.scene.pose_of(prop).tobytes(), support, support in closed)
            for prop in self.present
            for support in [GRIPPER if prop == self._held else self._resting[prop]]
        ]
        self._objects = {k: self._objects.get(k) or self._object_state(k[0], *k[2:]) for k in keys}
        objects = tuple(self._objects.values())
        return WorldState(step, self._room.name, self.rig.base, objects, receptacles)

    @property
    def _room(self) -> Room:
        base = self.rig.base
        room = self._layout.room_at(base.x, base.y)
        if room is None:
            raise RuntimeError(f"the robot has left the house, at {base}")
        return room

    def _object_state(self, prop: Prop, support: str, hidden: bool) -> ObjectState:
        """Its room is its furniture's, even where that reaches over a threshold."""
        position = point_of(self.scene.footing_of(prop)[0])
        under = self._layout.receptacle_named.get(support)
        room = self._room if support == GRIPPER else self._layout.room_at(*position[:2])
        return ObjectState(
            name=prop.name,
            id=self._layout.object_id(prop.name),
            kind=prop.kind,
            color=prop.color,
            room=under.room if under else room.name if room else "",
            position=position,
            support=support,
            hidden=hidden,
            at_rest=self.scene.are_still([prop]),
        )

    def _receptacle_state(self, piece: Receptacle) -> ReceptacleState:
        share = self.scene.opening(piece.name)
        return ReceptacleState(
            name=piece.name,
            id=self._layout.receptacle_id(piece.name),
            kind=piece.kind,
            color=piece.color,
            room=piece.room,
            position=piece.position,
            relation=piece.relation,
            door="" if share is None else OPEN if share >= OPEN_SHARE else CLOSED,
        )

    def _drive(self, pose: Pose) -> None:
        if self._held and self._slipping:
            spot = spot_on_floor(self.scene, self._held, self._room, self._loose(self._held))
            if spot is None:
                raise RuntimeError(f"the floor of the {self._room.name} is full")
            self._release(self._held, spot)
        self.rig.set_base(pose)
        if self._held:
            self._hold(self._held)

    def _take(self, prop: Prop) -> None:
        where = self.scene.pose_of(prop).copy()
        self._hold(prop)
        self._settle(where)

    def _hold(self, prop: Prop) -> None:
        _, half_y, half_z = self.scene.shapes[prop].half_size
        self._held = prop
        self.rig.set_grip(2 * half_y)
        self.rig.refresh()
        footing = self.rig.grasp_point - (0.0, 0.0, max(2 * half_z - _GRIP_DEPTH, half_z))
        self.scene.carry(prop, self.scene.upright(prop, footing, turn_about_z(self.rig.base.yaw)))

    def _put(self, prop: Prop, receptacle: str) -> None:
        piece = self._layout.receptacle_named[receptacle]
        spot = spot_on(self.scene, prop, piece, self._loose(prop))
        if spot is not None:
            self._present[prop.name] = prop
            self._release(prop, spot)
        elif prop != self._held:
            raise RuntimeError(f"the {receptacle} has no space for {prop.name}")

    def _release(self, prop: Prop, pose: Vector) -> None:
        self._let_go(prop)
        before = self.scene.pose_of(prop).copy()
        self.scene.release(prop, pose)
        self._resting.pop(prop, None)
        self._settle(before, pose)

    def _remove(self, prop: Prop) -> None:
        self._let_go(prop)
        where = self.scene.pose_of(prop).copy()
        self.scene.park(prop)
        self._settle(where)

    def _let_go(self, prop: Prop) -> None:
        if prop == self._held:
            self._held, self._slipping = None, False
            self.rig.set_grip(None)

    def _swing(self, piece: Receptacle, is_open: bool) -> None:
        """A drawer that is set to a position would leave its contents behind, so they are moved."""
        scene = self.scene
        self.rig.refresh()
        before = [scene.frame_of(region) for region in piece.regions]
        scene.set_opening(piece.name, float(is_open))
        self.rig.refresh()
        for prop in [prop for prop, support in self._resting.items() if support == piece.name]:
            footing, axes = scene.footing_of(prop)
            local = [(footing - origin) @ turn for origin, turn in before]
            gaps = [
                r.area.distance(*p[:2]) + abs(p[2])
                for r, p in zip(piece.regions, local, strict=True)
            ]
            index = gaps.index(min(gaps))
            origin, turn = scene.frame_of(piece.regions[index])
            moved = origin + turn @ local[index]
            if np.abs(moved - footing).max() > _CREEP:
                scene.release(prop, scene.upright(prop, moved, turn @ before[index][1].T @ axes))
        self._settle(np.array(piece.position))

    def _loose(self, but: Prop | None = None) -> list[Prop]:
        return [prop for prop in self.present if prop not in (self._held, but)]

    def _settle(self, *places: Vector) -> None:
        """Run physics until all is still near these places, or everywhere if none is given."""
        scene, rig, loose = self.scene, self.rig, self._loose()
        before = {prop: scene.pose_of(prop).copy() for prop in loose}
        disturbed = [
            prop
            for prop, pose in before.items()
            if not places or any(math.dist(pose[:2], p[:2]) < _DISTURBED for p in places)
        ]
        base, joints = rig.base, rig.joints
        calm = 0
        for _ in range(_MOST_BATCHES):
            rig.step(_BATCH)
            calm = calm + 1 if scene.are_still(disturbed) else 0
            if calm == _CALM_BATCHES:
                break
        rig.refresh()
        was_resting, self._resting = self._resting, self._supports.find(loose)
        # Drift and creep are undone. They would show in frames how long things took to settle, and
        # make twins look different.
        rig.set_base(base)
        rig.set_joints(joints)
        for prop in was_resting.keys() & before.keys():
            if 0 < np.abs(scene.pose_of(prop) - before[prop]).max() < _CREEP:
                scene.release(prop, before[prop])
