"""A Franka FR3 with a parallel gripper on a holonomic base.

The arm has the published kinematics and limits; the shapes and masses are ours.
"""

from dataclasses import dataclass
from math import atan, degrees, radians, tan

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from sbench_ros.core.perception import Point

from ._body_model import COLLISION_GROUP, SITE_GROUP, BodyModel, attach, hinge_range, spread_mass
from ._shapes import Pair, box, disc, lathe, tube

ROBOT_PREFIX = "robot_0/"

ARM_HOME: tuple[float, ...] = (-0.5, -0.22, -0.46, -2.07, 0.79, 1.88, -0.92)
"""The carrying pose: the hand shows low on the right of the exo frame, clear of the furniture."""

_RESOLUTION = (640, 368)
_EXO_POSITION = (-0.1, 0.0, 1.7)
_EXO_PITCH, _EXO_FIELD = 28.0, 97.0
_MOUNT = (0.0, 0.0, 0.55)
_FINGER_TRAVEL = 0.0425
# The robot touches the house but not itself: its boxes are too coarse for that.
_CONTYPE = 0


@dataclass(frozen=True)
class _ArmLink:
    """A link's place on its parent, its joint's limits, and the axis of its shell."""

    offset: Point
    twist: float
    limits: Pair
    torque: float
    mass: float
    spine: tuple[Point, ...]
    radius: float


_UPPER_ARM = ((0, 0, -0.125), (0, 0, -0.07), (0.0825, 0, 0))
_ELBOW = ((0, 0, 0), (-0.0825, 0.07, 0), (-0.0825, 0.125, 0))
_FOREARM = ((0, 0, -0.26), (0, 0, 0))
_LINKS = (
    _ArmLink((0, 0, 0.333), 0, (-2.7437, 2.7437), 87, 2.9, ((0, 0, -0.19), (0, 0, 0)), 0.056),
    _ArmLink((0, 0, 0), -90, (-1.7837, 1.7837), 87, 2.9, ((0, 0, 0), (0, -0.19, 0)), 0.056),
    _ArmLink((0, -0.316, 0), 90, (-2.9007, 2.9007), 87, 2.2, _UPPER_ARM, 0.052),
    _ArmLink((0.0825, 0, 0), 90, (-3.0421, -0.1518), 87, 2.2, _ELBOW, 0.052),
    _ArmLink((-0.0825, 0.384, 0), -90, (-2.8065, 2.8065), 12, 2.3, _FOREARM, 0.044),
    _ArmLink((0, 0, 0), 90, (0.5445, 4.5169), 12, 1.8, ((0, 0, 0), (0.088, 0, 0)), 0.04),
    _ArmLink((0.088, 0, 0), 90, (-3.0159, 3.0159), 12, 0.6, ((0, 0, -0.04), (0, 0, 0.107)), 0.04),
)


def add_robot(spec: mujoco.MjSpec) -> None:
    """Add the robot at the origin, facing +x. Set the arm's joints and controls to `ARM_HOME`."""
    parent = _add_base(spec)
    for number, link in enumerate(_LINKS, start=1):
        parent = _add_link(spec, parent, number, link)
    _add_hand(spec, parent)


def _add_base(spec: mujoco.MjSpec) -> mujoco.MjsBody:
    """Add the base with its mast, and return the arm's foot."""
    s = BodyModel()
    s.draw("charcoal", lathe([(0, 0.02), (0.28, 0.02), (0.3, 0.05), (0.3, 0.12), (0, 0.12)], 24))
    s.draw("white", lathe([(0.29, 0.12), (0.29, 0.27), (0.25, 0.31), (0, 0.31)], 24))
    s.draw("slate", disc(0.12, (0.31, _MOUNT[2]), 16))
    x, _, z = _EXO_POSITION
    s.draw("steel", tube([(-0.24, 0, 0.3), (-0.24, 0, z)], 0.022))
    s.draw("charcoal", box((-0.27, x - 0.04), (-0.07, 0.07), (z - 0.02, z + 0.05), 0.01))
    s.solid((-0.12, 0.12), (-0.12, 0.12), (0.31, _MOUNT[2]))
    s.solid((-0.26, -0.22), (-0.02, 0.02), (0.31, z))
    base = _add_body(spec, spec.worldbody, "base", s, 10)
    # It floats just above the floor: the joints carry it, and there is no friction to fight.
    base.add_geom(
        name=f"{ROBOT_PREFIX}skirt",
        type=mujoco.mjtGeom.mjGEOM_CYLINDER,
        pos=[0, 0, 0.165],
        size=[0.3, 0.145, 0],
        mass=50,
        group=COLLISION_GROUP,
        contype=_CONTYPE,
    )
    slide = mujoco.mjtJoint.mjJNT_SLIDE
    _add_servo(spec, base.add_joint(type=slide, axis=[1, 0, 0]), "base_x", 40000, 3600)
    _add_servo(spec, base.add_joint(type=slide, axis=[0, 1, 0]), "base_y", 40000, 3600)
    _add_servo(spec, base.add_joint(axis=[0, 0, 1]), "base_theta", 5000, 350)
    width, height = _RESOLUTION
    base.add_camera(
        name=f"{ROBOT_PREFIX}exo_camera_1",
        pos=_EXO_POSITION,
        quat=_quat(x=90 - _EXO_PITCH, z=-90),
        fovy=2 * degrees(atan(tan(radians(_EXO_FIELD / 2)) * height / width)),
        resolution=_RESOLUTION,
    )
    s = BodyModel()
    s.draw("white", lathe([(0.1, 0), (0.095, 0.05), (0.06, 0.11), (0.058, 0.143), (0, 0.143)]))
    s.solid((-0.07, 0.07), (-0.07, 0.07), (0, 0.14))
    foot = _add_body(spec, base, "fr3_link0", s, 2.4)
    foot.pos = _MOUNT
    return foot


def _add_link(
    spec: mujoco.MjSpec, parent: mujoco.MjsBody, number: int, link: _ArmLink
) -> mujoco.MjsBody:
    s, r = BodyModel(), link.radius
    s.draw("white", tube(link.spine, r, 12))
    if number % 2:
        s.draw("charcoal", disc(r + 0.002, (-0.006, 0.006)).at(*link.spine[0]))
    else:
        s.draw("white", disc(r + 0.008, (-r - 0.015, r + 0.015)))
        s.draw("charcoal", disc(r - 0.008, (-r - 0.02, r + 0.02)))
    spine = np.array(link.spine)
    s.solids.append((spine.min(axis=0) - 0.8 * r, spine.max(axis=0) + 0.8 * r))
    body = _add_body(spec, parent, f"fr3_link{number}", s, link.mass)
    body.pos, body.quat = link.offset, _quat(x=link.twist)
    joint = body.add_joint(
        axis=[0, 0, 1], range=hinge_range(spec, *link.limits), armature=0.1, damping=1
    )
    stiffness = 50 * link.torque
    servo = _add_servo(spec, joint, f"fr3_joint{number}", stiffness, stiffness / 10)
    servo.ctrlrange, servo.forcerange = link.limits, (-link.torque, link.torque)
    return body


def _add_hand(spec: mujoco.MjSpec, flange: mujoco.MjsBody) -> None:
    """Add the hand, which points along its z axis, and the fingers, which open along y."""
    s = BodyModel()
    s.block("white", (-0.028, 0.028), (-0.075, 0.075), (0, 0.058), 0.012)
    s.draw("charcoal", box((0.028, 0.075), (-0.03, 0.03), (-0.03, -0.005), 0.004))
    hand = _add_body(spec, flange, "hand", s, 0.7)
    hand.pos, hand.quat = (0, 0, 0.107), _quat(z=-45)
    hand.add_site(name=f"{ROBOT_PREFIX}grasp_site", pos=[0, 0, 0.125], group=SITE_GROUP)
    hand.add_camera(
        name=f"{ROBOT_PREFIX}wrist_camera",
        pos=[0.085, 0, 0.0],
        quat=_quat(x=180 - 22, z=90),
        fovy=70,
        resolution=_RESOLUTION,
    )
    for name, side in (("finger_left", 1), ("finger_right", -1)):
        s = BodyModel()
        s.draw("steel", box((-0.013, 0.013), (side * 0.002, side * 0.022), (0.055, 0.1), 0.003))
        s.draw("black", box((-0.011, 0.011), (0, side * 0.012), (0.095, 0.135)))
        s.solid((-0.011, 0.011), (0, side * 0.012), (0.058, 0.135))
        joint = _add_body(spec, hand, name, s, 0.05).add_joint(
            type=mujoco.mjtJoint.mjJNT_SLIDE,
            axis=[0, side, 0],
            range=(0, _FINGER_TRAVEL),
            armature=0.1,
        )
        servo = _add_servo(spec, joint, name, 1000, 40)
        servo.ctrlrange, servo.forcerange = (0, _FINGER_TRAVEL), (-40, 40)


def _add_body(
    spec: mujoco.MjSpec, parent: mujoco.MjsBody, name: str, model: BodyModel, mass: float
) -> mujoco.MjsBody:
    body = parent.add_body(name=ROBOT_PREFIX + name, gravcomp=1)
    solids = attach(spec, body, model, f"robot/{name}", "white")
    spread_mass(solids, mass)
    for geom in solids:
        geom.contype = _CONTYPE
    return body


def _add_servo(
    spec: mujoco.MjSpec, joint: mujoco.MjsJoint, name: str, stiffness: float, damping: float
) -> mujoco.MjsActuator:
    """Name `joint`, and give it a position actuator of the same name."""
    joint.name = ROBOT_PREFIX + name
    servo = spec.add_actuator(name=joint.name, target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    servo.set_to_position(kp=stiffness, kv=damping)
    return servo


def _quat(x: float = 0, z: float = 0) -> list[float]:
    """A turn by degrees about x and then z, in MuJoCo's order (w, x, y, z)."""
    *vector, scalar = Rotation.from_euler("xz", [x, z], degrees=True).as_quat()
    return [scalar, *vector]
