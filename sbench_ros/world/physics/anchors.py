"""Keeps what nothing has disturbed where it is, while physics runs freely.

Left alone, a round object rolls and a mesh jitters, which in time would count as moved.
"""

from collections.abc import Sequence

import numpy as np

from sbench_ros.world.layout import ObjectSpec
from sbench_ros.world.physics.scene_editor import SceneEditor

_CREEP = 0.0005  # m, or a quaternion's component
_STRUCK = 0.05  # m/s
_SWINGING = 0.002  # m/s or rad/s


class Anchors:
    """Pins each prop in place until it is pushed, directly or by others, struck or dropped."""

    def __init__(
        self, scene: SceneEditor, props: Sequence[ObjectSpec], free: Sequence[ObjectSpec]
    ) -> None:
        self._scene, self._props = scene, list(props)
        model = scene.backend.model
        self._bodies = np.array([scene.props[prop] for prop in props], dtype=int)
        joints = model.body_jntadr[self._bodies]
        self._positions = model.jnt_qposadr[joints][:, None] + np.arange(7)
        self._speeds = model.jnt_dofadr[joints][:, None] + np.arange(3)
        self._poses = scene.backend.data.qpos[self._positions]
        self._anchored = np.array([prop not in free for prop in props], dtype=bool)
        self._doors = model.jnt_dofadr[scene.door_joints]
        self._trees = model.body_treeid[model.geom_bodyid]

    @property
    def free(self) -> list[ObjectSpec]:
        return [self._props[index] for index in np.flatnonzero(~self._anchored)]

    def loosen(self, prop: ObjectSpec) -> None:
        self._anchored[self._props.index(prop)] = False

    def enforce(self, beyond: float = _CREEP) -> None:
        """Free or put back whatever has drifted."""
        model, data = self._scene.backend.model, self._scene.backend.data
        drift = np.abs(data.qpos[self._positions] - self._poses).max(axis=1, initial=0)
        drifted = np.flatnonzero(self._anchored & (drift > beyond))
        pushed = self._pushed() if len(drifted) else set()
        for index in drifted:
            is_fast = np.abs(data.qvel[self._speeds[index]]).max() > _STRUCK
            is_pushed = model.body_treeid[self._bodies[index]] in pushed
            if drift[index] > _CREEP and (is_fast or is_pushed):
                self._anchored[index] = False
            else:
                self._scene.halt(self._props[index], self._poses[index])

    def _pushed(self) -> set[int]:
        """The trees that touch the robot, a free prop or a moving door, directly or not."""
        backend = self._scene.backend
        model, data = backend.model, backend.data
        swinging = self._doors[np.abs(data.qvel[self._doors]) > _SWINGING]
        movers = [backend.parts.root, *self._bodies[~self._anchored]]
        found = {*model.body_treeid[movers].tolist(), *model.dof_treeid[swinging].tolist()}
        pairs = {frozenset(pair) for pair in self._trees[data.contact.geom].tolist()}
        pairs = {pair for pair in pairs if -1 not in pair}
        while touched := {tree for pair in pairs if pair & found for tree in pair - found}:
            found |= touched
        return found
