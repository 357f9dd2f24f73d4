"""A unit of work: one context, or one query. Its bag holds this, so that it can be scored alone."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from sbench_ros.core.perception import Perception
from sbench_ros.episodes.resolved import Context, EpisodeMeta, ResolvedQuery
from sbench_ros.world.layout import SceneSpec
from sbench_ros.world.state import Edit


class Usage(BaseModel):
    """One role's use of the model. A cached reply counts as it did when it was made."""

    calls: int
    cached: int
    invalid: int
    repaired: int
    prompt_tokens: int
    completion_tokens: int
    seconds: float
    answered_by: tuple[str, ...] = ()  # Each model, provider and build that the replies named.


class Price(BaseModel):
    """A model's prices, in US dollars for a million tokens."""

    prompt: float
    completion: float
    cached: float | None = None  # Of the prompt's tokens that the provider had cached.


class Cost(BaseModel):
    """One role's calls that the cache did not answer. `usd` is None where it cannot be known."""

    calls: int = 0
    unmetered: int = 0  # Calls for which the server counted no tokens.
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0  # Those of the prompts' that the provider had cached.
    usd: float | None = None


class Timeouts(BaseModel):
    """How long an external agent is waited for."""

    to_appear_s: float
    to_act_s: float


class ContextReport(BaseModel):
    """What a context passes on to the rows of its queries."""

    usage: dict[str, Usage] = Field(default_factory=dict)
    breaches: tuple[str, ...] = ()
    cost: dict[str, Cost] = Field(default_factory=dict)
    # For each line that the memory shows, by a short hash: the stamp of the write that added it.
    written: dict[str, int] = Field(default_factory=dict)


class Unit(BaseModel):
    """One context or one query, with all that is needed to run and score it.

    An alias is the field's name in the stored format.
    """

    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    format: Literal[1, 2] = 2  # A bag of format 1 has no `MemoryRead`.
    meta: Annotated[EpisodeMeta, Field(alias="heading")]
    arm: str
    repeat: int
    perception: Perception
    privileged: bool
    scene_spec: Annotated[SceneSpec, Field(alias="stage")]
    context: Context | None = None
    query: Annotated[ResolvedQuery | None, Field(alias="task")] = None
    context_report: ContextReport = ContextReport()
    prices: dict[str, Price] | None = None  # By role. None for an agent whose replies are free.
    external: Timeouts | None = None

    @property
    def start(self) -> tuple[Edit, ...]:
        part = self.query or self.context
        return part.start if part else ()

    @property
    def context_path(self) -> str:
        return f"episodes/{self.meta.episode}/{self.arm}/{self.repeat}/context"

    @property
    def path(self) -> str:
        """Its folder, relative to the run's."""
        if self.query is None:
            return self.context_path
        return f"{self.context_path.removesuffix('context')}queries/{self.query.id}"
