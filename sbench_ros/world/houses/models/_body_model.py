"""A model as painted meshes and collision boxes, and its translation into MuJoCo geoms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from math import degrees
from typing import Any, TypeVar

import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sbench_ros.core.catalogue import COLORS
from sbench_ros.world.arrays import Vector

from ._shapes import Mesh, Pair, box, merge

VISUAL_GROUP, COLLISION_GROUP, SITE_GROUP = 2, 3, 4

TINT, SHADE, PALE = "tint", "shade", "pale"
"""Paints that follow the colour that a model is given: itself, darker and lighter."""

_PAINTS = {
    **COLORS,
    "charcoal": (0.22, 0.23, 0.25),
    "cream": (0.98, 0.94, 0.8),
    "glass": (0.62, 0.82, 0.93),
    "leaf": (0.12, 0.44, 0.13),
    "oak": (0.76, 0.57, 0.35),
    "slate": (0.41, 0.47, 0.54),
    "steel": (0.6, 0.63, 0.68),
    "walnut": (0.34, 0.21, 0.13),
}
_CREASE = np.cos(np.radians(50))
# Stiffer than MuJoCo's default, so that what is set down settles at once and does not sink in.
_SOLREF = (0.006, 1.0)

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Handle:
    """A door's handle: a box, or the ball inside it."""

    centre: Vector
    half_size: Vector
    is_round: bool


@dataclass
class BodyModel:
    """What one rigid body looks like (shapes by paint) and what it collides as (boxes)."""

    shapes: dict[str, list[Mesh]] = field(default_factory=dict)
    solids: list[tuple[Vector, Vector]] = field(default_factory=list)
    handles: list[Handle] = field(default_factory=list)

    def draw(self, paint: str, *shapes: Mesh) -> None:
        """Add shapes that are seen but not touched."""
        self.shapes.setdefault(paint, []).extend(shapes)

    def solid(self, x: Pair, y: Pair, z: Pair) -> None:
        """Add a box that is touched but not seen."""
        corners = np.array([x, y, z], dtype=float)
        self.solids.append((corners.min(axis=1), corners.max(axis=1)))

    def block(self, paint: str, x: Pair, y: Pair, z: Pair, bevel: float = 0) -> None:
        """Add a box that is both seen and touched."""
        self.draw(paint, box(x, y, z, bevel))
        self.solid(x, y, z)

    def handle(self, paint: str, shape: Mesh, *, is_round: bool = False) -> None:
        """Add a shape that is seen, and touched only by an embodied robot."""
        self.draw(paint, shape)
        low, high = shape.bounds()
        self.handles.append(Handle((low + high) / 2, (high - low) / 2, is_round))

    def bounds(self) -> tuple[Vector, Vector]:
        """The lowest and highest corners of all that is drawn."""
        return merge([shape for shapes in self.shapes.values() for shape in shapes]).bounds()


def attach(spec: mujoco.MjSpec, body: Any, model: BodyModel, key: str, color: str) -> list[Any]:
    """Give `body` the geoms of `model`, and return the collision geoms, which have no mass yet.

    Each paint becomes one mesh, shared by all bodies with the same `key`.
    """
    tint = np.array(look_up(COLORS, color, "colour"))
    paints = {**_PAINTS, TINT: tint, SHADE: tint * 0.7, PALE: tint * 0.55 + 0.45}
    for paint, shapes in model.shapes.items():
        mesh = mesh_name(key, paint)
        if spec.mesh(mesh) is None:
            add_mesh(spec, mesh, merge(shapes))
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH,
            meshname=mesh,
            rgba=[*paints[paint], 1],
            group=VISUAL_GROUP,
            contype=0,
            conaffinity=0,
            density=0,
        )
    return [
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX,
            pos=(low + high) / 2,
            size=(high - low) / 2,
            group=COLLISION_GROUP,
            solref=_SOLREF,
            density=0,
        )
        for low, high in model.solids
    ]


def mesh_name(key: str, paint: str) -> str:
    return f"sbench/{key}/{paint}"


def spread_mass(geoms: list[Any], mass: float) -> None:
    """Share `mass` among collision boxes by their volume."""
    volume = sum(8 * np.prod(geom.size) for geom in geoms)
    for geom in geoms:
        geom.density = mass / volume


def hinge_range(spec: mujoco.MjSpec, low: float, high: float) -> Pair:
    """Limits given in radians, in the unit of angle that `spec` is written in."""
    return (degrees(low), degrees(high)) if spec.compiler.degree else (low, high)


def look_up(table: Mapping[str, T], name: str, what: str) -> T:
    """`table[name]`, or a ValueError that lists the valid names."""
    if name not in table:
        raise ValueError(f"unknown {what} {name!r}; choose from: {', '.join(table)}")
    return table[name]


def add_mesh(spec: mujoco.MjSpec, name: str, shape: Mesh) -> None:
    """Add a mesh that is smooth over gentle edges."""
    unique, faces = _indexed(
        shape.vertices.astype(np.float64).tobytes(), shape.faces.astype(np.int64).tobytes()
    )
    spec.add_mesh(
        name=name,
        uservert=unique[:, :3].ravel().tolist(),
        usernormal=unique[:, 3:].ravel().tolist(),
        userface=faces.ravel().tolist(),
        # Open and overlapping shapes have no volume to speak of.
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )


@lru_cache(maxsize=512)
def _indexed(vertices: bytes, triangles: bytes) -> tuple[Vector, NDArray[np.intp]]:
    """Distinct corners with their normals, and the faces by them. Houses share most meshes."""
    points, faces = np.frombuffer(vertices), np.frombuffer(triangles, np.int64)
    shape = Mesh(points.reshape(-1, 3), faces.reshape(-1, 3))
    corners = shape.vertices[shape.faces].reshape(-1, 3)
    rows = np.hstack([corners, _corner_normals(shape)]).round(5)
    return np.unique(rows, axis=0, return_inverse=True)


def _corner_normals(shape: Mesh) -> Vector:
    """A normal for each corner of each face: smooth over gentle edges, sharp at creases."""
    a, b, c = shape.vertices[shape.faces].transpose(1, 0, 2)
    weighted = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    unit = weighted / np.linalg.norm(weighted, axis=1, keepdims=True)
    count = len(unit)
    at_vertex = csr_array((np.ones(count), (np.arange(count), shape.faces.ravel())))
    corner, neighbour = (at_vertex @ at_vertex.T).nonzero()
    gentle = (unit[corner] * unit[neighbour]).sum(axis=1) > _CREASE
    normals = np.zeros((count, 3))
    np.add.at(normals, corner[gentle], weighted[neighbour[gentle]])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return normals
