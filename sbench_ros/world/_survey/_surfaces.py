"""Finds by rays where on a fixture things can be put, and what shuts each place."""

import copy
from dataclasses import dataclass

import mujoco
import numpy as np

from sbench_ros.world._geometry import is_solid, level_axes, point_of, quaternion_of
from sbench_ros.world._layout import OPEN_SKY, Box, Region
from sbench_ros.world._rig import Vector
from sbench_ros.world._survey._census import Body, Census
from sbench_ros.world._survey._grid import Grid

_CELL, _MOST_CELLS = 0.04, 24
_LEVEL = 0.015
_DEEPEST = 0.3  # Below a site's middle, in addition to its own half height.
_LOWEST_USEFUL = 0.03
_TALL_ENOUGH = 0.3
_UP = np.array([0.0, 0.0, 1.0])
_SOLID_ONLY = np.array([1, 0, 0, 0, 0, 0], dtype=np.uint8)
_JOINT = mujoco.mjtJoint


@dataclass(frozen=True)
class Surface:
    """A region, with its frame in the world, and the drawer's joint if a drawer carries it."""

    region: Region
    origin: Vector
    axes: Vector
    drawer: str

    @property
    def is_covered(self) -> bool:
        return self.region.clearance < OPEN_SKY

    @property
    def area(self) -> float:
        return 4 * self.region.area.x_max * self.region.area.y_max


class Surfaces:
    def __init__(self, census: Census) -> None:
        # Rays choose geoms by group and skip transparent ones, so they get a model of their own.
        self._model = model = copy.copy(census.model)
        self._data = census.data
        self._roots = model.body_rootid[model.geom_bodyid]
        is_loose = np.isin(self._roots, [body.id for body in census.bodies if body.is_object])
        model.geom_group[:] = ~is_solid(model) | is_loose
        model.geom_rgba[:, 3], model.geom_matid[:] = 1.0, -1

    def of(self, body: Body) -> list[Surface]:
        """One for each site with a level surface under it; open ones first, then the largest."""
        sites = np.flatnonzero(self._model.body_rootid[self._model.site_bodyid] == body.id).tolist()
        found = filter(None, (self._survey(site, body.id) for site in sites))
        return sorted(found, key=lambda surface: (surface.is_covered, -round(surface.area, 3)))

    def hinges_of(self, body: Body) -> tuple[str, ...]:
        """The joints of its doors. A knob or a handle is too small to be one."""
        model = self._model
        return tuple(
            model.joint(joint).name
            for joint in np.flatnonzero(model.body_rootid[model.jnt_bodyid] == body.id).tolist()
            if self._is_door(joint, _JOINT.mjJNT_HINGE)
            and model.geom_rbound[model.geom_bodyid == model.jnt_bodyid[joint]].max(initial=0) > 0.1
        )

    def _is_door(self, joint: int, kind: int) -> bool:
        model = self._model
        return bool(
            model.jnt_type[joint] == kind and model.jnt_limited[joint] and model.joint(joint).name
        )

    def _survey(self, site: int, root: int) -> Surface | None:
        model, data = self._model, self._data
        own_axes = data.site_xmat[site].reshape(3, 3)
        axes, is_box = level_axes(own_axes), model.site_type[site] == mujoco.mjtGeom.mjGEOM_BOX
        size = model.site_size[site] if is_box else np.full(3, model.site_size[site, 0])
        half_x, half_y, half_z = (np.abs(axes.T @ own_axes) @ size).round(4).tolist()
        area = Box.around(0.0, 0.0, half_x, half_y)
        grid = Grid.over(area, max(_CELL, 2 * max(half_x, half_y) / _MOST_CELLS))
        starts = data.site_xpos[site] + grid.centres @ axes[:, :2].T + 0.01 * _UP

        drops, roots = self._cast(starts, -_UP)
        is_own = (roots == root) & (drops < half_z + _DEEPEST)
        if not is_own.any():
            return None
        drop = np.quantile(drops[is_own], 0.5, method="lower")
        is_level = is_own & (np.abs(drops - drop) < _LEVEL)
        drop = drops[is_level].min()
        rises, _ = self._cast(starts + (0.005 - drop) * _UP, _UP)
        clearance = float(np.quantile(rises[is_level], 0.5, method="higher"))
        if clearance < _LOWEST_USEFUL or min(half_x, half_y) < _LOWEST_USEFUL:
            return None
        is_free = is_level & (rises > 0.9 * min(clearance, _TALL_ENOUGH))

        body = model.site_bodyid[site]
        origin, body_axes = (
            data.site_xpos[site] + (0.01 - drop) * _UP,
            data.xmat[body].reshape(3, 3),
        )
        region = Region(
            body=model.body(body).name,
            origin=point_of((origin - data.xpos[body]) @ body_axes),
            rotation=quaternion_of(body_axes.T @ axes),
            area=area,
            clearance=round(clearance, 3),
            blocked=grid.boxes_of(~is_free),
        )
        return Surface(region, origin, axes, self._drawer_of(body)) if region.body else None

    def _drawer_of(self, body: int) -> str:
        while body:
            for joint in np.flatnonzero(self._model.jnt_bodyid == body).tolist():
                if self._is_door(joint, _JOINT.mjJNT_SLIDE):
                    return str(self._model.joint(joint).name)
            body = self._model.body_parentid[body]
        return ""

    def _cast(self, starts: Vector, direction: Vector) -> tuple[Vector, Vector]:
        """How far each ray goes, and the top-level body that it meets."""
        distances, roots = np.full(starts.shape[:2], OPEN_SKY), np.full(starts.shape[:2], -1.0)
        geom = np.zeros(1, dtype=np.int32)
        for cell in np.ndindex(*starts.shape[:2]):
            distance = mujoco.mj_ray(
                self._model, self._data, starts[cell], direction, _SOLID_ONLY, 1, -1, geom
            )
            # A ceiling is as good as the sky.
            if 0 <= distance < 1.0:
                distances[cell], roots[cell] = distance, self._roots[geom[0]]
        return distances, roots
