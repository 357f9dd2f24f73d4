"""Changes a model so that its robot collides and grips, and changes it back."""

from typing import Any

import mujoco
import numpy as np

from sbench_ros.world.backends.collision_geoms import HOOK, handle_geoms, loop_of
from sbench_ros.world.backends.robot_parts import BASE_POSE, Ids
from sbench_ros.world.geometry import is_solid, points_of
from sbench_ros.world.physics.scene_editor import RUG, SceneEditor

# Collision bits. A scene's own lie below these.
_SCENE = (1 << 24) - 1
FLOOR, FURNITURE, LOOP = 1 << 24, 1 << 25, 1 << 26

_BASE_ACCELERATION = (8.0, 8.0, 25.0)  # At the servos' force limits, in m/s² and rad/s².
_DOOR_FRICTION = 0.5
_CHANGED = (
    *("geom_contype", "geom_conaffinity", "body_contype", "body_conaffinity", "body_gravcomp"),
    *("geom_type", "geom_size", "geom_pos", "jnt_range", "jnt_stiffness"),
    *("geom_priority", "geom_condim", "geom_friction", "geom_solref", "geom_solimp"),
    *("dof_damping", "dof_armature", "dof_frictionloss", "actuator_ctrlrange"),
    *("actuator_gainprm", "actuator_biasprm", "actuator_forcerange", "actuator_forcelimited"),
)
_OPTIONS = ("cone", "impratio", "enableflags", "disableflags")


class CollisionSwitch:
    """Turns on the collisions of a robot that has none, until `undo`."""

    def __init__(self, scene: SceneEditor) -> None:
        self._scene = scene
        model = self._model = scene.backend.model
        self._arrays = {name: getattr(model, name).copy() for name in _CHANGED}
        self._options = {name: getattr(model.opt, name) for name in _OPTIONS}
        self._mark_house()
        self._tune()
        scene.backend.fit_for_contact()
        self.set_solid(True)

    def undo(self) -> None:
        """Restore the model. The props' own collision bits are stale until the scene is reset."""
        for name, values in self._arrays.items():
            getattr(self._model, name)[:] = values
        for name, value in self._options.items():
            setattr(self._model.opt, name, value)

    def set_solid(self, is_solid: bool) -> None:
        """Switch the robot's collisions. It never hits itself, nor its base floors and rugs."""
        model, parts = self._model, self._scene.backend.parts
        on_base = model.body_weldid[model.geom_bodyid[parts.solids]] == parts.root
        bits = np.where(on_base, _SCENE | FURNITURE, _SCENE | FURNITURE | FLOOR)
        bits[parts.solids == parts.skirt] = _SCENE
        set_bits(model, parts.solids, 0, bits if is_solid else 0)
        set_bits(model, geoms_on(model, HOOK), 0, LOOP if is_solid and self._scene.has_hook else 0)

    def _mark_house(self) -> None:
        """Give floors and furniture collision bits of their own. Objects still hit them."""
        scene, model = self._scene, self._model
        fixed = np.flatnonzero(is_solid(model) & (model.body_weldid[model.geom_bodyid] == 0))
        roots = model.body_rootid[model.geom_bodyid[fixed]]
        is_furniture = np.isin(roots, list(scene.furniture.values()))
        tops = [points_of(model, scene.backend.data, geom)[:, 2].max() for geom in fixed.tolist()]
        is_low = np.array(tops) < RUG
        for geoms, bit in ((fixed[is_furniture], FURNITURE), (fixed[is_low], FLOOR)):
            own = model.geom_contype[geoms] | model.geom_conaffinity[geoms]
            set_bits(model, geoms, bit, own & _SCENE)
        # The map leads through a room's door, which no skill opens, so it stops nothing.
        set_bits(model, fixed[np.isin(roots, scene.room_doors)], 0, 0)
        # Only the robot touches them, so objects behave as they do in a context.
        set_bits(model, handle_geoms(model), FURNITURE, 0)
        for door in scene.door_joints:
            set_bits(model, geoms_on(model, loop_of(model.joint(door).name)), LOOP, 0)

    def _tune(self) -> None:
        model, parts, doors = self._model, self._scene.backend.parts, self._scene.door_joints
        # Under the default friction cone, what is gripped slowly slides out.
        model.opt.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        model.opt.impratio = max(model.opt.impratio, 10.0)
        model.opt.enableflags |= int(mujoco.mjtEnableBit.mjENBL_SLEEP)
        model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_AUTORESET)
        # A door stays where it is left.
        model.jnt_stiffness[doors] = 0.0
        model.body_gravcomp[np.isin(model.body_weldid, model.jnt_bodyid[doors])] = 1.0
        dofs = model.jnt_dofadr[doors]
        model.dof_frictionloss[dofs] = np.maximum(model.dof_frictionloss[dofs], _DOOR_FRICTION)
        # Unlimited, the base would force its way through a wall.
        force = model.dof_M0[model.jnt_dofadr[parts.joints[BASE_POSE]]] * _BASE_ACCELERATION
        model.actuator_forcerange[parts.servos[BASE_POSE]] = np.column_stack([-force, force])
        model.actuator_forcelimited[parts.servos[BASE_POSE]] = True


def geoms_on(model: Any, body: str) -> Ids:
    return np.flatnonzero(model.geom_bodyid == model.body(body).id)


def set_bits(model: Any, geoms: Ids, contype: Any, conaffinity: Any) -> None:
    """Set the geoms' collision bits, and add them to their bodies', which MuJoCo checks first."""
    model.geom_contype[geoms], model.geom_conaffinity[geoms] = contype, conaffinity
    bodies = model.geom_bodyid[geoms]
    np.bitwise_or.at(model.body_contype, bodies, model.geom_contype[geoms])
    np.bitwise_or.at(model.body_conaffinity, bodies, model.geom_conaffinity[geoms])
