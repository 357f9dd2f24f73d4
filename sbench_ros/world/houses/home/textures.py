"""Puts pictures on a MuJoCo model's meshes."""

from itertools import product

import mujoco
import numpy as np
from numpy.typing import NDArray

from sbench_ros.core.catalogue import COLORS
from sbench_ros.world.box import Box
from sbench_ros.world.houses.home import patterns
from sbench_ros.world.layout import Receptacle

Slab = tuple[Box, float, float]  # With its bottom and its top.

_OWN_PAINTS = ("tint", "shade", "pale")
_WOODS = ("oak", "walnut")
_UPHOLSTERED = ("sofa", "bed")
_SMOOTH = ("fridge", "sink", "countertop", "box", "laundry basket")
# These parts would show more than the colour that the piece is named by.
_REPAINTED = {"coffee table": "slate", "side table": "walnut", "shelf": "oak", "bed": "oak"}
_REPEAT = 1.3  # m of furniture that one copy of its texture covers.


def add_material(
    spec: mujoco.MjSpec, name: str, image: NDArray[np.uint8], glow: float = 0.0
) -> None:
    """Add a material that shows an RGB image. `glow` is light that it has from every side."""
    height, width, _ = image.shape
    texture = spec.add_texture(
        name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, width=width, height=height, nchannel=3
    )
    texture.data = image.tobytes()
    spec.add_material(name=name, emission=glow).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name


def add_slabs(
    spec: mujoco.MjSpec, name: str, slabs: list[Slab], area: Box, axis: int | None
) -> str:
    """Add a mesh of boxes, and return its name. A picture of `area` lies on one side of them.

    That is the top if `axis` is 2, and the side toward -y if it is 1. The other sides have the
    colour that the picture has in the middle of its lower edge.
    """
    points, normals, places = [], [], []
    low, size = np.array([area.x_min, area.y_min]), 2 * np.array(area.half_size)
    for (box, bottom, top), along, end in product(slabs, range(3), (0, 1)):
        edges = np.array([(box.x_min, box.x_max), (box.y_min, box.y_max), (bottom, top)])
        square = [(end, 0, 0), (end, 1, 0), (end, 1, 1), (end, 0, 1)][:: 1 if end else -1]
        corners = edges[range(3), np.roll(square, along, axis=1)]
        is_shown = along == axis and end == along - 1
        points += [*corners]
        normals += [np.eye(3)[along] * (2 * end - 1)] * 4
        places += [*(corners[:, [0, 3 - along]] - low) / size] if is_shown else [(0.5, 0.03)] * 4
    faces = np.arange(0, len(points), 4)[:, None] + (0, 1, 2, 0, 2, 3)
    spec.add_mesh(
        name=name,
        uservert=np.ravel(points).tolist(),
        usernormal=np.ravel(normals).tolist(),
        usertexcoord=np.ravel(places).tolist(),
        userface=faces.ravel().tolist(),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )
    return name


def add_finishes(spec: mujoco.MjSpec, rng: np.random.Generator) -> None:
    """Add wood and cloth. They are pale grey, so what has them keeps its colour."""
    for name, shades in (("wood", patterns.grain(rng)), ("cloth", patterns.weave(rng))):
        grey = (shades.clip(0, 1) * 255).astype(np.uint8)
        add_material(spec, name, np.repeat(grey[..., None], 3, axis=2))


def finish(spec: mujoco.MjSpec, body: mujoco.MjsBody, piece: Receptacle) -> None:
    """Give a piece's wooden parts a grain, and its upholstery a weave."""
    for geom in body.find_all("geom"):
        paint = geom.meshname.rpartition("/")[2]
        if _REPAINTED.get(piece.kind) == paint:
            geom.rgba, paint = (*COLORS[piece.color], 1.0), "tint"
        is_own = paint in _OWN_PAINTS and piece.kind not in _SMOOTH
        if is_own or paint in _WOODS:
            geom.material = "cloth" if is_own and piece.kind in _UPHOLSTERED else "wood"
            _wrap(spec.mesh(geom.meshname), is_upright=piece.kind == "cabinet")


def _wrap(mesh: mujoco.MjsMesh, *, is_upright: bool) -> None:
    """Project the texture on each face, along the axis that is nearest to its normal."""
    points = np.reshape(list(mesh.uservert), (-1, 3))
    facing = np.abs(np.reshape(list(mesh.usernormal), (-1, 3))).argmax(axis=1)
    planes = np.array([(2, 1), (2, 0) if is_upright else (0, 2), (0, 1)])
    places = np.take_along_axis(points, planes[facing], axis=1) / _REPEAT
    mesh.usertexcoord = places.ravel().tolist()
