"""A planner whose every decision is one tick of the real `ReasonerCore`."""

from collections.abc import Sequence
from copy import copy
from dataclasses import asdict, dataclass
from typing import Any

from openral_reasoner.context import (
    ContextRenderer,
    PromptRecord,
    reflect_on_invalid_plan,
    reflect_on_retry_cap,
)
from openral_reasoner.core import ReasonerCore
from pydantic import TypeAdapter

from sbench_ros.agent.baselines.openral import _calls as calls
from sbench_ros.agent.baselines.openral._client import RoutedClient
from sbench_ros.agent.baselines.openral._mission import OpenRALMission, say
from sbench_ros.agent.baselines.openral.openral_types import (
    SYSTEM_PROMPT,
    label,
    memory_block,
    palette,
    world_state,
)
from sbench_ros.agent.llm.tool_caller import CheckedReply
from sbench_ros.agent.planners.base import (
    LastSkill,
    Planner,
    PlannerAction,
    PlannerInput,
    PlannerServices,
)
from sbench_ros.agent.planners.ledger.search import in_view
from sbench_ros.agent.planners.progress import CompletionVerdict, SkillMonitor, told_verdict
from sbench_ros.agent.tools import Abort, Done, Wait
from sbench_ros.core.dialogue import Answer, Outcome, Skill, Speech, TaskVerdict
from sbench_ros.core.perception import Observation
from sbench_ros.core.skills import HANDLING, PLACING
from sbench_ros.core.templates import render
from sbench_ros.core.tool import Tool, name_of
from sbench_ros.memory.arm import Utterance

_MOST_REMARK = 600


@dataclass
class _RunningSkill(SkillMonitor):
    """A running skill that handles things."""

    patience_s: float


class OpenRALPlanner(Planner):
    """Runs OpenRAL until no task is left, or the model hands the request to the operator."""

    def __init__(self, kit: PlannerServices, request: Utterance) -> None:
        super().__init__(kit, request)
        self._goal = say("goal", request=request)
        self._mission = OpenRALMission(self._goal)
        self._arm_tools = {name_of(tool): tool for tool in kit.arm.tools}
        self._client = RoutedClient(kit.caller)
        self._core = self._ticked = ReasonerCore(client=self._client, system_prompt=SYSTEM_PROMPT)
        self._is_new = True
        self._views: Sequence[Observation] = ()  # Of the last skill.
        self._watched: _RunningSkill | None = None

    def decide(self, moment: PlannerInput) -> CheckedReply[Tool]:
        tasks = self._mission.tasks
        if tasks.is_complete():
            some_done = any(task.status == "done" for task in tasks.tasks)
            return CheckedReply(Done() if some_done else Abort(reason="every task was abandoned"))
        # The core counts repeated calls, and must not count one that is then discarded.
        self._ticked = core = copy(self._core)
        # Forced, as its node forces a tick for an event. Idle ticks never get this far.
        result = core.tick(
            world_state=world_state(moment.now),
            renderer=self._context(moment),
            palette=palette(self._arm_tools, looks=not moment.must_act),
            force=True,
        )
        reply = self._reply(result, must_act=moment.must_act)
        is_capped = bool(result.suppressed_reason)
        self._client.report("" if is_capped else reply.remark)
        return reply

    def carry_out(self, call: Tool, now: Observation) -> PlannerAction:
        self._core, self._is_new = self._ticked, False
        match call:
            case calls.OpenRALDecomposeMission():
                result = self._mission.decompose(call.subtasks, call.target_task_id)
                return PlannerAction(result=result)
            case calls.OpenRALEmitPrompt():
                self.kit.report(Speech(call.text))
                return PlannerAction(answer=Answer(Outcome.ABORT))
            case calls.OpenRALLocateInView():
                return PlannerAction(result=say("located", labels=_located(call.query, now)))
            case calls.OpenRALQueryScene():
                return PlannerAction(result=self.kit.judge.describe(call.question, now))
            case calls.OpenRALQueryTaskProgress():
                task = call.task or self._mission.tasks.active().text
                progress = self.kit.judge.progress(task, [*self._views[:1], now])
                return PlannerAction(result=say("progress", progress=progress))
            case calls.Unavailable():
                return PlannerAction(result=say("unavailable", name=call.name))
            case calls.OpenRALExecuteRskill() if call.skill in HANDLING:
                self._watched = _RunningSkill(call.patience_s)
        return super().carry_out(call, now)

    def end_skill(self, last: LastSkill, views: Sequence[Observation]) -> None:
        super().end_skill(last, views)
        self._views, self._watched = views, None
        task = self._mission.tasks.active()
        verdict = None if last.refusal else self._verdict(task.text, last, views)
        if verdict:
            # A verdict that names a skill is scored as a claim on that skill's effect.
            skill = last.skill if last.skill.name in PLACING else Skill()
            index = views[-1].index
            self.kit.report(TaskVerdict(index, task.task_id, task.text, skill, **vars(verdict)))
        self._mission.settle(last, verdict)

    def watch(self, views: Sequence[Observation]) -> str:
        if not (watched := self._watched):
            return ""
        watched.beat(self.kit.judge, self._mission.tasks.active().text, watched.patience_s, views)
        return watched.canceled_for

    def state(self) -> dict[str, Any]:
        watched = asdict(self._watched) if self._watched else None
        return self._mission.state() | {"is_new": self._is_new, "watched": watched}

    def load(self, state: dict[str, Any]) -> None:
        self._mission.load(state)
        self._is_new = bool(state.get("is_new"))
        self._watched = TypeAdapter(_RunningSkill | None).validate_python(state.get("watched"))

    def _verdict(
        self, task: str, last: LastSkill, views: Sequence[Observation]
    ) -> CompletionVerdict:
        """Judge a task. The oracle can say that a skill failed, but not if it was the last."""
        told = None if last.account is None else told_verdict(last.skill, last.account)
        return told if told and not told.complete else self.kit.judge.verdict(task, views)

    def _context(self, moment: PlannerInput) -> Any:
        robot = render(
            "agent/prompts/openral/robot.j2",
            house=self.kit.house,
            now=moment.now,
            status=moment.status,
        )
        context = ContextRenderer(robot_model=robot)
        context.set_memory_block(memory_block(self.kit.read_memory()))
        context.set_mission(self._mission.tasks)
        for outcome in self._mission.outcomes:
            context.append_execution(outcome)
        # As one prompt, since the buffer would drop some of many.
        goal = self._goal if self._is_new else ""
        if text := render("agent/prompts/openral/prompts.j2", goal=goal, moment=moment):
            context.append_prompt(PromptRecord(text, "", stamp_ns=0))
        return context

    def _reply(self, result: Any, *, must_act: bool) -> CheckedReply[Tool]:
        if result.suppressed_reason:
            core = self._ticked
            return CheckedReply(None, reflect_on_retry_cap(core.streak_tool, core.retry_cap))
        if result.error:
            return _invalid(result.error)
        try:
            call = calls.translate(result.tool_call, self._arm_tools)
        except ValueError as error:
            return _invalid(error)
        is_action = isinstance(call, calls.OpenRALExecuteRskill | Wait | calls.OpenRALEmitPrompt)
        if must_act and not is_action:
            return CheckedReply(None, say("must_act"))
        return CheckedReply(call)


def _invalid(error: Exception) -> CheckedReply[Tool]:
    return CheckedReply(None, reflect_on_invalid_plan(calls.one_line(str(error)[:_MOST_REMARK])))


def _located(query: str, now: Observation) -> list[str]:
    """The labels of what is in view. OpenRAL has the model ask for several, with commas."""
    found = (item for term in query.split(",") for item in in_view(term, now))
    return [label(item) for item in dict.fromkeys(found)]
