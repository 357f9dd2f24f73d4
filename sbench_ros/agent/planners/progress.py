"""Whether a task is done, judged from what the robot perceives and never from physics."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.core.dialogue import Skill
from sbench_ros.core.model import ModelError
from sbench_ros.core.perception import Observation
from sbench_ros.core.templates import render
from sbench_ros.core.tool import Tool
from sbench_ros.memory.kit import Call
from sbench_ros.memory.views import view_parts

VLM = "vlm"

_HEARTBEAT_S = 5.0
_MISHAPS = ("I failed", "I dropped", "I tried", "My skill")


class ProgressSettings(BaseModel):
    """How progress is judged. config/default.yaml explains each field."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    reward: str = VLM
    threshold: float = Field(default=0.8, gt=0, le=1)
    floor: float = Field(default=0.5, ge=0, le=1)
    patience_s: float = Field(default=30.0, gt=0, le=3600)
    stall_samples: int = Field(default=5, ge=1, le=1000)
    stall_tolerance: float = Field(default=0.02, ge=0, le=1)

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.floor > self.threshold:
            raise ValueError(f"floor ({self.floor}) is above threshold ({self.threshold})")
        return self


class RewardModel(Protocol):
    """Estimates progress. It is found by entry point, and built once with no arguments."""

    def progress(self, task: str, views: Sequence[Observation]) -> float:
        """Progress from 0 to 1 at the last view. The first view is from before the attempt."""


class ReportProgress(Tool):
    """Say how far the task has got in the last view."""

    progress: float = Field(ge=0, le=1, description="0: not begun, or failed. 1: finished.")


class Confirm(Tool):
    """Say whether the task is finished in the last view."""

    finished: bool


class Describe(Tool):
    """Answer the question."""

    answer: str = Field(max_length=2000, description="One or two sentences.")


@dataclass(frozen=True)
class CompletionVerdict:
    progress: float
    tier: str  # accept, ask, retry or oracle.
    complete: bool


def told_verdict(skill: Skill, account: Sequence[str]) -> CompletionVerdict:
    """The verdict on a skill by the harness's log, for `done_mode: oracle`."""
    unchanged = {"open": ("I closed",), "close": ("I opened",)}.get(skill.name, ())
    worked = not any(sentence.startswith(_MISHAPS + unchanged) for sentence in account)
    return CompletionVerdict(float(worked), "oracle", worked)


class ProgressJudge:
    """The model in its role as the judge of what is in view."""

    def __init__(
        self,
        caller: ToolCaller,
        settings: ProgressSettings,
        reward: RewardModel | None,
        *,
        images: bool,
    ) -> None:
        self.settings = settings
        self._caller = caller
        self._reward = reward
        self._images = images

    def progress(self, task: str, views: Sequence[Observation]) -> float:
        """Estimate progress from 0 to 1. It is 0 if the judge gives no valid estimate."""
        if self._reward is None:
            call = self._ask(ReportProgress, "Task", task, views)
            return call.progress if call else 0.0
        value = float(self._reward.progress(task, views))
        if not (math.isfinite(value) and 0 <= value <= 1):
            raise ModelError(f"the reward model {self.settings.reward} gave {value}, not 0 to 1")
        return value

    def verdict(self, task: str, views: Sequence[Observation]) -> CompletionVerdict:
        progress = self.progress(task, views)
        if progress >= self.settings.threshold:
            return CompletionVerdict(progress, "accept", complete=True)
        if progress < self.settings.floor:
            return CompletionVerdict(progress, "retry", complete=False)
        call = self._ask(Confirm, "Task", task, views)
        return CompletionVerdict(progress, "ask", complete=bool(call and call.finished))

    def describe(self, question: str, now: Observation) -> str:
        call = self._ask(Describe, "Question", question, [now])
        return call.answer if call else "There is no answer."

    def _ask(
        self, tool: type[Call], label: str, text: str, views: Sequence[Observation]
    ) -> Call | None:
        head = render("agent/prompts/judge/matter.j2", label=label, text=text)
        parts = [head, *view_parts(views, images=self._images, of_skill=len(views) > 1)]
        system = render("agent/prompts/judge/system.j2")
        return self._caller.call_with_retry("judge", system, parts, tool)


@dataclass
class StallDetector:
    """Follows the estimates that are taken while one skill runs."""

    best: float | None = None
    flat: int = 0

    def sample(self, progress: float, settings: ProgressSettings) -> str:
        """Why the skill should end now, if it should."""
        if progress >= settings.threshold:
            return "looks_finished"
        if self.best is None or progress > self.best + settings.stall_tolerance:
            self.best, self.flat = progress, 0
        else:
            self.flat += 1
        return "stalled" if self.flat >= settings.stall_samples else ""


@dataclass(kw_only=True)
class SkillMonitor:
    """One running skill, from heartbeat to heartbeat."""

    watchdog: StallDetector = field(default_factory=StallDetector)
    heartbeats: int = 0
    canceled_for: str = ""

    def beat(
        self, judge: ProgressJudge, task: str, patience_s: float, views: Sequence[Observation]
    ) -> float | None:
        """Check the skill, setting `canceled_for` if it should end. Returns any new estimate."""
        if self.canceled_for:
            return None
        # It began at some time before the first heartbeat, so it has run at least this long.
        waited = self.heartbeats * _HEARTBEAT_S
        self.heartbeats += 1
        if waited >= (patience_s or judge.settings.patience_s):
            self.canceled_for = "out_of_patience"
        elif views:
            progress = judge.progress(task, views)
            self.canceled_for = self.watchdog.sample(progress, judge.settings)
            return progress
        return None
