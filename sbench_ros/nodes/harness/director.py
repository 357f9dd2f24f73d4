"""The director: plays a context or asks a query, from the beginning of a unit to its end."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from sbench_ros.core.dialogue import ERRORS, Answer, MemoryFile, Outcome, Prompt, Skill
from sbench_ros.core.perception import WRIST
from sbench_ros.core.templates import render
from sbench_ros.episodes.resolved import Context
from sbench_ros.episodes.unit import Unit
from sbench_ros.msg import Brief, Count
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.convert import from_msg, to_msg
from sbench_ros.nodes.common.memory_transfer import memory_from_msgs, memory_to_msgs
from sbench_ros.nodes.common.node import GraphNode, UnitError
from sbench_ros.nodes.common.sender_check import SERVERS, STRAY
from sbench_ros.nodes.harness.external_agent import AgentError, ExternalAgentMonitor
from sbench_ros.protocol.episode_loop import ask_query, play_context
from sbench_ros.protocol.failures import LOST
from sbench_ros.storage.memory_files import read_memory
from sbench_ros.storage.step_count import StepCount, write_step_count
from sbench_ros.storage.unit_folder import UnitFolder
from sbench_ros.world.layout import SceneSpec
from sbench_ros.world.state import Edit

_SCENE_SPEC = TypeAdapter(SceneSpec)
# Each node ends after those whose messages it must have.
_BEGINS = ("recorder", "scorer", "executor", "navigator", "bridge")
_ENDS = ("executor", "navigator", "bridge", "scorer", "recorder")
# A recording lacks these, so a context is simulated for a node that reads one.
_RENDERED_ON_DEMAND = (*names.RAW.values(), names.COMPRESSED[WRIST], names.CAMERA_INFO[WRIST])
_ENDINGS = (Outcome.DONE, Outcome.ABORT, Outcome.STOPPED, Outcome.PROTOCOL, Outcome.OVERFLOW)
_COUNT_EVERY_S = 0.5


class Director(GraphNode):
    """Begins and ends each unit on every node, and is the episode loop's `Participants`."""

    def __init__(self) -> None:
        super().__init__("director")
        self._answers: list[Answer] = []
        self._is_busy = False
        self._prompts = 0
        self._is_recorded = False  # Whether the unit is a context that is played from a recording.
        self._observation = 0
        self._counted_in: Path | None = None  # The folder of the context that is being played.
        self._count_at = 0.0
        self._external_agent: ExternalAgentMonitor | None = None
        for topic in (names.PROMPT, names.BRIEF, names.TICK):
            self.advertise(topic)
        self.subscribe(names.HEARTBEAT, self._on_heartbeat)
        self.subscribe(names.ANSWER, lambda answer: self._answers.append(from_msg(answer, Answer)))
        self._begins = {node: self.client(names.begin_of(node)) for node in _BEGINS}
        self._ends = {node: self.client(names.end_of(node)) for node in _ENDS}
        self._end_agent = self.client(names.end_of(names.AGENT))
        self._reset_agent = self.client(names.RESET_AGENT)
        self._save_memory = self.client(names.SAVE_MEMORY)
        self._reset_world = self.client(names.RESET_WORLD)
        self._snapshot = self.client(names.SNAPSHOT)
        self._advance = self.client(names.ADVANCE)
        self._play_skill = self.client(names.PLAY_SKILL)
        self._play_recording = self.client(names.PLAY_RECORDING)
        self._interrupt = self.client(names.INTERRUPT)
        self.advertise_service(names.RUN_UNIT, self._run_unit)

    def _on_heartbeat(self, heartbeat: Any) -> None:
        if self._external_agent:
            self._external_agent.on_heartbeat(heartbeat)

    async def _run_unit(self, request: Any, response: Any) -> None:
        if self._is_busy:
            raise UnitError("the last unit has not ended")
        self._is_busy = True
        unit, folder = Unit.model_validate_json(request.unit_json), UnitFolder(Path(request.folder))
        if unit.external and not self._external_agent:
            self._external_agent = ExternalAgentMonitor(self, unit.external)
        begun: list[str] = []
        published = []
        try:
            await self._begin_unit(unit, request, begun)
            if unit.query:
                await ask_query(unit.query, self)
            elif unit.context:
                await self._play(unit.context, folder.path)
            if not self._is_recorded:
                folder.write_snapshot((await self.call(self._snapshot)).snapshot_json)
            await self._store_memory(folder, Path(request.context_folder) if unit.query else None)
            published += await self._end_agent_unit()
        except AgentError as error:
            response.outcome, response.error = error.args
            if self._external_agent:
                self._external_agent.stop_awaiting_ticks()
            elif "bridge" in begun and response.outcome != Outcome.MISCONFIGURED:
                published += await self._end_agent_unit()
        if begun:
            self.senders.check(SERVERS)
        published += self.published()
        for client in (client for node, client in self._ends.items() if node in begun):
            published += await self._end(client, published=published)
        if begun and self.senders.stray:
            # It may be the external agent, restarted. The next try will find out.
            response.outcome = LOST if self._external_agent else Outcome.MISCONFIGURED
            response.error = self.senders.stray
        self._is_busy = False

    async def _play(self, context: Context, folder: Path) -> None:
        self._counted_in, self._count_at = folder, 0.0
        try:
            await play_context(context, self)
        finally:
            self._counted_in = None
            write_step_count(folder, None)

    def _count_step(self) -> None:
        if self._counted_in and time.monotonic() >= self._count_at:
            self._count_at = time.monotonic() + _COUNT_EVERY_S
            write_step_count(self._counted_in, StepCount(self._prompts, self._is_recorded))

    async def _call_agent(self, client: Any, **fields: Any) -> Any:
        try:
            reply = await (self._external_agent or self).call(client, **fields)
        except UnitError as error:
            raise AgentError(Outcome.ERROR, str(error)) from None
        if reply.error:
            raise AgentError(Outcome.ERROR, f"{client.srv_name}: {reply.error}")
        return reply

    async def _store_memory(self, folder: UnitFolder, context: Path | None) -> None:
        memory = (await self._call_agent(self._save_memory)).memory
        plain = (from_msg(file, MemoryFile) for file in memory)
        try:
            folder.write_memory(
                plain if self._external_agent else memory_from_msgs(memory), context
            )
        except ValueError as error:
            raise AgentError(Outcome.ERROR, str(error)) from None

    async def _end_agent_unit(self) -> list[Count]:
        """End the agent's unit and return its message counts. It is not told the world's."""
        if not self._external_agent:
            return await self._end(self._end_agent)
        self._external_agent.stop_awaiting_ticks()
        counts = [Count(topic=names.ANSWER.name, count=self._prompts)]
        if self._end_agent.service_is_ready():
            counts += (await self._call_agent(self._end_agent)).published
        self._require_no_answer()
        return counts

    async def _begin_unit(self, unit: Unit, request: Any, begun: list[str]) -> None:
        if self._external_agent:
            await self._external_agent.wait_for_agent()
        self._answers, self._prompts = [], 0
        await self.begin(self.epoch + 1)
        self.senders.reset(admits_external=bool(unit.external))
        recording = UnitFolder(Path(request.folder)).recording
        if any(self.count_subscribers(topic.name) for topic in _RENDERED_ON_DEMAND):
            recording.unlink(missing_ok=True)
        self._is_recorded = recording.exists()
        # Only the executor and the navigator read the unit from here.
        for node, client in self._begins.items():
            unit_json = request.unit_json if node in ("executor", "navigator") else ""
            await self.call(client, unit_json=unit_json, folder=request.folder)
        begun += [node for node in _BEGINS if node != "bridge"]  # It has yet to be reset.
        self.publish(names.BRIEF, Brief(epoch=self.epoch, unit_json=request.unit_json))
        context = UnitFolder(Path(request.context_folder)) if unit.query else None
        await self._call_agent(
            self._reset_agent,
            arm=unit.arm,
            repeat=unit.repeat,
            house_rules=render("core/prompts/house_rules.j2"),
            rooms=list(unit.scene_spec.layout.room_named),
            receptacle_kinds=unit.scene_spec.layout.receptacle_kinds,
            memory=self._memory_of(context.path, Path(request.folder)) if context else [],
        )
        await self.call(
            self._reset_world,
            stage_json=_SCENE_SPEC.dump_json(unit.scene_spec).decode(),
            snapshot_json=context.read_snapshot() if context else "",
            edits=[to_msg(edit) for edit in unit.start],
        )
        begun.append("bridge")

    def _memory_of(self, context: Path, folder: Path) -> list[Any]:
        files = read_memory(context)
        return list(map(to_msg, files)) if self._external_agent else memory_to_msgs(files, folder)

    async def edit(self, edits: Sequence[Edit], *, observe: bool) -> int:
        if self._is_recorded:
            return await self._next_stop() if observe else self._observation
        messages = [to_msg(edit) for edit in edits]
        reply = await self.call(self._advance, edits=messages, observe="stop" if observe else "")
        return int(reply.observation)

    async def play_skill(self, skill: Skill, mishap: str) -> int:
        if self._is_recorded:
            return await self._next_stop()
        reply = await self.call(self._play_skill, skill=to_msg(skill), mishap=mishap)
        return int(reply.observation)

    async def _next_stop(self) -> int:
        self._observation = int((await self.call(self._play_recording)).observation)
        return self._observation

    async def begin_request(self, interrupted_after: int) -> None:
        await self.call(self._interrupt, placements=interrupted_after)

    async def prompt(self, prompt: Prompt) -> str:
        self._require_no_answer()
        self._prompts += 1
        self.publish(names.PROMPT, to_msg(prompt, epoch=self.epoch))
        if self._external_agent:
            what = "run a skill or answer with the prompt's epoch"
            await self._external_agent.until(lambda: self._answers, what)
        await self.until(lambda: self._answers)
        answer = self._answers.pop(0)
        if answer.outcome in ERRORS:
            raise AgentError(answer.outcome, answer.message or answer.outcome)
        if prompt.is_request and answer.outcome not in _ENDINGS:
            cause = f"the agent answered a request with {answer.outcome[:40]!r}"
            raise AgentError(Outcome.ERROR, f"{cause}, and not one of {', '.join(_ENDINGS)}")
        self._count_step()
        return answer.outcome

    async def _end(self, client: Any, **fields: Any) -> list[Count]:
        """End the unit on one of our nodes, and take over the stray that it has found, if any."""
        reply = await self.request(client, **fields)
        if reply.error.startswith(STRAY):
            self.senders.stray = self.senders.stray or reply.error
        elif reply.error:
            raise UnitError(f"{client.srv_name}: {reply.error}")
        return list(reply.published)

    def _require_no_answer(self) -> None:
        """Refuse a second answer, which would be taken for that of the next prompt."""
        if self._external_agent and self._answers:
            raise AgentError(Outcome.ERROR, "the external agent answered one prompt twice")
