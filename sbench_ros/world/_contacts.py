"""Finds from contacts which bodies rest on which."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import mujoco

_UPWARD = 0.5  # A contact carries weight when its normal is within 60 degrees of vertical.


class Contacts:
    def __init__(self, model: Any) -> None:
        self._model = model
        # Sleeping bodies have no contacts, so they are found on a copy where nothing sleeps.
        self._awake = mujoco.MjData(model)

    def bodies_below(self, data: Any) -> Mapping[int, set[int]]:
        """For each top-level body that rests on others, those top-level bodies. 0 is the world."""
        model, awake = self._model, self._awake
        awake.qpos[:] = data.qpos
        mujoco.mj_kinematics(model, awake)
        mujoco.mj_collision(model, awake)
        bodies = model.body_rootid[model.geom_bodyid[awake.contact.geom]].tolist()
        below: dict[int, set[int]] = defaultdict(set)
        # A contact's normal points from its first geom to its second.
        for (first, second), rise in zip(bodies, awake.contact.frame[:, 2].tolist(), strict=True):
            if rise > _UPWARD:
                below[second].add(first)
            elif rise < -_UPWARD:
                below[first].add(second)
        return dict(below)
