"""What the event loop needs of the graph, without ROS."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from sbench_ros.core.dialogue import Answer, Skill, Tick

Result = TypeVar("Result")


@dataclass(frozen=True)
class SkillGoal:
    """A skill to run. Its id is stored before it is sent, and no id is executed twice."""

    id: str
    skill: Skill
    is_canceled: bool = False


@dataclass(frozen=True)
class GoalResult:
    """How a goal ended. With an `answer` it was rejected or broke down, and the request is over."""

    observation: int = 0
    refusal: str = ""
    canceled: bool = False
    answer: Answer | None = None


class SkillRunner(Protocol):
    """Runs one goal at a time."""

    def start(self, goal: SkillGoal) -> None:
        """Send the goal, and hand its `GoalResult` to the event loop."""

    def cancel(self) -> None: ...

    async def settled(self) -> None:
        """Wait until the executor knows of the cancel, if there is one."""


class GraphInterface(Protocol):
    @property
    def skills(self) -> SkillRunner: ...

    def tell(self, news: Tick | Answer) -> None: ...

    async def run_in_thread(self, work: Callable[[], Result]) -> Result:
        """Run the work, while messages keep coming in."""
