"""The relay: an external agent that leaves each decision to a player in another process."""

import uuid
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Client, Connection
from typing import Any

from rclpy.task import Future

from sbench_ros.agent.planners.base import HouseInfo, LastSkill, RequestStatus
from sbench_ros.agent.runtime.graph_interface import GoalResult, SkillGoal
from sbench_ros.agent.runtime.inbox import Inbox
from sbench_ros.agent.turn import WITHDRAWN, Action, Turn
from sbench_ros.core.dialogue import Answer, Outcome, Prompt, Skill
from sbench_ros.core.perception import Observation
from sbench_ros.memory.arm import Utterance
from sbench_ros.nodes.agent.skill_client import SkillClient
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.convert import from_msg, to_msg
from sbench_ros.nodes.common.node import GraphNode
from sbench_ros.nodes.common.threads import run_in_thread


class Relay(GraphNode):
    """Connects to the player once for each query, sends a `Turn`, and carries out its `Action`.

    It keeps no memory: the player is shown the context from that unit's bag.
    """

    _now: Observation
    _skill_end: Future

    def __init__(self) -> None:
        super().__init__("relay")
        self._address = self.get_parameter("player").value
        self._player: Connection | None = None
        self._house, self._house_rules = HouseInfo((), ()), ""
        self._inbox, self._skills_run, self._was_stopped = Inbox(privileged=False), 0, False
        self.advertise(names.ANSWER)
        self.subscribe(names.OBSERVATION, lambda m: self._inbox.observe(from_msg(m, Observation)))
        self.subscribe(names.PROMPT, self._on_prompt)
        self._skills = SkillClient(self, self._on_skill_end)
        self.advertise_service(names.RESET_AGENT, self._reset)
        self.advertise_service(names.SAVE_MEMORY, self._save)

    async def _reset(self, request: Any, response: Any) -> None:
        if self._player:
            self._player.close()
        self._player, self._inbox = None, Inbox(privileged=False)
        self._house = HouseInfo(tuple(request.rooms), tuple(request.receptacle_kinds))
        self._house_rules, self._skills_run, self._was_stopped = request.house_rules, 0, False
        await self._skills.ready()
        await self.begin(request.epoch)

    async def _save(self, request: Any, response: Any) -> None:
        self.require_epoch(request.epoch)

    async def _on_prompt(self, message: Any) -> None:
        prompt = from_msg(message, Prompt)
        await self._perceive(prompt.observation)
        answer = await self._serve(prompt) if prompt.is_request else Answer(Outcome.REMEMBERED)
        self._was_stopped = answer.outcome == Outcome.STOPPED
        self.publish(names.ANSWER, to_msg(answer, epoch=message.epoch))

    async def _serve(self, prompt: Prompt) -> Answer:
        indicated = next((i for i in self._now.inventory if i.id == prompt.indicated), None)
        request, last = Utterance(prompt.text, indicated), None
        status = RequestStatus(0, self._now.room, self._was_stopped, prompt.time)
        while True:
            status = replace(status, skills_left=prompt.budget - self._skills_run)
            turn = Turn(self._house, self._house_rules, request, status, self._now, last)
            if (action := await self._ask(turn)) is None:
                return Answer(Outcome.ERROR, WITHDRAWN)
            if not isinstance(action, Skill):
                return Answer(action)
            self._skill_end = Future(executor=self.executor)
            self._skills.start(SkillGoal(uuid.uuid4().hex, action))
            ending: GoalResult = await self._skill_end
            if ending.answer:
                return ending.answer
            self._skills_run += 1
            last = LastSkill(action, ending.refusal, await self._perceive(ending.observation))

    async def _ask(self, turn: Turn) -> Action | None:
        """The player's action. None if the player has withdrawn, or gone."""
        with suppress(OSError, EOFError):
            player = self._player = self._player or Client(self._address)
            player.send(turn)
            action: Action | None = await run_in_thread(self, player.recv)
            return action
        return None

    async def _on_skill_end(self, ending: GoalResult) -> None:
        self._skill_end.set_result(ending)

    async def _perceive(self, index: int) -> tuple[Observation, ...]:
        """Wait for an observation, and return those that were made on the way to it."""
        await self.until(lambda: self._inbox.has(index))
        observations, _ = self._inbox.take(index)
        if observations:
            self._now = observations[-1]
        return tuple(seen for seen in observations if seen.passing)
