"""Says what each object rests on or in, from what the back end finds it touching."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from sbench_ros.core.perception import FLOOR
from sbench_ros.world.arrays import Vector
from sbench_ros.world.geometry import is_within
from sbench_ros.world.layout import Layout, ObjectSpec, Receptacle
from sbench_ros.world.physics.scene_editor import SceneEditor
from sbench_ros.world.state import GRIPPER

_RIM = 0.08
_SUNK = 0.03


class Supports:
    """Follows support down from each object, through any stack, to furniture or the floor."""

    def __init__(self, scene: SceneEditor, layout: Layout) -> None:
        self._scene = scene
        self._parts: dict[int, list[Receptacle]] = defaultdict(list)
        for piece in layout.receptacles:
            self._parts[scene.furniture[piece.name]].append(piece)
        self._with_doors = [piece for piece in layout.receptacles if piece.doors]
        self._initial_supports = {native.prop: native.support for native in layout.natives}

    def find(
        self, props: Iterable[ObjectSpec], gripped: ObjectSpec | None = None
    ) -> dict[ObjectSpec, str]:
        """A receptacle's name or the floor for each prop. Empty in the air or on anything else.

        What is `gripped` is in the gripper once nothing but the robot bears it.
        """
        below = self._scene.backend.bodies_below()
        found = {prop: self._support(prop, below) for prop in props}
        robot = {self._scene.backend.parts.root}
        if gripped and below.get(self._scene.props[gripped], robot) & robot:
            found[gripped] = GRIPPER
        return found

    def _support(self, prop: ObjectSpec, below: Mapping[int, set[int]]) -> str:
        centre = np.mean(self._scene.bounds_of(prop), axis=0)
        # Behind a door, contacts do not decide: what is wedged there must be hidden too.
        for part in self._with_doors:
            if part.footprint.distance(*centre[:2]) == 0 and self._gap(part, centre) == 0:
                parts = self._parts[self._scene.furniture[part.name]]
                if found := self._part_at(parts, centre):
                    return found.name
        for part in self._with_doors:
            if part.interior and is_within(part.interior, centre):
                return part.name
        return self._by_contacts(prop, centre, below) or self._initial_support(prop)

    def _initial_support(self, prop: ObjectSpec) -> str:
        """What the scene reader found under one of the scene's own objects, unless it has moved."""
        way = self._scene.pose_of(prop)[:3] - self._scene.pose_in_file(prop)[:3]
        return self._initial_supports.get(prop, "") if np.abs(way).max() < _SUNK else ""

    def _by_contacts(self, prop: ObjectSpec, centre: Vector, below: Mapping[int, set[int]]) -> str:
        chain = [self._scene.props[prop]]
        for body in chain:
            if body in self._scene.floors:
                return FLOOR
            if body in self._parts and (part := self._part_at(self._parts[body], centre)):
                return part.name
            chain += sorted(below.get(body, set()).difference(chain))
        return ""

    def _part_at(self, parts: list[Receptacle], centre: Vector) -> Receptacle | None:
        """Which of a piece's receptacles holds a point. What is on top of a fridge is not in it."""
        gaps = [(self._gap(part, centre), part) for part in parts if part.relation == "in"]
        gap, nearest = min(gaps, key=lambda entry: entry[0], default=(_RIM, None))
        if gap < _RIM:
            return nearest
        if surface := next((part for part in parts if part.relation == "on"), None):
            return surface
        # A shelf that the scene does not mark is still behind the door.
        is_enclosed = nearest and nearest.doors and centre[2] < nearest.top
        return nearest if is_enclosed else None

    def _gap(self, part: Receptacle, centre: Vector) -> float:
        """How far to the side of its nearest region a point is, of those at that height."""
        gaps = [_RIM]
        for region in part.regions:
            origin, axes = self._scene.frame_of(region)
            x, y, z = (centre - origin) @ axes
            if -_SUNK <= z < region.clearance and not (part.doors and centre[2] > part.top):
                gaps.append(region.area.distance(x, y))
        return min(gaps)
