"""The truth about the world, and the changes that can be made to it. Agents see none of it."""

from dataclasses import dataclass, field
from functools import cached_property

from sbench_ros.core.perception import Point, Pose

GRIPPER = "gripper"
OPEN = "open"
CLOSED = "closed"
OPEN_SHARE = 0.2  # Of a door's range, as in MolmoSpaces.


@dataclass(frozen=True)
class ObjectState:
    """An object in the house. `support` is a receptacle's name, the floor or the gripper."""

    name: str
    id: str
    kind: str
    color: str
    room: str
    position: Point
    support: str
    hidden: bool = False
    at_rest: bool = True


@dataclass(frozen=True)
class ReceptacleState:
    """A receptacle. `door` is empty where it has neither door nor drawer."""

    name: str
    id: str
    kind: str
    color: str
    room: str
    position: Point
    relation: str
    door: str


@dataclass(frozen=True)
class WorldState:
    """The true state of the robot, the objects and the receptacles at one step."""

    step: int
    room: str
    pose: Pose
    objects: tuple[ObjectState, ...]
    receptacles: tuple[ReceptacleState, ...]

    @cached_property
    def object_named(self) -> dict[str, ObjectState]:
        return {item.name: item for item in self.objects}

    @cached_property
    def receptacle_named(self) -> dict[str, ReceptacleState]:
        return {receptacle.name: receptacle for receptacle in self.receptacles}

    @property
    def held(self) -> ObjectState | None:
        return next((item for item in self.objects if item.support == GRIPPER), None)


@dataclass(frozen=True)
class Edit:
    """One instant change. After `slip`, the held object falls when the base next moves.

    The bridge keeps a `drive_back` until it has looked, and lets no time pass before it.
    """

    op: str
    item: str = ""
    receptacle: str = ""
    kind: str = ""
    color: str = ""
    pose: Pose = field(default_factory=Pose)
