"""An episode with every name resolved: what the director plays and the scorer expects."""

from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import Field

from sbench_ros.core.dialogue import Skill
from sbench_ros.episodes.history import History
from sbench_ros.world.layout import SceneSpec
from sbench_ros.world.state import CLOSED, OPEN, Edit, WorldState

HEARD, DONE, SEEN_AT_STOP, SEEN_IN_PASSING = "heard", "done", "seen at a stop", "seen in passing"
CHANNELS = (HEARD, DONE, SEEN_AT_STOP, SEEN_IN_PASSING)
ACTS = (
    "talk",
    "rule",
    "use",
    "put",
    "choose",
    "fetch",
    "tidy",
    "restore",
    "resume",
    "routine",
    "open",
    "close",
    "own",
    "left",
    "plan",
    "cancel",
    "event",
    "correct",
)
FIRST_STEP, MOVED_BY_ROBOT, LEFT_BY_ROBOT = "first step", "moved by robot", "left by robot"
MOST_USED, PUT_AFTER, SEEN_WITH, FAILED = "most used", "put after", "seen with", "failed"
RESTRICTIONS = (FIRST_STEP, MOVED_BY_ROBOT, LEFT_BY_ROBOT, MOST_USED, PUT_AFTER, SEEN_WITH, FAILED)
WHICH_ONE = "which one"  # The variant in which several objects fit the name in the request.
NOTHING_KNOWN = "nothing known"  # The ability of a life's query that one twin cannot answer.
LIFE = "life"  # The family of an episode whose queries each name their own.
OUTSIDE = "outside"  # Where an object is while it is not in the house.


@dataclass(frozen=True)
class NamedPlace:
    """A receptacle as a sentence names it: its kind, and perhaps its room."""

    kind: str
    room: str = ""


@dataclass(frozen=True)
class SentenceMeaning:
    """What a sentence means, for the ideal solver. No agent gets it."""

    act: str = "talk"
    what: tuple[str, ...] = ()  # Kinds of object, or groups.
    to: tuple[NamedPlace, ...] = ()
    source: NamedPlace | None = None
    name: str = ""  # Of a job, a routine or an event.
    only: str = ""
    owner: str = ""
    other: str = ""  # The kind of object that `only` refers to.
    day: int = 0


@dataclass(frozen=True)
class QueryEvidence:
    """How a query's evidence came, and the stamps of the prompts that brought it."""

    channels: tuple[str, ...]
    stamps: tuple[int, ...]
    steps: tuple[int, ...] = ()  # The same, as indices of the file's steps.
    age: int | None = None  # The file's steps after the last of them.
    rivals: int | None = None  # The file's steps that support another answer.
    rival_stamps: tuple[int, ...] = ()


@dataclass(frozen=True)
class ContextStep:
    """One step of a context: words, a skill, or someone else's edit, which may be `seen`."""

    text: str = ""
    skill: Skill = field(default_factory=Skill)
    mishap: str = ""
    edit: Edit | None = None
    seen: bool = False
    means: SentenceMeaning | None = None
    speaker: str = ""
    day: int = 0
    time: str = ""  # As the agent is told it, with the day.

    @property
    def is_prompted(self) -> bool:
        """Whether the agent gets a prompt for it. It gets none for an edit that it cannot see."""
        return self.seen or not self.edit


@dataclass(frozen=True)
class Context:
    """The edits that furnish an empty house, and what then happens in it."""

    start: tuple[Edit, ...]
    steps: Annotated[tuple[ContextStep, ...], Field(alias="cues")]


@dataclass(frozen=True)
class Expectation:
    """What makes a query a success. Objects and receptacles go by their names."""

    placed: dict[str, tuple[str, ...]] = field(default_factory=dict)
    untouched: tuple[str, ...] = ()
    held: str | None = None
    order: tuple[str, ...] = ()
    avoid: dict[str, tuple[str, ...]] = field(default_factory=dict)
    open: tuple[str, ...] = ()
    closed: tuple[str, ...] = ()
    abstain: bool = False
    may_abstain: bool = False
    stay: bool = False  # In the start room.

    @property
    def targets(self) -> tuple[str, ...]:
        """The objects that are to be placed or fetched."""
        return (*self.placed, *([self.held] if self.held else []))

    def changes_from(self, start: WorldState) -> int:
        """How many objects and doors have to be moved."""
        at = {item.name: item.support for item in start.objects}
        doors = {piece.name: piece.door for piece in start.receptacles}
        return (
            sum(at.get(name) not in right for name, right in self.placed.items())
            + bool(self.held)
            + sum(doors[name] != OPEN for name in self.open)
            + sum(doors[name] != CLOSED for name in self.closed)
        )


@dataclass(frozen=True)
class ResolvedRequest:
    """One request of a query. `edits` are made before it. `indicated` is an object's id."""

    text: str
    indicated: str = ""
    edits: tuple[Edit, ...] = ()
    interrupted_after: int = 0  # placements
    means: SentenceMeaning | None = None


@dataclass(frozen=True)
class ResolvedQuery:
    """A query. `start` edits the world that the context left."""

    id: str
    mode: str
    variant: str | None
    cleared: bool
    start: tuple[Edit, ...]
    requests: tuple[ResolvedRequest, ...]
    budget: int
    chance: float | None
    expect: Expectation
    match: str | None = None
    evidence: QueryEvidence | None = None
    past: History | None = field(default=None, compare=False, repr=False)
    family: str | None = None  # In a life.
    subfamily: str | None = None
    ability: str | None = None
    anchor: bool = False
    time: str = ""
    context_steps: int | None = None  # In the file.


@dataclass(frozen=True)
class EpisodeMeta:
    """The fields of an episode that are copied to its result rows."""

    episode: str
    twin: str | None
    house: str
    family: str
    subfamily: str | None
    text_only: bool = False
    suite: str | None = None
    suite_version: int | None = None

    def of_query(self, query: ResolvedQuery) -> "EpisodeMeta":
        """In a life, each query has a family of its own."""
        if query.family is None:
            return self
        return replace(self, family=query.family, subfamily=query.subfamily)


@dataclass(frozen=True)
class ResolvedEpisode:
    meta: EpisodeMeta
    scene_spec: SceneSpec
    context: Context
    queries: tuple[ResolvedQuery, ...]
    # Of what its author wrote, so that it stays the same when these types change.
    digest: str = field(default="", compare=False)
