"""Asks MolmoSpaces' predicate which bodies carry which."""

from collections import defaultdict
from typing import Any

import mujoco
import numpy as np

_STATE = mujoco.mjtState.mjSTATE_INTEGRATION
# What the predicate and `mj_contactForce` read of a contact.
_FIELDS = ("geom", "frame", "dim", "friction", "efc_address")


class Support:
    """Finds what each body rests on, in a copy of the state, so that asking changes nothing."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._scratch = mujoco.MjData(model)
        self._state = np.empty(mujoco.mj_stateSize(model, _STATE))

    def bodies_below(self, data: Any) -> dict[int, set[int]]:
        from molmo_spaces.utils.mujoco_scene_utils import is_object_supported_by_body

        model, scratch = self._model, self._scratch
        mujoco.mj_getState(model, data, self._state, _STATE)
        mujoco.mj_setState(model, scratch, self._state, _STATE)
        mujoco.mj_forward(model, scratch)
        contacts = {field: getattr(scratch.contact, field).copy() for field in _FIELDS}
        touching = defaultdict(list)
        for row, pair in enumerate(model.body_rootid[model.geom_bodyid[contacts["geom"]]].tolist()):
            if pair[0] != pair[1]:
                touching[min(pair), max(pair)].append(row)
        below: dict[int, set[int]] = {}
        for pair, rows in touching.items():
            # The predicate loops over every contact in Python, so it is shown this pair's only.
            scratch.ncon = len(rows)
            for field, values in contacts.items():
                getattr(scratch.contact, field)[:] = values[rows]
            for upper, lower in (pair, pair[::-1]):
                if model.body_dofnum[upper] and is_object_supported_by_body(scratch, upper, lower):
                    below.setdefault(upper, set()).add(lower)
        return below
