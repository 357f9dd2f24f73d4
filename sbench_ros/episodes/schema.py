"""The episode file, format 1. docs/episodes.md explains each key."""

import re
from collections import Counter
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from sbench_ros.core.catalogue import COLORS
from sbench_ros.core.file_models import (
    FileModel,
    Id,
    Kind,
    Name,
    OneOrMany,
    Reference,
    Seed,
    Text,
    Version,
    key_spelling,
    one_of,
)
from sbench_ros.episodes.family import family_names, subfamily_names
from sbench_ros.episodes.resolved import ACTS, CHANNELS, LIFE, RESTRICTIONS
from sbench_ros.skills.executors.instant import DROPPED, GRASP_FAILED
from sbench_ros.world.layout import FORMER_NAMING, NAMING

MOST_OBJECTS = 200
MOST_BUDGET = 1000
MOST_DAYS = 365
MOST_STEPS = 100_000
_ACTIONS = ("say", "go", "move", "open", "close", "someone_moves")

Names = Annotated[list[Name], OneOrMany]
References = Annotated[list[Reference], OneOrMany]
Furniture = Annotated[list[Kind], Field(max_length=6), OneOrMany]


def _clock_time(value: str) -> str:
    found = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", value.strip(), re.ASCII)
    if not found:
        raise ValueError("expected hours and minutes on a 24-hour clock, such as 08:15")
    return f"{int(found[1]):02}:{found[2]}"


Day = Annotated[int, Field(ge=1, le=MOST_DAYS)]
ClockTime = Annotated[str, AfterValidator(_clock_time)]
StepIndices = list[Annotated[int, Field(ge=0)]]


class Published(FileModel):
    dataset: Annotated[str, AfterValidator(str.lower)]
    split: Annotated[str, AfterValidator(str.lower)] = "train"
    index: int = Field(ge=0)


def _scene(value: Any) -> Any:
    """Validate a path or a published house. A union would report each of its branches."""
    return value if isinstance(value, str) else Published.model_validate(value)


class House(FileModel):
    seed: Seed = 0
    plan: Annotated[str, one_of("plan", ("row", "home"))] = "row"
    rooms: dict[Name, Furniture] = Field(default_factory=dict, max_length=12)
    molmospaces: Annotated[str | Published, BeforeValidator(_scene)] | None = None
    labels: dict[Name, Name] = Field(default_factory=dict)
    categories: str | None = None
    naming: int | None = Field(default=None, ge=FORMER_NAMING, le=NAMING)

    @model_validator(mode="after")
    def _is_one_house(self) -> Self:
        if bool(self.rooms) == bool(self.molmospaces):
            raise ValueError("needs either rooms or molmospaces")
        if self.rooms and self.labels:
            raise ValueError("labels are for the rooms of a scene; name generated ones in rooms")
        if self.molmospaces and self.plan != "row":
            raise ValueError("plan is for generated rooms; a scene has its own")
        return self


class Object(FileModel):
    at: Reference | None = None
    kind: Kind | None = None
    color: Annotated[str, one_of("colour", COLORS)] | None = None
    scene: Reference | None = None
    asset: str | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.scene and self.asset:
            raise ValueError("an object comes from the scene or from an asset, not both")
        if not (self.at or self.scene):
            raise ValueError("needs 'at': the receptacle where it starts")
        return self


Objects = Annotated[dict[Name, Object], Field(max_length=MOST_OBJECTS)]


class Means(FileModel):
    act: Annotated[str, one_of("act", ACTS)]
    what: Names = Field(default_factory=list)
    to: References = Field(default_factory=list)
    source: Reference | None = None
    name: Name | None = None
    only: Annotated[str, one_of("restriction", RESTRICTIONS)] | None = None
    owner: Kind | None = None
    other: Name | None = None
    day: Day | None = None

    @model_validator(mode="after")
    def _has_its_places(self) -> Self:
        is_placing = self.act in ("put", "rule", "plan", "left")
        if is_placing and len(self.to) not in (1, len(self.what) or 1):
            raise ValueError(f"{self.act} needs one receptacle in 'to', or one for each of 'what'")
        if self.act == "choose" and len(self.to) < 2:
            raise ValueError("choose needs two or more receptacles in 'to'")
        return self


class Step(FileModel):
    say: Text | None = None
    means: Means | None = None
    go: Name | None = None
    move: Name | None = None
    open: Reference | None = None
    close: Reference | None = None
    someone_moves: Name | None = None
    to: Reference | None = None
    outcome: Annotated[str, one_of("outcome", (DROPPED, GRASP_FAILED))] = ""
    by: Kind | None = None
    day: Day | None = None
    time: ClockTime | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        given = [action for action in _ACTIONS if getattr(self, action)]
        if len(given) != 1:
            found = " and ".join(given) or "none"
            raise ValueError(f"a step needs exactly one of {', '.join(_ACTIONS)}; it has {found}")
        if bool(self.to) != bool(self.move or self.someone_moves):
            raise ValueError("move and someone_moves need 'to', and no other step takes it")
        if self.means and not self.say:
            raise ValueError("only say takes a meaning")
        if self.by and not self.say:
            raise ValueError("only say takes a speaker")
        if self.outcome and not self.move:
            raise ValueError("only move takes an outcome")
        return self


def _for_all(value: Any) -> Any:
    return value if isinstance(value, dict) else {"*": value}


class Expect(FileModel):
    placed: dict[Name, Annotated[References, Field(min_length=1)]] = Field(default_factory=dict)
    untouched: Names = Field(default_factory=list)
    held: Name | None = None
    order: Names = Field(default_factory=list)
    avoid: Annotated[dict[Name, References], BeforeValidator(_for_all)] = Field(
        default_factory=dict
    )
    open: References = Field(default_factory=list)
    closed: References = Field(default_factory=list)
    abstain: bool = False
    may_abstain: bool = False

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        acts = self.placed or self.held or self.open or self.closed
        if not (acts or self.untouched or self.abstain):
            raise ValueError("needs one of placed, held, open, closed, untouched and abstain")
        if self.abstain and (self.placed or self.held):
            raise ValueError("abstain cannot go with placed or held")
        roles = [*self.placed, *set(self.untouched), *filter(None, [self.held])]
        if twice := [name for name, times in Counter(roles).items() if times > 1]:
            raise ValueError(f"{twice[0]!r} can be only one of placed, untouched and held")
        if len(set(self.order)) < len(self.order) or not set(self.order) <= set(self.placed):
            raise ValueError("order lists objects of 'placed', each once")
        return self


class Request(FileModel):
    say: Text
    means: Means | None = None
    clear: Names = Field(default_factory=list)
    interrupted_after: int = Field(default=0, ge=0, le=MOST_BUDGET)


def _request(value: Any) -> Any:
    is_request = isinstance(value, Request) or (isinstance(value, dict) and _is_request(value))
    return value if is_request else {"say": value}


def _is_request(value: dict[str, Any]) -> bool:
    """Whether a mapping is a request, and not unquoted text with a colon."""
    return any(key_spelling(key) in Request.model_fields for key in value)


class Evidence(FileModel):
    channel: Annotated[
        list[Annotated[str, one_of("channel", CHANNELS)]], Field(min_length=1), OneOrMany
    ]
    steps: StepIndices = Field(default_factory=list)
    rivals: StepIndices | None = None


class Suite(FileModel):
    name: Name
    version: int = Field(ge=1)


class Query(FileModel):
    id: Id
    mode: Annotated[str, one_of("mode", ("direct", "stateful"))] = "direct"
    variant: Name | None = None
    say: Annotated[
        list[Annotated[Request, BeforeValidator(_request)]],
        Field(min_length=1, max_length=50),
        OneOrMany,
    ]
    start_in: Name | None = None
    clear: Names = Field(default_factory=list)
    add: Objects = Field(default_factory=dict)
    present: Name | None = None
    budget: int | None = Field(default=None, ge=1, le=MOST_BUDGET)
    chance: float | None = Field(default=None, ge=0, le=1)
    match: Reference | None = None
    evidence: Evidence | None = None
    expect: Expect
    family: Annotated[str, one_of("family", family_names)] | None = None
    subfamily: Annotated[str, one_of("subfamily", subfamily_names)] | None = None
    ability: Name | None = None
    anchor: bool = False
    day: Day | None = None
    time: ClockTime | None = None


class Episode(FileModel):
    format: Version
    id: Id
    family: Annotated[str, one_of("family", lambda: [*family_names(), LIFE])]
    subfamily: Annotated[str, one_of("subfamily", subfamily_names)] | None = None
    suite: Suite | None = None
    twin: Id | None = None
    house: House
    stand_ins: Annotated[list[Kind], OneOrMany] = Field(default_factory=list)
    remove: References = Field(default_factory=list)
    objects: Objects = Field(default_factory=dict)
    rules: dict[Name, Reference] = Field(default_factory=dict)
    context: list[Step] = Field(default_factory=list, max_length=MOST_STEPS)
    queries: list[Query] = Field(min_length=1, max_length=200)
