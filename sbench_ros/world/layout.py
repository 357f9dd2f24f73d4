"""The plan of a house as plain data. Skills and loaders read this, never the simulator."""

import cmath
import hashlib
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from sbench_ros.core.catalogue import ObjectKind, basic_kinds, object_kind
from sbench_ros.core.perception import Point, Pose
from sbench_ros.world.box import Box

Quaternion = tuple[float, float, float, float]  # w first

UNTURNED: Quaternion = (1.0, 0.0, 0.0, 0.0)
ROW, HOME = "row", "home"  # The plans of a generated house.
OPEN_SKY = 10.0  # The clearance of a surface with nothing above it.
UNKNOWN_KIND = "object"  # Of what a scene's files do not identify.
FORMER_NAMING, NAMING = 1, 2  # The versions of the rules that name a scene's things.
_LEAST_GAP = 0.15
_THRESHOLD = 0.4  # So far outside every floor, as in a doorway, still counts as the nearest room.


@dataclass(frozen=True)
class Room:
    """A room. The robot stops at `pose`; nothing is dropped on the `keep_clear` floor."""

    name: str
    body: str
    floor: tuple[Box, ...]
    pose: Pose
    keep_clear: tuple[Box, ...]

    @cached_property
    def bounds(self) -> Box:
        return Box.spanning(self.floor)


@dataclass(frozen=True)
class Region:
    """A level surface for objects. Its frame, given in its body's, has z up from its middle."""

    body: str
    origin: Point
    rotation: Quaternion
    area: Box
    clearance: float
    blocked: tuple[Box, ...] = ()


@dataclass(frozen=True)
class Stand:
    """A place to work at a receptacle: the robot's pose, and the point that it faces there."""

    pose: Pose
    target: Point


@dataclass(frozen=True)
class Receptacle:
    """Somewhere to put things, which the robot works at from `stand`. `doors` are joints.

    One piece of furniture can be several: a dresser is its top and each of its drawers.
    """

    name: str
    kind: str
    color: str
    room: str
    body: str
    relation: str
    position: Point
    footprint: Box
    top: float
    stand: Pose
    regions: tuple[Region, ...]
    doors: tuple[str, ...] = ()
    starts_open: bool = False
    yaw: float = 0.0  # Of generated furniture, whose front faces -y at 0.
    stands: tuple[Stand, ...] = ()  # All places, `stand` first, if one does not reach it all.
    sections: tuple[Box, ...] = ()  # The floor that it covers, if far less than its footprint.
    interior: Region | None = None  # Of a built-in cabinet: all that is behind its doors.

    @property
    def outline(self) -> tuple[Box, ...]:
        return self.sections or (self.footprint,)

    @property
    def all_stands(self) -> tuple[Stand, ...]:
        return self.stands or (Stand(self.stand, self.position),)

    def stand_for(self, x: float, y: float) -> Stand:
        """The place that faces the part nearest to a point."""
        return min(self.all_stands, key=lambda stand: math.dist(stand.target[:2], (x, y)))

    def stand_near(self, base: Pose) -> Stand:
        """The place nearest to the robot."""
        return min(self.all_stands, key=lambda s: math.hypot(s.pose.x - base.x, s.pose.y - base.y))


@dataclass(frozen=True)
class Ornament:
    """Something on a home's floor that is only to be looked at, and driven around."""

    kind: str
    room: str
    footprint: Box


@dataclass(frozen=True, order=True)
class ObjectSpec:
    """An object that may be in the house. Variables and fields of this type are called `prop`."""

    name: str
    kind: str
    color: str


@dataclass(frozen=True)
class BoundingShape:
    """A prop's bounding box when upright, and its body's pose from the middle of the base."""

    half_size: Point
    offset: Point = (0.0, 0.0, 0.0)
    rotation: Quaternion = UNTURNED


@dataclass(frozen=True)
class SceneObject:
    """An object that a scene already has. `spot` is its footprint in the support's `region`."""

    prop: ObjectSpec
    group: str
    body: str
    shape: BoundingShape
    position: Point
    room: str
    support: str = ""
    region: int = 0
    spot: Box | None = None


@dataclass(frozen=True)
class Asset:
    """An object that is added from a file."""

    prop: ObjectSpec
    file: str
    shape: BoundingShape


@dataclass(frozen=True)
class Doubt:
    """Bodies of a scene that could not be made sense of, for one cause."""

    cause: str
    bodies: tuple[str, ...]


@dataclass(frozen=True)
class Layout:
    """A house's rooms and furniture. `passages` join rooms. A generated one has no `scene` file."""

    seed: int
    rooms: tuple[Room, ...]
    receptacles: tuple[Receptacle, ...]
    passages: tuple[tuple[str, str], ...] = ()
    natives: tuple[SceneObject, ...] = ()
    obstacles: tuple[Box, ...] = ()  # To draw: walls, and in a scene all that stops the robot.
    scene: str = ""
    scene_hash: str = ""
    sealed: tuple[str, ...] = ()  # Bodies of objects that are shut in for good, and so left out.
    room_doors: tuple[str, ...] = ()  # Bodies that the robot passes, open or not.
    plan: str = ROW  # Of a generated house.
    doorways: tuple[Box, ...] = ()  # In a home, the gap in the walls for each of `passages`.
    ornaments: tuple[Ornament, ...] = ()
    deleted: tuple[str, ...] = ()  # Blacklisted bodies of a scene.
    doubts: tuple[Doubt, ...] = ()
    naming: int = NAMING

    @cached_property
    def room_named(self) -> dict[str, Room]:
        return {room.name: room for room in self.rooms}

    @cached_property
    def receptacle_named(self) -> dict[str, Receptacle]:
        return {receptacle.name: receptacle for receptacle in self.receptacles}

    @cached_property
    def receptacles_by_reference(self) -> dict[str, list[Receptacle]]:
        """Each form of reference (`desk`, `desk in study`, `desk 2 in study`), with its fits."""
        fits: dict[str, list[Receptacle]] = defaultdict(list)
        for piece in self.receptacles:
            in_room = f"{piece.kind} in {piece.room}"
            single = f"{piece.kind} 1 in {piece.room}" if piece.name == in_room else piece.name
            for reference in (piece.kind, in_room, single):
                fits[reference].append(piece)
        return dict(fits)

    @cached_property
    def receptacle_kinds(self) -> list[str]:
        """Sorted, so that the list says nothing of where each stands."""
        return sorted({receptacle.kind for receptacle in self.receptacles})

    def room_at(self, x: float, y: float) -> Room | None:
        near = [room for room in self.rooms if room.bounds.distance(x, y) < _THRESHOLD]
        distances = [min(box.distance(x, y) for box in room.floor) for room in near]
        is_inside = distances and min(distances) < _THRESHOLD
        return near[distances.index(min(distances))] if is_inside else None

    def rooms_between(self, start: str, goal: str) -> list[Room]:
        """The rooms on the way with the fewest doors. There are none if no door leads there."""
        ways: dict[str, list[str]] = {start: []}
        queue = [start]
        for room in queue:
            for passage in self.passages:
                for other in set(passage) - ways.keys() if room in passage else ():
                    ways[other] = [*ways[room], other]
                    queue.append(other)
        return [self.room_named[name] for name in ways.get(goal, [])[:-1]]

    def for_mount(self, mount: Pose) -> "Layout":
        """A copy whose poses, which say where the camera should be, suit an off-centre camera."""

        def aimed(pose: Pose, room: str) -> Pose:
            yaw = pose.yaw - mount.yaw
            offset = complex(mount.x, mount.y) * cmath.exp(1j * yaw)
            x, y = pose.x - offset.real, pose.y - offset.imag
            fits = min(box.distance(x, y) for box in self.room_named[room].floor) == 0
            fits = fits and all(box.distance(x, y) > _LEAST_GAP for box in self.obstacles)
            return Pose(round(x, 4), round(y, 4), yaw) if fits else replace(pose, yaw=yaw)

        def moved(piece: Receptacle) -> Receptacle:
            stands = tuple(replace(s, pose=aimed(s.pose, piece.room)) for s in piece.stands)
            return replace(piece, stand=aimed(piece.stand, piece.room), stands=stands)

        if mount == Pose():
            return self
        rooms = tuple(replace(room, pose=aimed(room.pose, room.name)) for room in self.rooms)
        return replace(self, rooms=rooms, receptacles=tuple(map(moved, self.receptacles)))

    def object_id(self, name: str) -> str:
        return self._opaque_id("o", name)

    def receptacle_id(self, name: str) -> str:
        return self._opaque_id("r", name)

    def _opaque_id(self, prefix: str, name: str) -> str:
        return prefix + hashlib.sha256(f"{self.seed}:{prefix}:{name}".encode()).hexdigest()[:6]


@dataclass(frozen=True)
class SceneSpec:
    """All that is compiled into one model: a house, and what either of two twins adds to it."""

    layout: Layout
    props: tuple[ObjectSpec, ...]
    assets: tuple[Asset, ...] = ()
    further_kinds: tuple[str, ...] = ()  # The props' kinds that are neither basic nor stand-ins.

    @cached_property
    def kinds(self) -> Mapping[str, ObjectKind]:
        """The part of the catalogue that applies here, which stays the same as the catalogue grows.

        A stand-in or a scene's own object gets no model or group from a further kind of its name.
        """
        return basic_kinds(self.further_kinds)

    @cached_property
    def shapes(self) -> dict[ObjectSpec, BoundingShape]:
        """The shape of every prop, the scene's own among them."""
        modelled = {
            prop: BoundingShape(object_kind(prop.kind, self.kinds).half_size) for prop in self.props
        }
        natives = {native.prop: native.shape for native in self.layout.natives}
        return modelled | natives | {asset.prop: asset.shape for asset in self.assets}


def numbered(kinds: list[str], room: str) -> list[str]:
    """Names for a room's receptacles: `desk in study`, then `desk 2 in study`."""
    counts = [kinds[: index + 1].count(kind) for index, kind in enumerate(kinds)]
    return [
        f"{kind} {count} in {room}" if count > 1 else f"{kind} in {room}"
        for kind, count in zip(kinds, counts, strict=True)
    ]
