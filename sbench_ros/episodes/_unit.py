"""A unit of work: one context, or one query. Its bag holds this, so that it can be scored alone."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from sbench_ros.contract._perception import Perception
from sbench_ros.episodes._script import Context, Heading, Task
from sbench_ros.world._layout import Stage
from sbench_ros.world._state import Edit


class Usage(BaseModel):
    """One role's use of the model. A cached reply counts as it did when it was made."""

    calls: int
    cached: int
    invalid: int
    repaired: int
    prompt_tokens: int
    completion_tokens: int
    seconds: float


class ContextReport(BaseModel):
    """What a context passes on to the rows of its queries."""

    usage: dict[str, Usage] = Field(default_factory=dict)
    breaches: tuple[str, ...] = ()


class Unit(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    heading: Heading
    arm: str
    repeat: int
    perception: Perception
    privileged: bool
    stage: Stage
    context: Context | None = None
    task: Task | None = None
    context_report: ContextReport = ContextReport()

    @property
    def start(self) -> tuple[Edit, ...]:
        part = self.task or self.context
        return part.start if part else ()

    @property
    def context_path(self) -> str:
        return f"episodes/{self.heading.episode}/{self.arm}/{self.repeat}/context"

    @property
    def path(self) -> str:
        """Its folder, relative to the run's."""
        if self.task is None:
            return self.context_path
        return f"{self.context_path.removesuffix('context')}queries/{self.task.id}"
