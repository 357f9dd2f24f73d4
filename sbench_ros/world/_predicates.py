"""Reads from physics what each object rests on or in."""

from collections import defaultdict
from collections.abc import Iterable

import mujoco
import numpy as np

from sbench_ros.contract._catalogue import RECEPTACLE_KINDS
from sbench_ros.contract._perception import FLOOR
from sbench_ros.world._layout import Layout, Prop
from sbench_ros.world._scene import Scene, Vector

OPEN_SHARE = 0.2  # Of a door's range, as in MolmoSpaces.
_UPWARD = 0.5  # A contact carries weight when its normal is within 60 degrees of vertical.
_RIM = 0.08
_STILL = np.array([0.002] * 3 + [0.02] * 3)  # m/s and rad/s


def is_still(scene: Scene, prop: Prop) -> bool:
    return bool((np.abs(scene.velocity_of(prop)) < _STILL).all())


class Supports:
    """Follows contacts down from each object, through any stack, to furniture or the floor."""

    def __init__(self, scene: Scene, layout: Layout) -> None:
        self._scene = scene
        self._layout = layout
        # Sleeping bodies have no contacts, so they are found on a copy where nothing sleeps.
        self._awake = mujoco.MjData(scene.model)
        self._grounds = dict.fromkeys(scene.floors, FLOOR) | {
            fitting.body: name for name, fitting in scene.fittings.items()
        }

    def find(self, props: Iterable[Prop]) -> dict[Prop, str]:
        """A receptacle's name or the floor for each prop, or nothing while it is in the air."""
        below = self._bodies_below()
        return {prop: self._support(prop, below) for prop in props}

    def _bodies_below(self) -> dict[int, set[int]]:
        model, awake = self._scene.model, self._awake
        awake.qpos[:] = self._scene.data.qpos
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
        return below

    def _support(self, prop: Prop, below: dict[int, set[int]]) -> str:
        position = self._scene.pose_of(prop)[:3]
        chain = [self._scene.props[prop]]
        for body in chain:
            ground = self._grounds.get(body)
            if ground is None:
                chain += sorted(below[body].difference(chain))
            elif ground == FLOOR or self._counts(ground, position):
                return ground
        return ""

    def _counts(self, receptacle: str, position: Vector) -> bool:
        """What lies on top of a cabinet is not in it."""
        kind = RECEPTACLE_KINDS[self._layout.receptacle_named[receptacle].kind]
        if kind.relation == "on":
            return True
        site = self._scene.fittings[receptacle].region
        half = self._scene.model.site_size[site]
        axes = self._awake.site_xmat[site].reshape(3, 3)
        x, y, z = (position - self._awake.site_xpos[site]) @ axes
        return bool(
            abs(x) <= half[0] + _RIM
            and abs(y) <= half[1] + _RIM
            and -_RIM <= z + half[2] < kind.clearance
        )
