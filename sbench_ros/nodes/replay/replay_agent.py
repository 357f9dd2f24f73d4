"""Replaces whichever agent was recorded, and repeats its decisions without a model."""

import uuid
from collections.abc import Callable
from typing import Any

from sbench_ros.agent.runtime.graph_interface import GoalResult, SkillGoal
from sbench_ros.core.dialogue import ERRORS, Answer, Outcome, Tick
from sbench_ros.nodes.agent.skill_client import SkillClient
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.convert import to_msg
from sbench_ros.nodes.common.node import GraphNode
from sbench_ros.nodes.replay.recorded_decisions import RecordedDecisions, RecordedResponse


class ReplayAgent(GraphNode):
    def __init__(self, load: Callable[[], RecordedDecisions]) -> None:
        super().__init__(names.AGENT)
        self._load = load
        self._responses: list[RecordedResponse] = []
        self._cancel_at: tuple[int, int] | None = None
        self._result: GoalResult | None = None
        self._skills = SkillClient(self, self._on_end)
        self.advertise(names.ANSWER)
        self.advertise(names.TICK)
        self.subscribe(names.OBSERVATION, lambda _: None, raw=True)
        self.subscribe(names.PROMPT, self._respond)
        self.subscribe(names.HEARTBEAT, self._acknowledge)
        self.advertise_service(names.RESET_AGENT, self._reset)
        self.advertise_service(names.SAVE_MEMORY, self._save)
        self.advertise_end()

    async def cancel_if_due(self, observations: int, step: int) -> None:
        """Send a cancel that is due now. The world waits, so it lands on its exact step."""
        if self._cancel_at == (observations, step):
            self._skills.cancel()
            await self._skills.settled()

    async def _reset(self, request: Any, response: Any) -> None:
        self._responses = self._load().responses
        await self._skills.ready()
        await self.begin(request.epoch)

    async def _save(self, request: Any, response: Any) -> None:
        """Save nothing, since it has no memory."""

    def _acknowledge(self, heartbeat: Any) -> None:
        tick = Tick(heartbeat.step, "heartbeat", "suppressed", "replay")
        self.publish(names.TICK, to_msg(tick, epoch=self.epoch))

    async def _on_end(self, result: GoalResult) -> None:
        self._result, self._cancel_at = result, None
        self.recheck()

    async def _respond(self, _: Any) -> None:
        answer = Answer(Outcome.ERROR, "there are more requests than were recorded")
        if self._responses:
            answer = await self._repeat(self._responses.pop(0))
        self.publish(names.ANSWER, to_msg(answer, epoch=self.epoch))

    async def _repeat(self, response: RecordedResponse) -> Answer:
        for command in response.commands:
            self._result, self._cancel_at = None, command.cancel_at
            self._skills.start(SkillGoal(uuid.uuid4().hex, command.skill))
            await self.until(lambda: self._result)
            if self._result and (answer := self._result.answer) and answer.outcome in ERRORS:
                return answer
        return Answer(response.outcome)
