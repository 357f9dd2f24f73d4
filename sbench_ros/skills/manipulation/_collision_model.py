"""The planner's own copy of the world, in which it tries configurations for collisions."""

from dataclasses import dataclass

import mujoco
import numpy as np

from sbench_ros.skills.manipulation._gripper import Gripper
from sbench_ros.skills.manipulation._kinematics import ArmKinematics, pose_at
from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.robot_parts import ARM, PREFIX, Ids
from sbench_ros.world.geometry import geoms_of, is_solid, matrix_of
from sbench_ros.world.layout import ObjectSpec, SceneSpec
from sbench_ros.world.physics.collision_switch import CollisionSwitch, set_bits
from sbench_ros.world.physics.scene_editor import SceneEditor
from sbench_ros.world.settings import MOUNTS, WorldSettings
from sbench_ros.world.snapshot import Snapshot

BASE_LINK, ARM_LINK, HAND_LINK = 0, 1, 7  # As `links_hit` numbers them.

# Collision bits that keep the robot out of itself.
_MAST, _BASE, _SHOULDER = 1 << 27, 1 << 28, 1 << 29
_MAST_HALF_HEIGHT = 0.5  # m, at least
# Metres kept clear round the base, the arm, the hand, the fingers and the load.
_CLOSE = (0.006, 0.006, 0.002, 0.0, 0.0)
_WIDE = (0.006, 0.012, 0.005, 0.005, 0.01)


@dataclass(frozen=True, eq=False)
class GripperState:
    """How far the fingers are closed, and any prop between them with its pose in their frame."""

    closure: float
    prop: ObjectSpec | None = None
    offset: Vector | None = None


class CollisionModel:
    """Tests the robot and its load, and only those, for collisions with everything else."""

    def __init__(self, scene_spec: SceneSpec, settings: WorldSettings) -> None:
        self.layout, self.gaze = scene_spec.layout, MOUNTS[settings.world].yaw
        scene = self.scene = SceneEditor(scene_spec, settings)
        backend = self.backend = scene.backend
        backend.close()  # Nothing is rendered here.
        model, parts = backend.model, backend.parts
        CollisionSwitch(scene)
        model.opt.enableflags = 0
        self.arm, self.gripper = ArmKinematics(backend), Gripper(backend)
        model.body_conaffinity[model.body_rootid != parts.root] = 0
        model.geom_conaffinity[model.body_rootid[model.geom_bodyid] != parts.root] = 0
        # Bodies are numbered along the chain, so each link's number orders the solids.
        links = [model.body(f"{PREFIX}fr3_link{number}").id for number in range(1, 8)]
        self._link = np.full(model.ngeom, -1)
        welds = model.body_weldid[model.geom_bodyid[parts.solids]]
        self._link[parts.solids] = np.searchsorted(links, welds, side="right")
        for geom in parts.solids:
            link = self._link[geom]
            is_tall = model.geom_size[geom, 2] > _MAST_HALF_HEIGHT
            own = (_MAST if is_tall else _BASE) if link == 0 else _SHOULDER if link < 3 else 0
            avoids = sum(
                bit for bit, last in ((_MAST, 2), (_BASE, 4), (_SHOULDER, 5)) if link > last
            )
            set_bits(model, np.array([geom]), own, model.geom_conaffinity[geom] | avoids)
        self._load_bits = int(model.geom_conaffinity[parts.fingers[0][0]])
        self._zones = np.digitize(self._link[parts.solids], (ARM_LINK, HAND_LINK))
        self._zones[np.isin(parts.solids, np.concatenate(parts.fingers))] = 3
        self._load: Ids = np.empty(0, dtype=np.intp)
        self._margins: tuple[float, ...] = ()
        self.hand = GripperState(0.0)
        self.props: dict[str, ObjectSpec] = {}
        self.start = np.zeros(10)

    def load(self, snapshot: Snapshot) -> None:
        scene = self.scene
        self.set_hand(GripperState(0.0))
        present = {placed.prop: np.array(placed.pose) for placed in snapshot.objects}
        for prop in scene.props:
            scene.release(prop, present[prop]) if prop in present else scene.park(prop)
        self.props = {prop.name: prop for prop in present}
        for name, share in snapshot.doors.items():
            scene.set_opening(name, share)
        scene.set_joints(snapshot.joints)
        base = snapshot.base
        self.start = np.array([*(snapshot.joints[name] for name in ARM), base.x, base.y, base.yaw])
        held, closure = self.props.get(snapshot.held or ""), self.backend.closure
        self.set_hand(self.holding(held, self.start, closure) if held else GripperState(closure))
        self.arm.pose(self.start)

    def pose_of(self, prop: ObjectSpec) -> Vector:
        pose = self.scene.pose_of(prop)
        return pose_at(pose[:3], matrix_of(pose[3:]))

    def put(self, prop: ObjectSpec, pose: Vector) -> None:
        own = self.scene.pose_of(prop)
        own[:3] = pose[:3, 3]
        mujoco.mju_mat2Quat(own[3:], pose[:3, :3].ravel())

    def holding(self, prop: ObjectSpec, configuration: Vector, closure: float) -> GripperState:
        """The hand that closes, at this configuration, on a prop where it now is."""
        offset = np.linalg.inv(self.arm.pose(configuration)) @ self.pose_of(prop)
        return GripperState(closure, prop, offset)

    def set_hand(self, hand: GripperState) -> None:
        """Set the gripper's state. A released load stays where it was last tried until `put`."""
        model = self.backend.model
        if hand.prop != self.hand.prop:
            if prop := self.hand.prop:
                bodies = model.geom_bodyid[self._load]
                model.body_conaffinity[bodies] = model.body_margin[bodies] = 0
                model.geom_margin[self._load], self._load = 0.0, self._load[:0]
                self.scene.release(prop, self.scene.pose_of(prop).copy())
            if hand.prop:
                geoms = geoms_of(model, self.scene.props[hand.prop])
                self._load = geoms[is_solid(model)[geoms]]
                set_bits(model, self._load, 0, self._load_bits)
            self._margins = ()
        self.backend.set_closure(hand.closure)
        self.hand = hand

    def is_free(self, configuration: Vector, *, close: bool = False) -> bool:
        """Whether it collides with nothing, by a wide margin or, if `close`, a slow move's."""
        self._collide(configuration, _CLOSE if close else _WIDE)
        return not self.backend.data.ncon

    def links_hit(self, configuration: Vector, *, close: bool = True) -> set[int]:
        """The links that touch the house, from `BASE_LINK` to `HAND_LINK` with its load."""
        self._collide(configuration, _CLOSE if close else _WIDE)
        geoms = self.backend.data.contact.geom
        links = np.sort(np.where(np.isin(geoms, self._load), HAND_LINK, self._link[geoms]), axis=1)
        # A link that touches the robot itself counts as the arm.
        return set(np.where(links[:, 0] < 0, links[:, 1], ARM_LINK).tolist())

    def pose_robot(self, configuration: Vector) -> None:
        pose = self.arm.pose(configuration)
        if self.hand.prop and self.hand.offset is not None:
            self.put(self.hand.prop, pose @ self.hand.offset)
            mujoco.mj_kinematics(self.backend.model, self.backend.data)

    def _collide(self, configuration: Vector, margins: tuple[float, ...]) -> None:
        model = self.backend.model
        if margins is not self._margins:
            self._margins = margins
            geoms = np.concatenate([self.backend.parts.solids, self._load])
            model.geom_margin[geoms] = np.take(margins, [*self._zones, *[4] * len(self._load)])
            model.body_margin[model.geom_bodyid[geoms]] = model.geom_margin[geoms]
        self.pose_robot(configuration)
        mujoco.mj_collision(model, self.backend.data)
