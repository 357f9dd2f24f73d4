"""What every planner is given, and what they all do alike."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from sbench_ros.agent.llm.tool_caller import CheckedReply, ToolCaller
from sbench_ros.agent.planners.progress import ProgressJudge
from sbench_ros.agent.tools import Abort, Done, ExecuteRskill, Wait
from sbench_ros.core.dialogue import Answer, Event, MemoryRead, Outcome, Skill, Speech, TaskVerdict
from sbench_ros.core.model import Part
from sbench_ros.core.perception import Observation
from sbench_ros.core.templates import render
from sbench_ros.core.tool import Tool
from sbench_ros.memory.arm import Arm, Utterance


@dataclass(frozen=True)
class HouseInfo:
    """All that an agent is told of the house."""

    rooms: tuple[str, ...]
    receptacle_kinds: tuple[str, ...]


@dataclass(frozen=True)
class LastSkill:
    """The skill that ended last. `account` is the true log, only with `done_mode: oracle`."""

    skill: Skill
    refusal: str
    on_the_way: tuple[Observation, ...]
    canceled: bool = False
    account: tuple[str, ...] | None = None


@dataclass(frozen=True)
class RequestStatus:
    """What every turn says of the request, beside its words."""

    skills_left: int = 0
    asked_in: str = ""
    has_interrupted: bool = False  # The request before it was cut short.
    time: str = ""


@dataclass(frozen=True)
class PlannerInput:
    """What one decision is made on. All but `now` is shown once."""

    now: Observation
    events: tuple[Event, ...] = ()
    result: str = ""  # Of the last tool call.
    remark: str = ""  # On the last reply.
    must_act: bool = False  # It has looked things up for long enough.
    status: RequestStatus = RequestStatus()


@dataclass(frozen=True)
class PlannerAction:
    """What a call leads to: a skill, an answer, or a result for the next decision."""

    skill: Skill | None = None
    answer: Answer | None = None
    result: str = ""


@dataclass(frozen=True)
class PlannerServices:
    """What a planner works with. `use_memory` runs one of the arm's tools."""

    caller: ToolCaller
    house: HouseInfo
    takes_images: bool
    get_arm: Callable[[], Arm]
    judge: ProgressJudge
    read_memory: Callable[[], Sequence[Part]]
    use_memory: Callable[[Tool], str]
    report: Callable[[Speech | TaskVerdict | MemoryRead], None]

    @property
    def arm(self) -> Arm:
        return self.get_arm()


class Planner(ABC):
    """Serves one request, and is then dropped."""

    shows_pictures: ClassVar[bool] = False  # Whether the pictures of a memory reach the model.

    def __init__(self, kit: PlannerServices, request: Utterance) -> None:
        self.kit = kit
        self.request = request
        self.last: LastSkill | None = None

    @abstractmethod
    def decide(self, moment: PlannerInput) -> CheckedReply[Tool]:
        """Choose one call. It may yet be discarded, so this changes nothing."""

    def news(self, moment: PlannerInput) -> list[str]:
        """The part of a prompt that is shown once, if there is anything to show."""
        last = self.last
        if moment.events or moment.result or (last and (last.canceled or last.account)):
            return [render("agent/prompts/extras/news.j2", moment=moment, last=last)]
        return []

    def carry_out(self, call: Tool, now: Observation) -> PlannerAction:
        if isinstance(call, Done | Abort):
            outcome = Outcome.DONE if isinstance(call, Done) else Outcome.ABORT
            return PlannerAction(answer=Answer(outcome))
        if isinstance(call, ExecuteRskill | Wait):
            return PlannerAction(skill=call.command)
        return PlannerAction(result=self.kit.use_memory(call))

    def end_skill(self, last: LastSkill, views: Sequence[Observation]) -> None:
        """Note that a skill has ended. `views` run from before it to after it."""
        self.last = last

    def watch(self, views: Sequence[Observation]) -> str:
        """At a heartbeat during a skill: why it should be canceled, if it should.

        `views` are from before the skill and from now, or none without a glimpse.
        """
        return ""

    def state(self) -> dict[str, Any]:
        """The planner's state as JSON data, apart from the request and the last skill."""
        return {}

    def load(self, state: dict[str, Any]) -> None:  # noqa: B027
        """Restore what `state` returned."""
