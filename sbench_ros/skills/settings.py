"""How skills are carried out. config/default.yaml explains each setting."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from sbench_ros.core.clock import STEP_NS
from sbench_ros.core.file_models import FileModel, one_of
from sbench_ros.skills.policy_settings import PolicySettings

EXECUTORS = ("instant", "scripted", "vla")
NAVIGATIONS = ("auto", "teleport", "drive", "external")

Executor = Annotated[str, one_of("executor", EXECUTORS)]
Navigation = Annotated[str, one_of("navigation", NAVIGATIONS)]


class ChunkSettings(FileModel):
    length: int = Field(default=8, ge=1, le=1000)
    rate_hz: float | None = Field(default=None, ge=1, le=500)
    lead: int = Field(default=2, ge=0, le=500)

    @property
    def period_ns(self) -> int:
        return STEP_NS if self.rate_hz is None else round(1e9 / self.rate_hz)


class StandOff(FileModel):
    min: float = Field(default=0.4, ge=0, le=5)
    max: float = Field(default=1.0, gt=0, le=5)

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.min >= self.max:
            raise ValueError(f"min ({self.min}) must be less than max ({self.max})")
        return self


class SkillSettings(BaseModel):
    """The part of the world's parameters that the executor and the navigator read."""

    executor: str = "instant"
    navigation: str = "teleport"
    deadline_s: float = 60.0
    stand_off: StandOff = StandOff()
    chunks: ChunkSettings = ChunkSettings()
    policy: PolicySettings = PolicySettings()
