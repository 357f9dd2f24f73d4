"""The director: plays a context or asks a query, from the beginning of a unit to its end."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from sbench_ros.contract._dialogue import ERRORS, Answer, MemoryFile, Outcome, Prompt
from sbench_ros.episodes._script import Context, Task
from sbench_ros.episodes._unit import Unit
from sbench_ros.msg import Brief
from sbench_ros.nodes import _names as names
from sbench_ros.nodes._convert import from_msg, to_msg
from sbench_ros.nodes._node import GraphNode, UnitError
from sbench_ros.runs._unit_folder import UnitFolder
from sbench_ros.world._layout import Stage

_STAGE = TypeAdapter(Stage)
# Each node ends after those whose messages it must have.
_BEGINS = ("recorder", "scorer", "executor", "navigator")
_ENDS = ("reasoner", "executor", "bridge", "scorer", "recorder")


class _AgentError(Exception):
    """The agent answered with an error. The graph is sound, and can end the unit in order."""


class Director(GraphNode):
    def __init__(self) -> None:
        super().__init__("director")
        self._answers: list[Answer] = []
        self._is_busy = False
        self.offer(names.PROMPT)
        self.offer(names.BRIEF)
        self.listen(names.ANSWER, lambda answer: self._answers.append(from_msg(answer, Answer)))
        self._begins = [self.client(names.begin_of(node)) for node in _BEGINS]
        self._ends = [self.client(names.end_of(node)) for node in _ENDS]
        self._reset_agent = self.client(names.RESET_AGENT)
        self._save_memory = self.client(names.SAVE_MEMORY)
        self._reset_world = self.client(names.RESET_WORLD)
        self._snapshot = self.client(names.SNAPSHOT)
        self._advance = self.client(names.ADVANCE)
        self._play_skill = self.client(names.PLAY_SKILL)
        self._interrupt = self.client(names.INTERRUPT)
        self.serve(names.RUN_UNIT, self._run_unit)

    async def _run_unit(self, request: Any, response: Any) -> None:
        if self._is_busy:
            raise UnitError("the last unit has not ended")
        self._is_busy = True
        unit, folder = Unit.model_validate_json(request.unit_json), UnitFolder(Path(request.folder))
        await self._begin_unit(unit, request)
        try:
            if unit.task:
                await self._ask(unit.task)
            elif unit.context:
                await self._play(unit.context)
            folder.write_snapshot((await self.call(self._snapshot)).snapshot_json)
            memory = (await self.call(self._save_memory)).memory
            folder.write_memory(from_msg(file, MemoryFile) for file in memory)
        except _AgentError as error:
            response.outcome, response.error = error.args
        published = self.published()
        for client in self._ends:
            # The agent is not told even how many messages the world side has sent.
            due = published if client is not self._ends[0] else []
            published += (await self.call(client, published=due)).published
        self._is_busy = False

    async def _begin_unit(self, unit: Unit, request: Any) -> None:
        self._answers = []
        await self.begin(self.epoch + 1)
        for client in self._begins:
            await self.call(client, unit_json=request.unit_json, folder=request.folder)
        self.send(names.BRIEF, Brief(epoch=self.epoch, unit_json=request.unit_json))
        context = UnitFolder(Path(request.context_folder)) if unit.task else None
        await self.call(
            self._reset_agent,
            arm=unit.arm,
            repeat=unit.repeat,
            rooms=list(unit.stage.layout.room_named),
            receptacle_kinds=unit.stage.layout.receptacle_kinds,
            memory=[to_msg(file) for file in context.read_memory()] if context else [],
        )
        await self.call(
            self._reset_world,
            stage_json=_STAGE.dump_json(unit.stage).decode(),
            snapshot_json=context.read_snapshot() if context else "",
            edits=[to_msg(edit) for edit in unit.start],
        )

    async def _play(self, context: Context) -> None:
        observation = (await self.call(self._advance, observe="stop")).observation
        # The first look is a subgoal by itself, so that it is not taken for the result of a skill.
        await self._tell(Prompt(observation))
        for cue in context.cues:
            if cue.edit:
                observe = "stop" if cue.seen else ""
                reply = await self.call(self._advance, edits=[to_msg(cue.edit)], observe=observe)
                observation = reply.observation
            elif cue.skill.name:
                reply = await self.call(
                    self._play_skill, skill=to_msg(cue.skill), mishap=cue.mishap
                )
                observation = reply.observation
            if cue.seen or not cue.edit:
                await self._tell(Prompt(observation, text=cue.text, skill=cue.skill))

    async def _ask(self, task: Task) -> None:
        for request in task.requests:
            await self.call(self._interrupt, placements=request.interrupted_after)
            edits = [to_msg(edit) for edit in request.edits]
            observation = (await self.call(self._advance, edits=edits, observe="stop")).observation
            prompt = Prompt(observation, True, request.text, request.indicated, budget=task.budget)
            outcome = await self._tell(prompt)
            is_spent = outcome == Outcome.STOPPED and not request.interrupted_after
            if is_spent or outcome == Outcome.PROTOCOL:
                break

    async def _tell(self, prompt: Prompt) -> str:
        self.send(names.PROMPT, to_msg(prompt, epoch=self.epoch))
        await self.until(lambda: self._answers)
        answer = self._answers.pop()
        if answer.outcome in ERRORS:
            raise _AgentError(answer.outcome, answer.message or answer.outcome)
        return answer.outcome
