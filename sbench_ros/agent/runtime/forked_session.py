"""A session that replays a recorded query up to a tick, and from there decides afresh."""

import json
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from sbench_ros.agent.runtime.session import AgentSession, TickResult
from sbench_ros.core.dialogue import MemoryFile, ModelCall
from sbench_ros.core.model import Model, ModelError, ModelReply, ModelRequest
from sbench_ros.memory.arm import Arm

SAVED = "the memory was saved"


class RecordedCalls(BaseModel):
    """The agent's recorded model calls, with nothing of the episode. Ticks count from 1."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    tick: int
    calls: list[ModelCall]
    edits: dict[int, list[MemoryFile]]  # The arm's files, by the tick that first sees them.
    save_to: str = ""  # A folder for the memory at the tick, where the unit then ends.


class _ReplayedModel:
    def __init__(self, calls: Iterable[ModelCall], model: Model) -> None:
        self.is_live = False
        self._calls, self._model = deque(calls), model

    def complete(self, request: ModelRequest) -> ModelReply:
        if self.is_live:
            return self._model.complete(request)
        if not self._calls or (call := self._calls.popleft()).role != request.role:
            raise ModelError(f"before the fork, the {request.role} is asked out of its turn")
        counts = (call.prompt_tokens, call.completion_tokens, call.seconds)
        return ModelReply(json.loads(call.reply_json), *counts, cached=True, details=call.details)


class ForkedSession(AgentSession):
    """Runs the real planner and arm on recorded replies, so their state is what it was."""

    def __init__(
        self,
        past: RecordedCalls,
        ticks: Callable[[], int],
        arm: type[Arm],
        model: Model,
        *a: Any,
        **k: Any,
    ) -> None:
        """`ticks` returns how many ticks have been published."""
        self._past, self._ticks, self._edits = past, ticks, dict(sorted(past.edits.items()))
        self._model = _ReplayedModel(past.calls, model)
        super().__init__(arm, self._model, *a, **k)

    def tick(self, *arguments: Any, **options: Any) -> TickResult:
        number = self._ticks() + 1
        for due in [at for at in self._edits if at <= number]:
            self._replace_memory(self._edits.pop(due))
        self._model.is_live = number >= self._past.tick
        if self._model.is_live and self._past.save_to:
            for file in self.save():
                (Path(self._past.save_to) / file.name).write_bytes(file.data)
            raise ModelError(SAVED)
        return super().tick(*arguments, **options)

    def _replace_memory(self, files: Iterable[MemoryFile]) -> None:
        """Load new files into the arm. What has yet to be written to it stays."""
        memory = self._memory
        with memory.reporting(memory.unwritten.stamp, always=False, is_edit=True):
            memory.load_arm({file.name: file.data for file in files})
        memory.overflow = ""
