"""Tunes the built-in robot's physics for when it is embodied. Its appearance stays the same."""

from typing import Any

import mujoco
import numpy as np

from sbench_ros.world.backends.robot_parts import PREFIX, SHOULDER, RobotParts, solids_named

_GEAR = f"{PREFIX}gear"
_GRIP_FORCE, _GRIP_STIFFNESS, _GRIP_DAMPING = 70.0, 20000.0, 400.0
_GEAR_INERTIA = 4.0  # kg
_STIFF = (0.004, 1.0), (0.99, 0.999)  # solref, and the start of solimp
_PALM_HALF_WIDTH = 0.028
_SKIRT_SIZE, _SKIRT_MIDDLE = (0.28, 0.045), 0.065
_SHOULDER_LIMIT = 2.5  # rad


def add_gear(spec: mujoco.MjSpec, left: str, right: str) -> None:
    """Couple the fingers symmetrically. Two that press equally would not centre their load."""
    gear = spec.add_equality(name=_GEAR, type=mujoco.mjtEq.mjEQ_JOINT, name1=left, name2=right)
    gear.active, gear.data[:5] = False, (0, 1, 0, 0, 0)
    gear.solref, gear.solimp[:2] = _STIFF


def refit(model: Any, data: Any, parts: RobotParts) -> None:
    """Tune the robot for contact. Solids may only shrink: compiling fixed their bounding boxes."""
    _fit_fingers(model, data, parts)
    # Any wider, the hand could not reach what stands against a cupboard's back wall.
    model.geom_size[solids_named(model, parts.solids, f"{PREFIX}hand"), 1] = _PALM_HALF_WIDTH
    wrist = solids_named(model, parts.solids, f"{PREFIX}fr3_link7")
    model.geom_type[wrist] = mujoco.mjtGeom.mjGEOM_CYLINDER
    model.geom_size[wrist, 1] = model.geom_size[wrist, 2]
    # It passes under whatever stands in a box.
    model.geom_size[parts.skirt, :2], model.geom_pos[parts.skirt, 2] = _SKIRT_SIZE, _SKIRT_MIDDLE
    # Within an FR3's limit, the fingers would stop 0.1 m above the floor.
    joint, servo = parts.joints[SHOULDER], parts.servos[SHOULDER]
    model.jnt_range[joint, 1] = model.actuator_ctrlrange[servo, 1] = _SHOULDER_LIMIT


def _fit_fingers(model: Any, data: Any, parts: RobotParts) -> None:
    """Give the fingers rubber pads that press with the same force on anything, however thin."""
    servos, pads = parts.grip_servos, np.concatenate(parts.fingers)
    data.eq_active[model.equality(_GEAR).id] = True
    model.actuator_gainprm[servos, 0] = _GRIP_STIFFNESS
    model.actuator_biasprm[servos, 1] = -_GRIP_STIFFNESS
    model.actuator_forcerange[servos] = -_GRIP_FORCE, _GRIP_FORCE
    # Damping sets the fingers' speed. Without the gears' inertia, it would make them chatter.
    dofs = model.jnt_dofadr[model.actuator_trnid[servos, 0]]
    model.dof_damping[dofs], model.dof_armature[dofs] = _GRIP_DAMPING, _GEAR_INERTIA
    model.geom_priority[pads], model.geom_condim[pads] = 1, 4
    model.geom_friction[pads, :2] = 1.2, 0.01
    model.geom_solref[pads], model.geom_solimp[pads, :2] = _STIFF
