"""Runs an arm: buffers what has yet to be written, and reports how each write changed it."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.core.dialogue import MemoryEvent, MemoryFile, MemoryRead, Skill
from sbench_ros.core.model import ModelOverflowError, Part, Picture, as_text
from sbench_ros.core.perception import LogEntry, Observation
from sbench_ros.core.tool import Tool
from sbench_ros.memory.arm import Arm, ArmKit, Call, Experience

HEADER = "memory.json"
SUPPLIED = "supplied"  # The header's key for lines that `sbench diagnose` adds.
_FORMAT = 1
_IMAGE_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG")
# An id, with the brackets that it stands in.
_ID = re.compile(r" ?\([or][0-9a-f]{6}\)|\b[or][0-9a-f]{6}\b ?")


class MemoryManager:
    def __init__(
        self,
        arm: type[Arm],
        caller: ToolCaller,
        settings: SessionSettings,
        report: Callable[[MemoryEvent], None],
        *,
        takes_images: bool,
        rooms: tuple[str, ...],
    ) -> None:
        self._caller = caller
        self._keeps_ids = settings.ids_in_notes
        self._report = report
        kit = ArmKit(self._writer, takes_images, settings.frame_budget, settings.memory_cap, rooms)
        self.arm = arm(kit)
        self.unwritten = Experience(stamp=1)
        self._supplied: list[str] = []
        self.overflow = ""  # The server's words, once a prompt of the writer has not fitted.

    @property
    def is_of_pictures(self) -> bool:
        """Whether the arm shows pictures, or keeps some and shows nothing in their place."""
        if shown := self.arm.read():
            return any(isinstance(part, Picture) for part in shown)
        return any(data.startswith(_IMAGE_SIGNATURES) for data in self.arm.save().values())

    def load(self, memory: Sequence[MemoryFile]) -> None:
        files = {file.name: file.data for file in memory}
        header = json.loads(files.pop(HEADER))
        if header["format"] != _FORMAT:
            raise ValueError(f"this release reads memory format {_FORMAT}, not {header['format']}")
        self.unwritten = Experience(header["next_stamp"])
        self.overflow = header.get("overflow", "")
        self._supplied = header.get(SUPPLIED, [])
        self.arm.load(files)

    def save(self) -> list[MemoryFile]:
        header: dict[str, object] = {"format": _FORMAT, "next_stamp": self.unwritten.stamp}
        if self.overflow:
            header["overflow"] = self.overflow
        if self._supplied:  # A reasoner that is started again must still show them.
            header[SUPPLIED] = self._supplied
        files = {**self.arm.save(), HEADER: json.dumps(header).encode()}
        return [MemoryFile(name, data) for name, data in files.items()]

    def perceive(self, observations: Sequence[Observation], log: Sequence[LogEntry]) -> None:
        self.unwritten = replace(
            self.unwritten,
            observations=(*self.unwritten.observations, *observations),
            log=(*self.unwritten.log, *(log if self.arm.privileged else ())),
        )

    def write(self, skill: Skill | None = None, refusal: str = "") -> None:
        """Write the buffer to the arm. An overflow stops writes, and fails the next tick."""
        experience = replace(self.unwritten, skill=skill, refusal=refusal)
        self.unwritten = Experience(experience.stamp + 1)
        with self._reporting(experience.stamp, always=True):
            try:
                if not self.overflow:
                    self.arm.write(experience)
            except ModelOverflowError as error:
                self.overflow = str(error)

    def read(self) -> Sequence[Part]:
        """What the planner is shown: the arm's memory, and any evidence that a diagnosis adds."""
        return [*self.arm.read(), *self._supplied]

    def shown(self, observation: int) -> MemoryRead:
        """What a prompt shows of the memory now."""
        parts = self.arm.read()
        return MemoryRead(
            observation,
            tuple(self.arm.statements("\n".join(as_text(parts)))),
            has_pictures=any(isinstance(part, Picture) for part in parts),
            has_more=self.arm.hides_entries(),
            has_graph=bool(self.arm.sightings),
        )

    def looked_up(self, observation: int, call: Tool, result: str) -> MemoryRead:
        """What one of the arm's tools has shown."""
        is_search = not isinstance(call, self.arm.sightings) and (
            isinstance(call, self.arm.lookups) or not self.arm.lookups
        )
        lines = tuple(self.arm.statements(result))
        return MemoryRead(observation, lines, is_lookup=True, has_more=not is_search)

    def use(self, call: Tool, now: Observation) -> str:
        call = call if isinstance(call, self.arm.lookups) else self._strip_ids(call)
        with self._reporting(self.unwritten.stamp, always=False):
            try:
                return self.arm.use(call, now)
            except ModelOverflowError as error:
                self.overflow = str(error)
                return ""

    def _writer(self, system: str, parts: Sequence[Part], tool: type[Call]) -> Call | None:
        call = self._caller.call_with_retry("writer", system, parts, tool)
        return self._strip_ids(call) if call else None

    def _strip_ids(self, call: Call) -> Call:
        stripped: Call = call if self._keeps_ids else _without_ids(call)
        return stripped

    @contextmanager
    def _reporting(self, stamp: int, *, always: bool) -> Iterator[None]:
        before = dict.fromkeys(as_text(self.arm.read()))
        yield
        after = dict.fromkeys(as_text(self.arm.read()))
        added = tuple(line for line in after if line not in before)
        removed = tuple(line for line in before if line not in after)
        if always or added or removed:
            self._report(MemoryEvent(stamp, added, removed))


def _without_ids(value: Any) -> Any:
    if isinstance(value, str):
        return _ID.sub("", value)
    if isinstance(value, list | tuple):
        return type(value)(map(_without_ids, value))
    if hasattr(value, "model_copy"):
        return value.model_copy(update={name: _without_ids(field) for name, field in value})
    return value
