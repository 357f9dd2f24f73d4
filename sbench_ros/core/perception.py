"""What the robot perceives. Each type has the fields of the message with its name."""

from dataclasses import dataclass
from typing import Literal

Point = tuple[float, float, float]
Perception = Literal["camera", "detector"]

EXO = "exo_camera"
WRIST = "wrist_camera"
CLOSE_UP = "close_ups"  # The exo camera, zoomed in on each receptacle in turn.
FLOOR = "floor"
HELD = "held"
RECOGNISABLE = 400  # The fewest pixels by which an object can be recognised.
UNLABELLED = "unknown"  # Every room, with `room_labels: false`.


@dataclass(frozen=True)
class Pose:
    """Where the base stands in the map frame, and which way it faces."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0


@dataclass(frozen=True)
class Frame:
    """One camera image."""

    camera: str
    jpeg: bytes


@dataclass(frozen=True)
class Item:
    """An object or receptacle in an inventory. The last four fields need a detector."""

    id: str
    kind: str
    color: str
    is_receptacle: bool
    position: Point = (0.0, 0.0, 0.0)
    relation: str = ""
    support: str = ""
    support_kind: str = ""
    door: str = ""


@dataclass(frozen=True)
class Observation:
    """All that the robot perceives at one moment."""

    step: int
    index: int
    passing: bool
    room: str
    inventory: tuple[Item, ...]
    pose: Pose
    holding: bool
    frames: tuple[Frame, ...]


@dataclass(frozen=True)
class LogEntry:
    """The harness's true account of one observation. Only privileged arms get it."""

    observation: int
    events: tuple[str, ...]
    sightings: tuple[str, ...]
