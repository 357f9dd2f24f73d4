"""Says what each object rests on or in, from what the back end finds it touching."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from sbench_ros.contract._perception import FLOOR
from sbench_ros.world._layout import Layout, Prop, Receptacle
from sbench_ros.world._rig import Vector
from sbench_ros.world._scene import Scene

_RIM = 0.08
_SUNK = 0.03


class Supports:
    """Follows support down from each object, through any stack, to furniture or the floor."""

    def __init__(self, scene: Scene, layout: Layout) -> None:
        self._scene = scene
        self._parts: dict[int, list[Receptacle]] = defaultdict(list)
        for piece in layout.receptacles:
            self._parts[scene.furniture[piece.name]].append(piece)

    def find(self, props: Iterable[Prop]) -> dict[Prop, str]:
        """A receptacle's name or the floor for each prop. Empty in the air or on anything else."""
        below = self._scene.rig.bodies_below()
        return {prop: self._support(prop, below) for prop in props}

    def _support(self, prop: Prop, below: Mapping[int, set[int]]) -> str:
        footing, axes = self._scene.footing_of(prop)
        centre = footing + axes[:, 2] * self._scene.shapes[prop].half_size[2]
        chain = [self._scene.props[prop]]
        for body in chain:
            if body in self._scene.floors:
                return FLOOR
            if body in self._parts and (part := self._part_at(self._parts[body], centre)):
                return part.name
            chain += sorted(below.get(body, set()).difference(chain))
        return ""

    def _part_at(self, parts: list[Receptacle], centre: Vector) -> Receptacle | None:
        """Which receptacle of a piece of furniture. What lies on top of a fridge is not in it."""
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
