"""Finds from contact forces which bodies rest on which."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import mujoco
import numpy as np

from sbench_ros.world.arrays import Vector

# As in MolmoSpaces, so that the two worlds give the same verdicts.
_LEAST_SHARE = 0.5
_UPWARD = math.cos(math.radians(30))
_STATE = mujoco.mjtState.mjSTATE_INTEGRATION


class Contacts:
    """Finds what each body rests on: whatever pushes it up with half its weight.

    Touching is not enough. Where only several together do so, it rests on the one that bears most.
    """

    def __init__(self, model: Any) -> None:
        self._model = model
        # Sleeping bodies have no contacts, so they are found on a copy where nothing sleeps.
        self._awake = mujoco.MjData(model)
        self._state = np.empty(mujoco.mj_stateSize(model, _STATE))

    def bodies_below(self, data: Any) -> Mapping[int, set[int]]:
        """For each top-level body that rests on others, those top-level bodies. 0 is the world."""
        model = self._model
        weights = model.body_subtreemass * np.linalg.norm(model.opt.gravity)
        below = {}
        for body, pushes in self._pushes(data).items():
            bearers = {other for other, force in pushes.items() if _bears(force, weights[body])}
            if bearers:
                below[body] = bearers
            elif _bears(sum(pushes.values(), np.zeros(3)), weights[body]):
                below[body] = {max(pushes, key=lambda other: pushes[other][2])}
        return below

    def _pushes(self, data: Any) -> dict[int, dict[int, Vector]]:
        """The net force on each movable top-level body from each other that it touches."""
        model, awake = self._model, self._awake
        mujoco.mj_getState(model, data, self._state, _STATE)
        mujoco.mj_setState(model, awake, self._state, _STATE)
        mujoco.mj_forward(model, awake)
        local = np.zeros((awake.ncon, 6))
        for index, row in enumerate(local):
            mujoco.mj_contactForce(model, awake, index, row)
        forces = np.einsum("ci,cij->cj", local[:, :3], awake.contact.frame.reshape(-1, 3, 3))
        pairs = model.body_rootid[model.geom_bodyid[awake.contact.geom]].tolist()
        movable = model.body_dofnum.tolist()
        pushes: dict[int, dict[int, Vector]] = defaultdict(lambda: defaultdict(lambda: np.zeros(3)))
        # A contact's force acts on its second geom.
        for (first, second), force in zip(pairs, forces, strict=True):
            if first != second and movable[second]:
                pushes[second][first] += force
            if first != second and movable[first]:
                pushes[first][second] -= force
        return pushes


def _bears(force: Vector, weight: float) -> bool:
    return bool(force[2] >= max(_LEAST_SHARE * weight, _UPWARD * math.hypot(*force)))
