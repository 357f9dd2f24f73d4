"""Finds by rays where on a fixture things can be put, and what shuts each place."""

from dataclasses import dataclass, replace
from statistics import mode

import mujoco
import numpy as np

from sbench_ros.world.arrays import Vector
from sbench_ros.world.box import Box
from sbench_ros.world.geometry import (
    UP,
    level_axes,
    matrix_of,
    point_of,
    quaternion_of,
    turn_about_z,
)
from sbench_ros.world.houses.scene_reader._grid import Grid
from sbench_ros.world.houses.scene_reader._rays import SEALED, Rays
from sbench_ros.world.houses.scene_reader.bodies import SceneBody
from sbench_ros.world.layout import OPEN_SKY, Region

_CELL, _MOST_CELLS = 0.04, 24
_LEVEL = 0.015
_DEEPEST = 0.3  # Below a site's middle, in addition to its own half height.
_LOWEST_USEFUL = 0.03
_TALL_ENOUGH = 0.3
_CEILING = 1.0  # Another body so far above is as good as the sky.
_ENCLOSED = 0.1  # Doors fit loosely, so this is more than `SEALED`.


@dataclass(frozen=True)
class Surface:
    """A region, with its frame in the world, and the drawer's joint if a drawer carries it.

    `is_roofed` (by its own furniture) and `is_enclosed` assume shut doors; `is_sealed` does not.
    """

    site: int
    region: Region
    origin: Vector
    axes: Vector
    drawer: str
    is_roofed: bool
    is_enclosed: bool
    is_sealed: bool

    @property
    def area(self) -> float:
        return 4 * self.region.area.x_max * self.region.area.y_max

    def facing(self, way: Vector) -> "Surface":
        """A copy whose y points most nearly that way. Things are put at that edge first."""
        quarters = max(range(4), key=lambda n: way @ self.axes @ turn_about_z(n * np.pi / 2)[:, 1])
        turn, region = turn_about_z(quarters * np.pi / 2), self.region
        region = replace(
            region,
            rotation=quaternion_of(matrix_of(region.rotation) @ turn),
            area=region.area.turned(-quarters),
            blocked=tuple(box.turned(-quarters) for box in region.blocked),
        )
        return replace(self, region=region, axes=self.axes @ turn)


def surfaces_of(body: SceneBody, rays: Rays) -> list[Surface]:
    """The level surfaces under a body's sites: open ones first, then the largest."""
    model = rays.model
    sites = np.flatnonzero(model.body_rootid[model.site_bodyid] == body.id).tolist()
    found = filter(None, (_surface_under(site, body, rays) for site in sites))
    return sorted(found, key=lambda s: (s.region.clearance < OPEN_SKY, -round(s.area, 3)))


def _surface_under(site: int, body: SceneBody, rays: Rays) -> Surface | None:
    """The surface under a site, measured with doors shut so that what is put there still fits."""
    model, data = rays.model, rays.shut
    own_axes = data.site_xmat[site].reshape(3, 3)
    axes, is_box = level_axes(own_axes), model.site_type[site] == mujoco.mjtGeom.mjGEOM_BOX
    size = model.site_size[site] if is_box else np.full(3, model.site_size[site, 0])
    half_x, half_y, half_z = (np.abs(axes.T @ own_axes) @ size).round(4).tolist()
    area = Box.around(0.0, 0.0, half_x, half_y)
    grid = Grid.over(area, max(_CELL, 2 * max(half_x, half_y) / _MOST_CELLS))
    starts = data.site_xpos[site] + grid.centres @ axes[:, :2].T + 0.01 * UP

    drops, below = _cast(rays, starts, -UP)
    is_own = (below >= 0) & (model.body_rootid[below] == body.id) & (drops < half_z + _DEEPEST)
    if not is_own.any():
        return None
    drop = np.quantile(drops[is_own], 0.5, method="lower")
    is_level = is_own & (np.abs(drops - drop) < _LEVEL)
    drop = drops[is_level].min()
    rises, above = _cast(rays, starts + (0.005 - drop) * UP, UP)
    is_roof = (above >= 0) & (model.body_rootid[above] == body.id)
    rises[~is_roof & (rises >= _CEILING)] = OPEN_SKY
    clearance = float(np.quantile(rises[is_level], 0.5, method="higher"))
    if clearance < _LOWEST_USEFUL or min(half_x, half_y) < _LOWEST_USEFUL:
        return None
    is_free = is_level & (rises > 0.9 * min(clearance, _TALL_ENOUGH))

    # Not the site's body: a drawer's site may belong to the chest.
    carrier = model.body_weldid[mode(below[is_level].tolist())] or body.id
    if not model.body(carrier).name:
        return None
    origin, turn = data.site_xpos[site] + (0.01 - drop) * UP, data.xmat[carrier].reshape(3, 3)
    region = Region(
        body=model.body(carrier).name,
        origin=point_of((origin - data.xpos[carrier]) @ turn),
        rotation=quaternion_of(turn.T @ axes),
        area=area,
        clearance=round(clearance, 3),
        blocked=grid.boxes_of(~is_free),
    )
    turn = rays.as_filed.xmat[carrier].reshape(3, 3)
    filed = rays.as_filed.xpos[carrier] + turn @ region.origin
    is_covered, lift = clearance < OPEN_SKY, min(clearance / 2, 0.05) * UP
    return Surface(
        site=site,
        region=region,
        origin=filed,
        axes=turn @ matrix_of(region.rotation),
        drawer=_drawer_of(carrier, rays),
        is_roofed=bool(is_roof[is_level].mean() >= 0.5),
        is_enclosed=is_covered and rays.openness(data, origin + lift, body) < _ENCLOSED,
        is_sealed=rays.openness(rays.as_filed, filed + lift, body) < SEALED,
    )


def _drawer_of(body: int, rays: Rays) -> str:
    model = rays.model
    slides = (model.jnt_type == mujoco.mjtJoint.mjJNT_SLIDE) & model.jnt_limited.astype(bool)
    while body:
        for joint in np.flatnonzero(slides & (model.jnt_bodyid == body)).tolist():
            return str(model.joint(joint).name)
        body = model.body_parentid[body]
    return ""


def _cast(rays: Rays, starts: Vector, direction: Vector) -> tuple[Vector, np.ndarray]:
    hits = np.array([[rays.cast(rays.shut, start, direction) for start in row] for row in starts])
    return hits[..., 0], hits[..., 1].astype(int)
