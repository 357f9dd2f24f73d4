"""Measures a gripper, so that grasps suit either robot."""

import numpy as np

from sbench_ros.world.backends.base import SimBackend
from sbench_ros.world.geometry import points_of_all

_CLOSURES = np.linspace(0.0, 1.0, 6)
_PAD = 0.03  # m from the tips


class Gripper:
    """The gap between the pads, and how far the tips pass the grasp point, at each closure."""

    def __init__(self, backend: SimBackend) -> None:
        gaps, tips = [], []
        site = backend.data.site(backend.parts.grasp_site)
        for closure in _CLOSURES:
            backend.set_closure(closure)
            backend.refresh()
            points = points_of_all(backend.model, backend.data, backend.parts.fingers[0])
            _, across, along = ((points - site.xpos) @ site.xmat.reshape(3, 3)).T
            tips.append(along.max())
            gaps.append(2 * (np.sign(across.mean()) * across[along > tips[-1] - _PAD]).min())
        self._gaps, self._tips = np.array(gaps), np.array(tips)
        self.widest = float(gaps[0])

    def closure(self, gap: float) -> float:
        return float(np.interp(-gap, -self._gaps, _CLOSURES))

    def gap(self, closure: float) -> float:
        return float(np.interp(closure, _CLOSURES, self._gaps))

    def tip(self, gap: float) -> float:
        return float(np.interp(-gap, -self._gaps, self._tips))
