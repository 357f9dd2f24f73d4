"""The bookkeeping of OpenRAL's ROS node, which its package lacks, on its own `MissionState`."""

from dataclasses import asdict
from typing import Any

from openral_reasoner.context import (
    DEFAULT_BUFFER_SIZE,
    ExecutionEventRecord,
    reflect_on_failure,
    reflect_on_reward_plateau,
)
from openral_reasoner.mission import DEFAULT_MAX_ATTEMPTS, DEFAULT_MAX_SUBDIVIDE_DEPTH, MissionState

from sbench_ros.agent.baselines.openral.openral_types import SKILL_PREFIX
from sbench_ros.agent.planners.base import LastSkill
from sbench_ros.agent.planners.progress import CompletionVerdict
from sbench_ros.core.skills import HANDLING, PLACING
from sbench_ros.core.templates import render


def say(what: str, **values: object) -> str:
    return render("agent/prompts/openral/results.j2", what=what, **values)


class OpenRALMission:
    """One request's tasks, and how its last skills went."""

    def __init__(self, goal: str) -> None:
        self.tasks: Any = MissionState([goal])
        self.outcomes: list[Any] = []
        self._offered: list[str] = []

    def decompose(self, subtasks: list[str], target: str) -> str:
        active = self.tasks.active()
        if not target and not self.tasks.has_started():
            self.tasks = MissionState(subtasks)
        elif target != active.task_id:
            return say("wrong_task", task=active)
        elif self.tasks.subdivide_active(subtasks) is None:
            return say("too_deep", task=active)
        return say("decomposed", task=self.tasks.active())

    def settle(self, last: LastSkill, verdict: CompletionVerdict | None) -> None:
        """Take in a skill's end. One that was refused has no verdict."""
        task, rskill_id = self.tasks.active(), SKILL_PREFIX + last.skill.name
        complete = bool(verdict and verdict.complete)
        # Driving and waiting are not attempts: no task could otherwise span two rooms.
        is_attempt = last.skill.name in HANDLING
        hint = None
        if last.refusal or (last.canceled and not complete):
            hint = reflect_on_failure("canceled" if last.canceled else "failed", last.refusal)
        if is_attempt:
            self.tasks.record_attempt(rskill_id=rskill_id)
        outcome = "failed" if hint else "ok"
        if verdict and complete:
            self.tasks.complete_active(f"progress={verdict.progress:.2f}")
        elif is_attempt and task.attempts >= DEFAULT_MAX_ATTEMPTS:
            hint = self._escalate(task)
        elif verdict and not hint and last.skill.name in PLACING:
            # OpenRAL does not say which skill is a task's last, but these mostly are.
            outcome, hint = "failed", reflect_on_reward_plateau(verdict.progress)
        summary = say("outcome", last=last, verdict=verdict)
        record = ExecutionEventRecord(rskill_id, outcome, summary, hint, stamp_ns=0)
        self.outcomes = [*self.outcomes, record][-DEFAULT_BUFFER_SIZE:]

    def state(self) -> dict[str, Any]:
        return {
            "mission": self.tasks.to_state_dict(),
            "outcomes": [asdict(outcome) for outcome in self.outcomes],
            "offered": list(self._offered),
        }

    def load(self, state: dict[str, Any]) -> None:
        try:
            self.tasks = MissionState.from_state_dict(state["mission"])
            self.outcomes = [ExecutionEventRecord(**outcome) for outcome in state["outcomes"]]
            self._offered = list(state["offered"])
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"the state of the mission is damaged: {error!r}") from None

    def _escalate(self, task: Any) -> str:
        """Offer once to subdivide a failing task, and then abandon it. Returns the hint."""
        if task.depth < DEFAULT_MAX_SUBDIVIDE_DEPTH and task.task_id not in self._offered:
            self._offered.append(task.task_id)
            return say("offer", task=task)
        self.tasks.abandon_active(f"unverified after {task.attempts} attempts")
        return say("abandoned", task=task)
