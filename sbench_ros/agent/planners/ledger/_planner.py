"""The ledger planner. Where recovery or a search leaves no choice, it skips the model."""

from collections.abc import Sequence
from typing import Any

from sbench_ros.agent.llm.tool_caller import CheckedReply
from sbench_ros.agent.planners.base import (
    LastSkill,
    Planner,
    PlannerAction,
    PlannerInput,
    PlannerServices,
)
from sbench_ros.agent.planners.ledger._mission import (
    MOST_ATTEMPTS,
    Attempt,
    Mission,
    MissionError,
    RecoveryLevel,
    Task,
    TaskStatus,
)
from sbench_ros.agent.planners.ledger._state import LedgerState, RunningAttempt, SkillOutcome
from sbench_ros.agent.planners.ledger._tools import (
    DecomposeMission,
    EmitPrompt,
    ExecuteTaskSkill,
    LocateInView,
    QueryScene,
    QueryTaskProgress,
    is_collective,
)
from sbench_ros.agent.planners.ledger.search import BUDGET, Search, in_view
from sbench_ros.agent.planners.progress import CompletionVerdict, told_verdict
from sbench_ros.agent.tools import Abort, Done, Wait
from sbench_ros.core.dialogue import Skill, Speech, TaskVerdict
from sbench_ros.core.model import Part, as_text
from sbench_ros.core.perception import Item, Observation
from sbench_ros.core.templates import quote, render
from sbench_ros.core.tool import Tool, name_of
from sbench_ros.memory.arm import Utterance

_MOST_ESTIMATES = 8


class LedgerPlanner(Planner):
    def __init__(self, kit: PlannerServices, request: Utterance) -> None:
        super().__init__(kit, request)
        self._state = LedgerState(mission=Mission.of(request.text))

    def decide(self, moment: PlannerInput) -> CheckedReply[Tool]:
        task = self._state.mission.active
        # What a search would do next was settled before the news, which the model must see first.
        if not moment.events and (skill := self._search_step(moment.now)):
            arguments = {"skill": skill.name, "target": skill.target}
            return CheckedReply(ExecuteTaskSkill.model_validate(arguments))
        is_stuck = task and task.rung == RecoveryLevel.REPLAN and moment.must_act
        if task and not moment.events and (task.rung == RecoveryLevel.HAND_OFF or is_stuck):
            return CheckedReply(EmitPrompt(text=f"I need your help with this: {task.text[:300]}"))
        tools = self._tools(task, must_act=moment.must_act)
        system = render("agent/prompts/ledger/system.j2", tools=[name_of(t) for t in tools])
        return self.kit.caller.ask("planner", system, self._context(moment), tools, moment.remark)

    def carry_out(self, call: Tool, now: Observation) -> PlannerAction:
        task = self._state.mission.active
        self._state.found = ""
        if not (isinstance(call, ExecuteTaskSkill) and call.command == self._search_step(now)):
            self._state.search = None
        match call:
            case ExecuteTaskSkill() if task:
                return self._start(task, Attempt(call.command, call.finishes_task, call.patience_s))
            case DecomposeMission():
                return PlannerAction(result=self._decompose(call))
            case LocateInView():
                return PlannerAction(result=self._locate(call, now))
            case QueryScene():
                return PlannerAction(result=quote(self.kit.judge.describe(call.question, now)))
            case QueryTaskProgress() if task:
                negation = "" if self._verify(task, Skill(), [now]).complete else "not "
                return PlannerAction(result=f"{task.id} is {negation}finished.")
            case EmitPrompt():
                return PlannerAction(result=self._say(call.text, task))
        return super().carry_out(call, now)

    def watch(self, views: Sequence[Observation]) -> str:
        """Say why a running skill should be canceled. Drives, which can be long, are exempt."""
        running, task, judge = self._state.running, self._state.mission.active, self.kit.judge
        if not running or not task or running.attempt.skill.name == "navigate":
            return ""
        attempt = running.attempt
        views = views if attempt.finishes_task else ()
        progress = running.beat(judge, self._task_text(task), attempt.patience_s, views)
        if progress is not None:
            self._estimate(progress)
        return running.canceled_for

    def end_skill(self, last: LastSkill, views: Sequence[Observation]) -> None:
        super().end_skill(last, views)
        task = self._state.mission.active
        running, self._state.running = self._state.running, None
        if not running or not task:
            return
        attempt, why = running.attempt, running.canceled_for if last.canceled else ""
        ending = why or ("canceled" if last.canceled else "ended")
        if search := self._state.search:
            self._continue_search(search, task, last.skill, views[-1])
        elif last.refusal:
            task.fail(attempt, may_retry=False)
        elif attempt.finishes_task and self._verify(task, last.skill, views, last).complete:
            ending = "verified"
        elif why or (attempt.finishes_task and not last.canceled):
            task.fail(attempt, may_retry=why in ("", "looks_finished"))
            ending = "unverified" if why in ("", "looks_finished") else why
        ending = "refused" if last.refusal else ending
        self._state.note(SkillOutcome(task.id, str(last.skill), ending, last.refusal))

    def state(self) -> dict[str, Any]:
        return self._state.model_dump(mode="json")

    def load(self, state: dict[str, Any]) -> None:
        self._state = LedgerState.model_validate(state)

    def _tools(self, task: Task | None, *, must_act: bool) -> list[type[Tool]]:
        tools: list[type[Tool]] = [ExecuteTaskSkill, Wait] if task and task.may_act else []
        if not must_act:
            tools += [DecomposeMission, LocateInView, QueryScene, EmitPrompt, *self.kit.arm.tools]
            tools += [QueryTaskProgress] if task else []
        return [*tools, Done, Abort]

    def _context(self, moment: PlannerInput) -> list[Part]:
        """The prompt, as text only. Images reach this planner through the judge."""
        now, task = moment.now, self._state.mission.active
        return [
            render("agent/prompts/house.j2", house=self.kit.house),
            *(as_text(self.kit.read_memory()) or ["(empty)"]),
            render(
                "agent/prompts/turn.j2",
                request=self.request,
                last=self.last,
                observation=now,
                status=moment.status,
            ),
            render(
                "agent/prompts/ledger/mission.j2",
                book=self._state,
                active=task,
                is_collective=bool(task and is_collective(task.text)),
                most_attempts=MOST_ATTEMPTS,
            ),
            *self.news(moment),
        ]

    def _start(self, task: Task, attempt: Attempt) -> PlannerAction:
        if not self._state.search:
            if not task.allows(attempt):
                task.escalate()
                return PlannerAction(result="That is what has just failed, so it was not run.")
            task.failed = None
        self._state.running = RunningAttempt(attempt)
        return PlannerAction(skill=attempt.skill)

    def _decompose(self, call: DecomposeMission) -> str:
        try:
            texts = [subtask.text for subtask in call.subtasks]
            self._state.mission.decompose(texts, call.target_task_id.strip())
        except MissionError as error:
            return str(error)
        self._state.progress = []
        return ""

    def _say(self, text: str, task: Task | None) -> str:
        self.kit.report(Speech(text))
        if task and not task.may_act:
            self._close(TaskStatus.ABANDONED)
            return f"{task.id} was handed to the user."
        return "You have said it. Do not wait for an answer."

    def _verify(
        self, task: Task, skill: Skill, views: Sequence[Observation], last: LastSkill | None = None
    ) -> CompletionVerdict:
        task.status = TaskStatus.VERIFYING
        if last and last.account is not None:
            verdict = told_verdict(skill, last.account)
        else:
            verdict = self.kit.judge.verdict(self._task_text(task), views)
        self.kit.report(TaskVerdict(views[-1].index, task.id, task.text, skill, **vars(verdict)))
        self._estimate(verdict.progress)
        if verdict.complete:
            self._close(TaskStatus.DONE)
        else:
            task.status = TaskStatus.ACTIVE
        return verdict

    def _task_text(self, task: Task) -> str:
        """The task's text, with what was pointed at, so that the judge knows what "this" is."""
        item = self.request.indicated
        if item and task.text == self.request.text:
            return f"{task.text} (said of the {item.color} {item.kind}, {item.id})"
        return task.text

    def _estimate(self, progress: float) -> None:
        self._state.progress = [*self._state.progress, progress][-_MOST_ESTIMATES:]

    def _close(self, status: TaskStatus) -> None:
        self._state.mission.close(status)
        self._state.progress = []

    def _locate(self, call: LocateInView, now: Observation) -> str:
        if found := in_view(call.query, now):
            return _listed(found)
        if call.search and self._state.mission.active:
            self._state.search = Search(call.query, [now.room])
            if self._search_step(now):
                return ""
            self._state.search = None
            return "It is not in view, and this task's search is spent."
        return "It is not in view."

    def _search_step(self, now: Observation) -> Skill | None:
        search, task = self._state.search, self._state.mission.active
        if not search or not task or task.searched >= BUDGET or not task.may_act:
            return None
        return search.next_skill(now, self.kit.arm.containers(), self.kit.house.rooms)

    def _continue_search(self, search: Search, task: Task, skill: Skill, now: Observation) -> None:
        search.tried.append(skill.target)
        task.searched += 1
        found = in_view(search.query, now)
        if found or not self._search_step(now):
            how = _listed(found) if found else f"Not found, after {task.searched} skills."
            self._state.search, self._state.found = None, f"{quote(search.query)}: {how}"


def _listed(items: Sequence[Item]) -> str:
    return f"In view: {', '.join(f'{item.id} ({item.color} {item.kind})' for item in items)}."
