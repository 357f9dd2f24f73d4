"""The floor of a scene: which room each part is, where the robot can stand, and what it sees."""

import math
from collections.abc import Sequence

import mujoco
import numpy as np
from scipy import ndimage

from sbench_ros.core.perception import Pose
from sbench_ros.world.arrays import Vector
from sbench_ros.world.box import Box
from sbench_ros.world.geometry import geoms_of, is_solid, points_of
from sbench_ros.world.houses.scene_reader._grid import Grid, Mask
from sbench_ros.world.houses.scene_reader.bodies import SceneBodies, SceneBody

EYE_LEVEL = 1.3

_CELL = 0.05
_DOORS = ("door", "doorway", "doorframe")
_STEPPED_OVER, _HEADROOM = 0.12, 1.7
_ROBOT_RADIUS, _ROOMY = 0.35, 0.8
_NARROWEST_HALF = 0.2
_THRESHOLD = 0.3
_AROUND_ONE_ROOM = 1.0
_HALF_FIELD = math.radians(42)
_NEAREST_SEEN = 1.3
_LARGE, _HOLLOW = 3.0, 0.7  # A footprint in m², and the share of it below which it is no outline.


class Floors:
    """A grid over a scene's floor. A scene without room bodies, as iTHOR's are, is one room."""

    def __init__(self, scene: SceneBodies) -> None:
        self._scene, model, data = scene, scene.model, scene.data
        floors = [geoms_of(model, model.body(room).id) for room in scene.rooms]
        outlines = [points_of(model, data, geom) for geoms in floors for geom in geoms]
        outlines = outlines or [body.hull for body in scene.bodies] or [np.zeros((1, 3))]
        has_walls = floors or any(body.kind == "wall" for body in scene.bodies)
        area = Box.enclosing(np.concatenate(outlines)).shrunk(0 if has_walls else -_AROUND_ONE_ROOM)
        self.grid = Grid.over(area, _CELL)
        self.rooms = np.full(self.grid.shape, -1 if floors else 0)
        for index, geoms in enumerate(floors):
            for geom in geoms:
                self.rooms[self._covered_by(scene, geom)] = index
        self.count = max(len(floors), 1)
        self.doors = tuple(b.name for b in scene.bodies if b.kind in _DOORS and b.name)
        self._gap, nearest = ndimage.distance_transform_edt(
            self.rooms < 0, _CELL, return_indices=True
        )
        self._nearest_room = self.rooms[tuple(nearest)]
        self._blocked, self._opaque = self._obstacles(scene)
        inside = np.pad(~self._blocked & (self._gap <= _THRESHOLD), 1)
        self._space = ndimage.distance_transform_edt(inside, _CELL)[1:-1, 1:-1]
        self._islands = ndimage.label(self._space >= _NARROWEST_HALF)[0]

    @property
    def obstacles(self) -> tuple[Box, ...]:
        return self.grid.boxes_of(self._blocked)

    def room_of(self, x: float, y: float) -> int:
        return int(self._nearest_room[self.grid.cells_of(np.array([x, y]))])

    def floor_of(self, room: int) -> tuple[Box, ...]:
        return self.grid.boxes_of(self.rooms == room)

    def keep_clear(self, room: int) -> tuple[Box, ...]:
        """All within the room's bounds that is not its free floor."""
        within = np.zeros(self.grid.shape, dtype=bool)
        within[self.grid.span_of(self.grid.centres[self.rooms == room])] = True
        return self.grid.boxes_of(within & (self._blocked | (self.rooms != room)))

    def sections_of(self, body: SceneBody) -> tuple[Box, ...]:
        """The floor that a body covers, if it is large, and L-shaped or askew."""
        model, data = self._scene.model, self._scene.data
        covered = np.zeros(self.grid.shape, dtype=bool)
        area, geoms = 4 * math.prod(body.footprint.half_size), geoms_of(model, body.id)
        for geom in geoms[is_solid(model)[geoms]].tolist() if area > _LARGE else ():
            span, cells = self.grid.under(points_of(model, data, geom))
            covered[span] |= cells
        return self.grid.boxes_of(covered) if covered.sum() * _CELL**2 < _HOLLOW * area else ()

    def is_roomy(self, points: Vector) -> Mask:
        """Whether the robot fits at each point."""
        fits = self._space >= min(_ROBOT_RADIUS, self._space.max())
        return np.asarray(fits[self.grid.cells_of(points)])

    def passages(self) -> list[tuple[int, int]]:
        """The pairs of rooms with an opening between them."""
        rooms = np.where(self._space >= _NARROWEST_HALF, self._nearest_room, -1)
        pairs = set()
        for one, other in ((rooms[1:], rooms[:-1]), (rooms[:, 1:], rooms[:, :-1])):
            joined = (one != other) & (one >= 0) & (other >= 0)
            touching = zip(one[joined].tolist(), other[joined].tolist(), strict=True)
            pairs |= {(min(pair), max(pair)) for pair in touching}
        return sorted(pairs)

    def way_out(self, room: int, point: Vector) -> Vector:
        """The direction from a point to the nearest place where the robot fits."""
        ways = self._standing_places(room, stride=1) - point
        way = ways[np.linalg.norm(ways, axis=1).round(6).argmin()]
        return np.asarray(way / max(np.linalg.norm(way), 1e-6))

    def places_at(
        self, room: int, target: Vector, stand_off: float, front: Vector | None
    ) -> Vector:
        """Free places, best first: about `stand_off` from a point, in sight, and to its `front`."""
        places = self._standing_places(room, stride=2)
        cost = np.abs(np.linalg.norm(places - target, axis=1) - stand_off)
        cost += 2 * ~self._in_sight(places, target, stand_off * 0.6)
        cost -= 0.3 * np.minimum(self._space[self.grid.cells_of(places)], stand_off)
        if front is not None:
            cost += np.abs(np.angle(((places - target) @ (1, 1j)) * complex(*front).conjugate()))
        return np.asarray(places[cost.round(6).argsort(kind="stable")])

    def viewpoint(self, room: int, targets: Sequence[Vector]) -> Pose:
        """Where one frame shows the most of these points, from as near as it can."""
        places = self._standing_places(room, stride=4)
        if not targets:
            return _pose(places[self._space[self.grid.cells_of(places)].argmax()], 0.0)
        yaws = np.linspace(-math.pi, math.pi, 24, endpoint=False)
        # Away from walls, so that a camera which is mounted off-centre is still in the room.
        space = np.minimum(self._space[self.grid.cells_of(places)], _ROOMY)
        worth = np.outer(space / _ROOMY * len(targets) / 2, np.ones(len(yaws)))
        for target in targets:
            way = target - places
            distance = np.linalg.norm(way, axis=1)[:, None]
            bearings = np.arctan2(way[:, 1], way[:, 0])[:, None]
            aside = np.abs(np.angle(np.exp(1j * (bearings - yaws))))
            seen = (aside < _HALF_FIELD) & (distance > _NEAREST_SEEN)
            seen &= self._in_sight(places, target, 0.6)[:, None]
            worth += seen * (1 - 0.04 * distance - 0.02 * aside)
        place, yaw = np.unravel_index(worth.round(6).argmax(), worth.shape)
        return _pose(places[place], yaws[yaw])

    def _standing_places(self, room: int, stride: int) -> Vector:
        """Cells with space for the robot, or in a cramped room those with the most."""
        within = self.rooms == room
        # Not in a nook that furniture shuts off, nor beyond the walls of a scene of one room.
        sizes = np.bincount(self._islands[within & (self._islands > 0)], minlength=1)
        space = np.where(within & (self._islands == sizes.argmax()), self._space, -1.0)
        fits = space >= min(_ROBOT_RADIUS, space.max())
        sparse = self.grid.centres[::stride, ::stride][fits[::stride, ::stride]]
        return sparse if len(sparse) else self.grid.centres[fits]

    def _in_sight(self, places: Vector, target: Vector, short_by: float) -> Mask:
        """Which places see the target. Lines stop `short_by` it, as it may itself be tall."""
        way = target - places
        share = np.maximum(0, 1 - short_by / np.linalg.norm(way, axis=1).clip(1e-6))
        lines = places[:, None] + np.linspace(0, 1, 120)[:, None] * (share[:, None] * way)[:, None]
        return np.asarray(~self._opaque[self.grid.cells_of(lines)].any(axis=1))

    def _covered_by(self, scene: SceneBodies, geom: int) -> Mask:
        model, points = scene.model, points_of(scene.model, scene.data, geom)[:, :2]
        covered = np.zeros(self.grid.shape, dtype=bool)
        if model.geom_type[geom] != mujoco.mjtGeom.mjGEOM_MESH:
            centres, low, high = self.grid.centres, points.min(axis=0), points.max(axis=0)
            return np.asarray(((centres >= low) & (centres <= high)).all(axis=-1))
        mesh = model.geom_dataid[geom]
        faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
        for corners in points[faces]:
            span = self.grid.span_of(corners)
            edges = np.roll(corners, -1, axis=0) - corners
            cells = self.grid.centres[span][..., None, :] - corners
            sides = edges[:, 0] * cells[..., 1] - edges[:, 1] * cells[..., 0]
            is_flat = np.abs(sides.sum(axis=-1)) > 1e-3
            is_inside = (sides >= -1e-4).all(axis=-1) | (sides <= 1e-4).all(axis=-1)
            covered[span] |= is_flat & is_inside
        return covered

    def _obstacles(self, scene: SceneBodies) -> tuple[Mask, Mask]:
        """What stops the robot, and what stops its sight. It passes doors, open or not."""
        model = scene.model
        blocked, opaque = np.zeros((2, *self.grid.shape), dtype=bool)
        fixtures = [b.id for b in scene.bodies if not b.is_object and b.kind not in _DOORS]
        roots = [0, *fixtures, *(model.body(room).id for room in scene.rooms)]
        solid = is_solid(model) & np.isin(model.body_rootid[model.geom_bodyid], roots)
        solid &= model.geom_type != mujoco.mjtGeom.mjGEOM_PLANE
        for geom in np.flatnonzero(solid).tolist():
            points = points_of(model, scene.data, geom)
            bottom, top = points[:, 2].min(), points[:, 2].max()
            if top > _STEPPED_OVER and bottom < _HEADROOM:
                span, cells = self.grid.under(points)
                blocked[span] |= cells
                opaque[span] |= cells & (bottom < EYE_LEVEL < top)
        return blocked, opaque


def facing(place: Vector, target: Vector) -> Pose:
    return _pose(place, math.atan2(*(target[:2] - place)[::-1]))


def _pose(place: Vector, yaw: float) -> Pose:
    return Pose(*np.round([*place, yaw], 4).tolist())
