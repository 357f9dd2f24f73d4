"""A family of queries as one registered unit: what it asks memory for, and its generators.

To add a family, write a file in episodes/families/ that defines a `Family`, and register it under
`sbench_ros.families` in pyproject.toml. The compiler, the scorer and the validator need no change
as long as one of the kinds of `Knowledge` fits it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from sbench_ros.core.plugins import load_plugin, plugin_names
from sbench_ros.episodes.resolved import EpisodeMeta


class Knowledge(Enum):
    """What a query needs from memory. It decides how the query is budgeted and diagnosed."""

    PLACE = auto()  # Where an object is now. Searching for it counts as not knowing.
    ORIGIN = auto()  # Where an object was at first.
    JOB = auto()  # What was ordered, and how much of it is done.
    HOME = auto()  # The rule that says where a group of objects is kept.
    ORDER = auto()  # The rule that orders the steps of a routine.
    BAN = auto()  # The rule that keeps a surface clear.

    @property
    def is_rule(self) -> bool:
        return self in (Knowledge.HOME, Knowledge.ORDER, Knowledge.BAN)


@dataclass(frozen=True)
class VariantGenerator:
    """Writes one kind of episode into an `EpisodeBuilder`. `sides` is 3 if twins have a sibling."""

    name: str
    write: Callable[..., None]
    sides: int = 2


@dataclass(frozen=True)
class Family:
    """A family of queries, named as its entry point. With a `parent`, it is a subfamily."""

    name: str
    knowledge: Knowledge
    generators: Sequence[VariantGenerator]
    parent: str | None = None
    is_default: bool = False  # A file that names only the parent means this one.


def all_families() -> list[Family]:
    return [load_plugin("families", name) for name in plugin_names("families")]


def family_names() -> list[str]:
    """The values of an episode's `family`."""
    return sorted({family.parent or family.name for family in all_families()})


def subfamily_names() -> list[str]:
    """The values of an episode's `subfamily`."""
    return [family.name for family in all_families() if family.parent]


def family_of(meta: EpisodeMeta) -> Family:
    family: Family = load_plugin("families", meta.subfamily or meta.family)
    return family
