"""All that the ledger keeps of one request. As JSON, it is what a restarted reasoner loads."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from sbench_ros.agent.planners.ledger._mission import Attempt, Mission
from sbench_ros.agent.planners.ledger.search import Search
from sbench_ros.agent.planners.progress import SkillMonitor

_MOST_OUTCOMES = 8


@dataclass(frozen=True)
class SkillOutcome:
    """How a skill ended, as far as the agent knows. The prompt has a hint for each `ending`."""

    task: str
    skill: str
    ending: str
    detail: str = ""


@dataclass
class RunningAttempt(SkillMonitor):
    attempt: Attempt


class LedgerState(BaseModel):
    mission: Mission
    outcomes: list[SkillOutcome] = Field(default_factory=list)
    running: RunningAttempt | None = None
    search: Search | None = None
    found: str = ""  # How the last search ended, until the model has seen it.
    progress: list[float] = Field(default_factory=list)  # The estimates for the active task.
    format: Literal[1] = 1

    def note(self, entry: SkillOutcome) -> None:
        self.outcomes = [*self.outcomes, entry][-_MOST_OUTCOMES:]
