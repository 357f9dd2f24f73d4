"""Names the colour of a body that we did not model."""

from typing import Any

import mujoco
import numpy as np

from sbench_ros.core.catalogue import COLORS
from sbench_ros.world.arrays import Vector
from sbench_ros.world.geometry import geoms_of, points_of

_DRAWN_GROUPS = 3


def color_of(model: Any, data: Any, root: int) -> str:
    """The named colour that most of a top-level body is nearest to."""
    geoms = geoms_of(model, root)
    drawn = [g for g in geoms if model.geom_group[g] < _DRAWN_GROUPS] or list(geoms)
    areas: dict[str, float] = {}
    for geom in drawn:
        x, y, z = np.ptp(points_of(model, data, geom), axis=0)
        name = _name_of(_rgb(model, geom))
        areas[name] = areas.get(name, 0.0) + x * y + y * z + z * x
    return max(areas, key=areas.__getitem__)


def _rgb(model: Any, geom: int) -> Vector:
    material = model.geom_matid[geom]
    if material < 0:
        return np.array(model.geom_rgba[geom, :3])
    rgb = np.array(model.mat_rgba[material, :3])
    texture = model.mat_texid[material, mujoco.mjtTextureRole.mjTEXROLE_RGB]
    if texture >= 0:
        count = model.tex_width[texture] * model.tex_height[texture]
        channels = model.tex_nchannel[texture]
        texels = model.tex_data[model.tex_adr[texture] :][: count * channels].reshape(count, -1)
        rgb = rgb * np.median(texels[:: count // 997 + 1, :3], axis=0) / 255
    return rgb


def _name_of(rgb: Vector) -> str:
    """The nearest named colour. Hue outweighs brightness, or everything dim would be gray."""
    differences = rgb - np.array(list(COLORS.values()))
    return list(COLORS)[int((differences.mean(axis=1) ** 2 + 2 * differences.var(axis=1)).argmin())]
