"""What really happened in a context. The scorer judges a memory against it."""

from dataclasses import dataclass, field

GroupHomes = dict[str, tuple[str, ...]]  # For each group, the names of its receptacles.


@dataclass(frozen=True)
class Placement:
    """An object's place for a time: a receptacle, or the floor of a room."""

    at: str
    room: str
    by_robot: bool = False


@dataclass(frozen=True)
class ObjectHistory:
    """One object, and each place that it has been in, in order."""

    kind: str
    color: str
    stays: tuple[Placement, ...]


@dataclass(frozen=True)
class History:
    """The user's words, each object's places, and the household's rules if they are known."""

    said: tuple[str, ...] = ()
    objects: dict[str, ObjectHistory] = field(default_factory=dict)
    rules: GroupHomes | None = None
