"""Low-polygon triangle meshes, and the few ways to make them that the models need."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from sbench_ros.core.perception import Point
from sbench_ros.world.arrays import Vector

Pair = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Mesh:
    """A mesh whose faces wind anticlockwise seen from outside, as the renderer culls the rest."""

    vertices: Vector
    faces: NDArray[np.int64]

    def at(self, x: float = 0, y: float = 0, z: float = 0) -> Mesh:
        """A copy, moved by an offset."""
        return Mesh(self.vertices + np.array([x, y, z]), self.faces)

    def turned(self, x: float = 0, y: float = 0, z: float = 0) -> Mesh:
        """A copy, turned by degrees about the x axis, then y, then z."""
        matrix = Rotation.from_euler("xyz", [x, y, z], degrees=True).as_matrix()
        return Mesh(self.vertices @ matrix.T, self.faces)

    def scaled(self, x: float = 1, y: float = 1, z: float = 1) -> Mesh:
        """A copy, stretched about the origin; a negative factor mirrors it."""
        faces = self.faces if x * y * z > 0 else self.faces[:, ::-1]
        return Mesh(self.vertices * np.array([x, y, z]), faces)

    def bounds(self) -> tuple[Vector, Vector]:
        """The lowest and highest corners of the bounding box."""
        return self.vertices.min(axis=0), self.vertices.max(axis=0)


def merge(shapes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(shape.vertices) for shape in shapes[:-1])])
    return Mesh(
        np.vstack([shape.vertices for shape in shapes]),
        np.vstack([shape.faces + start for shape, start in zip(shapes, starts, strict=True)]),
    )


def hull(points: ArrayLike) -> Mesh:
    convex = ConvexHull(np.asarray(points, dtype=float))
    a, b, c = convex.points[convex.simplices].transpose(1, 0, 2)
    outward = (np.cross(b - a, c - a) * convex.equations[:, :3]).sum(axis=1) > 0
    faces = np.where(outward[:, None], convex.simplices, convex.simplices[:, ::-1])
    return Mesh(convex.points, faces.astype(np.int64))


def box(x: Pair, y: Pair, z: Pair, bevel: float = 0) -> Mesh:
    """The box between two values on each axis, its edges cut back by `bevel`."""
    corners = np.array(list(product(x, y, z)), dtype=float)
    if not bevel:
        return hull(corners)
    inward = np.sign(corners.mean(axis=0) - corners) * bevel
    return hull(np.vstack([corners + inward * (1 - axis) for axis in np.eye(3)]))


def lathe(profile: Sequence[Pair], sides: int = 12) -> Mesh:
    """Spin (radius, z) points about z. The profile runs up the outside and down any inside."""
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    rings = [[(r * np.cos(a), r * np.sin(a), z) for a in angles] for r, z in profile]
    return _skin(np.array(rings, dtype=float))


def disc(radius: float, z: Pair, sides: int = 12) -> Mesh:
    """An upright cylinder."""
    return lathe([(0, z[0]), (radius, z[0]), (radius, z[1]), (0, z[1])], sides)


def ring(radius: float, thickness: float, sides: int = 12, around: int = 4) -> Mesh:
    """A torus about z: a pipe of radius `thickness`, with `around` sides, bent into a circle."""
    return lathe([(radius + a, b) for a, b in arc(thickness, -180, 180, around + 1)], sides)


def ball(x: float, y: float = 0, z: float = 0, sides: int = 12) -> Mesh:
    """An ellipsoid with these radii, or a sphere given one."""
    angles = np.linspace(0, np.pi, sides // 2 + 1)
    return lathe([(np.sin(a), -np.cos(a)) for a in angles], sides).scaled(x, y or x, z or x)


def tube(path: Sequence[Point], radius: float | Sequence[float], sides: int = 8) -> Mesh:
    """A capped pipe along `path`, with one radius or one for each point."""
    points = np.array(path, dtype=float)
    tangents = np.gradient(points, axis=0)
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True)
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    # Carrying one side vector along the path keeps the rings from twisting.
    side = np.eye(3)[np.abs(tangents).max(axis=0).argmin()]
    rings = [np.tile(points[0], (sides, 1))]
    radii = np.broadcast_to(radius, len(points))
    for point, tangent, r in zip(points, tangents, radii, strict=True):
        side = side - tangent * (side @ tangent)
        side /= np.linalg.norm(side)
        rings.append(point + r * (np.cos(angles) * side + np.sin(angles) * np.cross(tangent, side)))
    return _skin(np.array([*rings, np.tile(points[-1], (sides, 1))]))


def slab(outline: Sequence[Pair], z: Pair) -> Mesh:
    """Extrude a simple polygon, which may be concave, between two heights."""
    points = np.array(outline, dtype=float)
    if _cross(points, np.roll(points, -1, axis=0)).sum() < 0:
        points = points[::-1]
    walls = _skin(np.array([[(x, y, level) for x, y in points] for level in z]))
    cap = _triangulate(points)
    return Mesh(walls.vertices, np.vstack([walls.faces, cap[:, ::-1], cap + len(points)]))


def decal(outline: Sequence[Pair], z: float = 0) -> Mesh:
    """A convex, anticlockwise polygon that is seen only from above: a cheap marking."""
    fan = [(0, i, i + 1) for i in range(1, len(outline) - 1)]
    return Mesh(np.array([(x, y, z) for x, y in outline], dtype=float), np.array(fan))


def patch(x: Pair, y: Pair, z: float = 0) -> Mesh:
    """A rectangular decal, between rising values of x and y."""
    return decal([(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1])], z)


def dot(radius: float, sides: int = 8) -> Mesh:
    """A round decal."""
    return decal(arc(radius, 0, 360, sides + 1)[:-1])


def mirrored(half: Sequence[Pair]) -> list[Pair]:
    """The whole outline of a figure that is symmetric about the x axis, from one half."""
    return [*half, *((x, -y) for x, y in reversed(half) if y)]


def arc(radius: float, start: float, stop: float, count: int = 7) -> list[Pair]:
    """Points on a circle about the origin, between two angles in degrees."""
    angles = np.radians(np.linspace(start, stop, count))
    return [(radius * np.cos(a), radius * np.sin(a)) for a in angles]


def _skin(rings: Vector) -> Mesh:
    """Join rings of equally many points with triangles, leaving out those of no area."""
    index = np.arange(rings.shape[0] * rings.shape[1]).reshape(rings.shape[:2])
    after = np.roll(index, -1, axis=1)
    lower = np.stack([index[:-1], after[:-1], after[1:]], axis=-1)
    upper = np.stack([index[:-1], after[1:], index[1:]], axis=-1)
    vertices, faces = rings.reshape(-1, 3), np.vstack([lower, upper]).reshape(-1, 3)
    a, b, c = vertices[faces].transpose(1, 0, 2)
    return Mesh(vertices, faces[np.linalg.norm(np.cross(b - a, c - a), axis=1) > 1e-12])


def _cross(a: Vector, b: Vector) -> Vector:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def _triangulate(points: Vector) -> NDArray[np.int64]:
    """Cut an anticlockwise polygon into triangles by clipping its ears."""
    left = list(range(len(points)))
    triangles = []
    while len(left) > 3:
        for i in range(len(left)):
            ear = [left[i - 2], left[i - 1], left[i]]
            corners = points[ear]
            edges = np.roll(corners, -1, axis=0) - corners
            others = points[[j for j in left if j not in ear]]
            inside = (_cross(edges, others[:, None] - corners) >= 0).all(axis=1)
            if _cross(edges[0], edges[1]) > 0 and not inside.any():
                triangles.append(ear)
                left.remove(ear[1])
                break
        else:
            raise ValueError(f"the outline crosses itself: {points.tolist()}")
    return np.array([*triangles, left])
