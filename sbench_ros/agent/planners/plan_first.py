"""The `plan-first` planner: `stepwise`, with a list of steps and a place in it."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from sbench_ros.agent.llm.tool_caller import CheckedReply
from sbench_ros.agent.planners.base import LastSkill, PlannerAction, PlannerInput, PlannerServices
from sbench_ros.agent.planners.stepwise import ACTING, StepwisePlanner
from sbench_ros.agent.tools import Abort, Done, Words
from sbench_ros.core.perception import Observation
from sbench_ros.core.templates import render
from sbench_ros.core.tool import Tool
from sbench_ros.memory.arm import Utterance


class MakePlan(Tool):
    """Make a plan, or replace what is left of it."""

    shown_name = "DecomposeMission"

    subtasks: Annotated[list[Words], Field(min_length=1, max_length=50)] = Field(
        description="The steps from here on, in order, one skill each."
    )


class PlanFirstPlanner(StepwisePlanner):
    """Follows a plan. Skills are on offer only while it has steps, and each uses up one."""

    def __init__(self, kit: PlannerServices, request: Utterance) -> None:
        super().__init__(kit, request)
        self._steps: list[str] = []
        self._index = 0

    def decide(self, moment: PlannerInput) -> CheckedReply[Tool]:
        tools = ACTING
        if not moment.must_act:
            has_step = self._index < len(self._steps)
            tools = (*(ACTING if has_step else (Done, Abort)), MakePlan)
            tools += self.kit.arm.tools
        plan = render("agent/prompts/plan-first/plan.j2", steps=self._steps, index=self._index)
        return self.ask(moment, tools, [plan])

    def carry_out(self, call: Tool, now: Observation) -> PlannerAction:
        if isinstance(call, MakePlan):
            self._steps[self._index :] = call.subtasks
            return PlannerAction()
        return super().carry_out(call, now)

    def end_skill(self, last: LastSkill, views: Sequence[Observation]) -> None:
        super().end_skill(last, views)
        if not (last.refusal or last.canceled):
            self._index = min(self._index + 1, len(self._steps))

    def state(self) -> dict[str, Any]:
        return {"steps": self._steps, "index": self._index}

    def load(self, state: dict[str, Any]) -> None:
        self._steps, self._index = list(state["steps"]), int(state["index"])
