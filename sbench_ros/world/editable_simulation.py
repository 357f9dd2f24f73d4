"""A simulation that applies edits, lets things come to rest, and reports the true state."""

from dataclasses import replace
from operator import attrgetter

import numpy as np

from sbench_ros.core.perception import Pose
from sbench_ros.world.arrays import Vector
from sbench_ros.world.geometry import point_of
from sbench_ros.world.layout import HOME, ObjectSpec, Receptacle, Room, SceneSpec
from sbench_ros.world.physics.holding import hang
from sbench_ros.world.physics.placement import spot_on, spot_on_floor
from sbench_ros.world.physics.predicates import Supports
from sbench_ros.world.physics.scene_editor import SceneEditor
from sbench_ros.world.physics.settling import borne_by, settle, swing, unsteady
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.snapshot import Placed, Snapshot
from sbench_ros.world.state import (
    CLOSED,
    GRIPPER,
    OPEN,
    OPEN_SHARE,
    Edit,
    ObjectState,
    ReceptacleState,
    WorldState,
)

_DISTURBED = 0.6  # m around a prop that is settling, within which it may hit another.


class EditableSimulation:
    """One house in a back end, which serves any number of units through `restore`."""

    def __init__(self, scene_spec: SceneSpec, settings: WorldSettings) -> None:
        self.scene_spec = scene_spec
        self.scene = SceneEditor(scene_spec, settings)
        self.backend = self.scene.backend
        self._layout = scene_spec.layout
        self._supports = Supports(self.scene, scene_spec.layout)
        self._present: dict[str, ObjectSpec] = {}
        self._resting: dict[ObjectSpec, str] = {}
        self._objects: dict[tuple[ObjectSpec, bytes, str, bool], ObjectState] = {}
        self._receptacles: dict[tuple[str, str], ReceptacleState] = {}
        self._last: tuple[object, WorldState] | None = None
        self._held: ObjectSpec | None = None
        self._slipping = False
        self.restore(None)

    @property
    def present(self) -> list[ObjectSpec]:
        return sorted(self._present.values(), key=attrgetter("name"))

    def restore(self, snapshot: Snapshot | None, *edits: Edit) -> None:
        """Start afresh, from a snapshot or from the house as it comes, and make the edits.

        Physics starts only after the removals, so what is removed leaves no trace in the rest.
        """
        removed = {edit.item for edit in edits if edit.op == "remove"}
        scene, backend = self.scene, self.backend
        scene.reset()
        backend.set_base(self._layout.rooms[0].pose)
        poses = {native.prop: scene.pose_in_file(native.prop) for native in self._layout.natives}
        # A receptacle is open or closed as a whole, so its doors stand alike.
        for name, share in (snapshot.doors if snapshot else self._openings()).items():
            scene.set_opening(name, share)
        if snapshot:
            backend.set_base(snapshot.base)
            scene.set_joints(snapshot.joints)
            poses = {placed.prop: np.array(placed.pose) for placed in snapshot.objects}
        self._present = {prop.name: prop for prop in poses}
        self._held, self._slipping, self._resting = None, False, {}
        for prop, pose in poses.items():
            scene.release(prop, pose)
        if snapshot and snapshot.held in self._present.keys() - removed:
            self._hold(self._present[snapshot.held])
        gone = [self._present.pop(name) for name in sorted(removed & self._present.keys())]
        falling = borne_by(scene, gone, self._loose())
        for prop in gone:
            scene.park(prop)
        self._settle(falling if snapshot else unsteady(scene, self._loose()))
        for prop in self._loose():
            scene.halt(prop, scene.pose_of(prop))
        self.apply(*(edit for edit in edits if edit.op != "remove"))

    def snapshot(self) -> Snapshot:
        scene = self.scene
        return Snapshot(
            base=self.backend.base,
            joints=self.backend.joints,
            doors=self._openings(),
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
                    self._put(ObjectSpec(edit.item, edit.kind, edit.color), edit.receptacle)
                case "put":
                    self._put(self._present[edit.item], edit.receptacle)
                case "remove":
                    self._remove(self._present.pop(edit.item))
                case "open" | "close":
                    self._swing(self._layout.receptacle_named[edit.receptacle], edit.op == "open")
                case _:
                    raise ValueError(f"unknown edit {edit.op!r}")
        self.backend.refresh()

    def state(self, step: int) -> WorldState:
        """The true state now. It is cached, since a skill asks several times between changes."""
        qpos = self.backend.data.qpos.tobytes()
        basis = qpos, self._held, dict(self._present), dict(self._resting)
        if not (self._last and self._objects and self._last[0] == basis):
            self._last = basis, self._find_state(step)
        return replace(self._last[1], step=step)

    def _find_state(self, step: int) -> WorldState:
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
        return WorldState(step, self._room.name, self.backend.base, objects, receptacles)

    def _openings(self) -> dict[str, float]:
        shares = {name: self.scene.opening(name) for name in self.scene.furniture}
        return {name: share for name, share in shares.items() if share is not None}

    @property
    def _room(self) -> Room:
        base = self.backend.base
        room = self._layout.room_at(base.x, base.y)
        if room is None:
            raise RuntimeError(f"the robot has left the house, at {base}")
        return room

    def _object_state(self, prop: ObjectSpec, support: str, hidden: bool) -> ObjectState:
        """An object's state. Its room is its furniture's, even where that crosses a threshold."""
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
        door = "" if share is None else OPEN if share >= OPEN_SHARE else CLOSED
        if (piece.name, door) not in self._receptacles:
            self._receptacles[piece.name, door] = ReceptacleState(
                name=piece.name,
                id=self._layout.receptacle_id(piece.name),
                kind=piece.kind,
                color=piece.color,
                room=piece.room,
                position=piece.position,
                relation=piece.relation,
                door=door,
            )
        return self._receptacles[piece.name, door]

    def _drive(self, pose: Pose) -> None:
        if self._held and self._slipping:
            spot = spot_on_floor(self.scene, self._held, self._room, self._loose(self._held))
            if spot is None:
                raise RuntimeError(f"the floor of the {self._room.name} is full")
            self._release(self._held, spot)
        self.backend.set_base(pose)
        if self._held:
            self._hold(self._held)

    def _take(self, prop: ObjectSpec) -> None:
        falling = self._borne_by(prop)
        self._hold(prop)
        self._settle(falling)

    def _hold(self, prop: ObjectSpec) -> None:
        self._held = prop
        hang(self.scene, prop)

    def _put(self, prop: ObjectSpec, receptacle: str) -> None:
        piece = self._layout.receptacle_named[receptacle]
        # Of a long counter, the robot reaches only the stretch before it.
        is_reaching = piece.stands and prop == self._held
        near = piece.stand_near(self.backend.base).target if is_reaching else None
        spot = spot_on(self.scene, prop, piece, self._loose(prop), near)
        if spot is not None:
            self._present[prop.name] = prop
            self._release(prop, spot)
        elif prop != self._held:
            raise RuntimeError(f"the {receptacle} has no space for {prop.name}")

    def _release(self, prop: ObjectSpec, pose: Vector) -> None:
        falling = self._borne_by(prop)
        self._let_go(prop)
        self.scene.release(prop, pose)
        self._settle([prop, *falling])

    def _remove(self, prop: ObjectSpec) -> None:
        falling = self._borne_by(prop)
        self._let_go(prop)
        self.scene.park(prop)
        self._settle(falling)

    def _borne_by(self, prop: ObjectSpec) -> list[ObjectSpec]:
        return [] if prop == self._held else borne_by(self.scene, [prop], self._loose(prop))

    def _let_go(self, prop: ObjectSpec) -> None:
        if prop == self._held:
            self._held, self._slipping = None, False
            self.backend.set_grip(None)

    def _swing(self, piece: Receptacle, is_open: bool) -> None:
        contents = [prop for prop, support in self._resting.items() if support == piece.name]
        swing(self.scene, piece, is_open, contents)
        self._settle([])

    def _loose(self, but: ObjectSpec | None = None) -> list[ObjectSpec]:
        left_out = {self._held, but}
        return [prop for prop in self.present if prop not in left_out]

    def _settle(self, disturbed: list[ObjectSpec]) -> None:
        """Settle the disturbed props and any still moving. No other moves or changes support."""
        loose = self._loose()
        stirred = {*disturbed, *self.scene.moving(loose)}
        free, held = [p for p in loose if p in stirred], [p for p in loose if p not in stirred]
        known = {prop: self._resting[prop] for prop in held if prop in self._resting}
        unknown = [prop for prop in loose if prop not in known]
        far: list[ObjectSpec] = []
        # A home has so many props that physics leaves out those far from the change. That can
        # alter the last digits of a pose, so other houses, whose frames are pinned, keep them all.
        if self._layout.plan == HOME:
            if not unknown:
                self._resting = known
                return
            points = (self.scene.pose_of(prop) for prop in unknown)
            near = {prop for at in points for prop in self.scene.near(held, at, _DISTURBED)}
            far = [prop for prop in held if prop not in near]
        with self.scene.suspended(far), settle(self.scene, free, held):
            self._resting = known | self._supports.find(unknown)
