"""Runs an arm: buffers what has yet to be written, and reports how each write changed it."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from sbench_ros.agent.llm.library_server import LibraryServer
from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.core.dialogue import MemoryEvent, MemoryFile, MemoryRead, Prompt, Skill
from sbench_ros.core.model import ModelOverflowError, Part, Picture, as_text, stamps_in
from sbench_ros.core.perception import Item, LogEntry, Observation
from sbench_ros.core.tokens import count_tokens, latest_that_fit
from sbench_ros.core.tool import Tool
from sbench_ros.memory.arm import Arm, Cue, Experience, Utterance
from sbench_ros.memory.kit import ArmKit, Call
from sbench_ros.memory.scratch import ARCHIVE

HEADER = "memory.json"
SUPPLIED = "supplied"  # The header's key for lines that `sbench diagnose` adds.
_FORMAT = 1
_CUT = "(Only the end of the result fits.)"
_PENDING = "pending.json"
_EXPERIENCES = TypeAdapter(
    list[Experience], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
)
_IMAGE_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG")
# An id, with the brackets that it stands in.
_ID = re.compile(r" ?\([or][0-9a-f]{6}\)|\b[or][0-9a-f]{6}\b ?")


class MemoryManager:
    """The arm is built when it is first needed, so that it finds its scratch folder restored."""

    def __init__(
        self,
        arm: type[Arm],
        caller: ToolCaller,
        settings: SessionSettings,
        report: Callable[[MemoryEvent], None] | None,
        *,
        takes_images: bool,
        rooms: tuple[str, ...],
    ) -> None:
        self._class, self._caller, self._report = arm, caller, report
        self._keeps_ids, self.budget = settings.ids_in_notes, settings.memory_budget
        self._kit = ArmKit(
            self._writer,
            takes_images,
            settings.frame_budget,
            settings.memory_cap,
            rooms,
            settings.arm_options,
            settings.perception,
            serve=self._serve,
        )
        self._arm: Arm | None = None
        self._server: LibraryServer | None = None
        self._pending: list[Experience] = []  # For an arm that writes every few steps.
        self._supplied: list[str] = []
        self.unwritten = Experience(stamp=1)
        self.overflow = ""  # The server's words, once a prompt of the writer has not fitted.

    @property
    def arm(self) -> Arm:
        if self._arm is None:
            self._arm = self._class(self._kit)
        return self._arm

    def is_of_pictures(self, shown: Sequence[Part]) -> bool:
        """Whether the arm shows pictures, or keeps some and shows nothing in their place."""
        if shown:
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
        self._pending = []
        self.load_arm(files)

    def load_arm(self, files: Mapping[str, bytes]) -> None:
        """Replace the arm by one that is restored from these files."""
        files = dict(files)
        self._close_arm()
        if ARCHIVE in files:
            self._kit.scratch_folder.unpack(files.pop(ARCHIVE))
        if _PENDING in files:
            self._pending = _EXPERIENCES.validate_json(files.pop(_PENDING))
        self.arm.load(files)

    def save(self) -> list[MemoryFile]:
        header: dict[str, object] = {"format": _FORMAT, "next_stamp": self.unwritten.stamp}
        if self.overflow:
            header["overflow"] = self.overflow
        if self._supplied:  # A reasoner that is started again must still show them.
            header[SUPPLIED] = self._supplied
        files = {**self.arm.save(), **self._kit.scratch_folder.pack()}
        if self._pending:
            files[_PENDING] = _EXPERIENCES.dump_json(self._pending)
        files[HEADER] = json.dumps(header).encode()
        return [MemoryFile(name, data) for name, data in files.items()]

    def close(self) -> None:
        self._close_arm()
        if self._server:
            self._server.close()
        self._server = None

    def perceive(self, observations: Sequence[Observation], log: Sequence[LogEntry]) -> None:
        self.unwritten = replace(
            self.unwritten,
            observations=(*self.unwritten.observations, *observations),
            log=(*self.unwritten.log, *(log if self._class.privileged else ())),
        )

    def hear(self, prompt: Prompt, indicated: Item | None = None) -> Utterance:
        utterance = Utterance(prompt.text, indicated, prompt.speaker or "user")
        heard = (utterance,) if prompt.text else self.unwritten.heard
        self.unwritten = replace(self.unwritten, heard=heard, time=prompt.time)
        return utterance

    def write(self, skill: Skill | None = None, refusal: str = "") -> None:
        """Close the present experience, and write it as soon as the arm wants it."""
        self._pending.append(replace(self.unwritten, skill=skill, refusal=refusal))
        self.unwritten = Experience(self.unwritten.stamp + 1)
        if len(self._pending) >= self.arm.every:
            self.flush()

    def flush(self) -> None:
        """Write what is pending. An overflow stops writes, and fails the next tick."""
        if not self._pending:
            return
        experiences, self._pending = self._pending, []
        with self.reporting(experiences[-1].stamp, always=True), self._calling():
            if not self.overflow:
                self.arm.write_many(experiences)

    def recall(self, cue: Cue, results: Sequence[Part]) -> list[Part]:
        """What the planner is shown within the budget: the arm's memory, and earlier results."""
        self.flush()
        with self._calling():
            parts = self.arm.recall(cue) if self.arm.selects else self.arm.read()
            shown = latest_that_fit(parts, cue.budget)
            left = None if cue.budget is None else cue.budget - count_tokens(shown)
            return [*shown, *latest_that_fit(results, left)]
        return []

    def with_supplied(self, shown: Sequence[Part]) -> list[Part]:
        """Add any evidence that a diagnosis supplies."""
        return [*shown, *self._supplied]

    def as_read(self, observation: int, shown: Sequence[Part]) -> MemoryRead:
        """The record of what a prompt shows of the memory."""
        return MemoryRead(
            observation,
            tuple(map(str, self.arm.statements("\n".join(as_text(shown))))),
            has_pictures=any(isinstance(part, Picture) for part in shown),
            has_more=self.arm.hides_entries() or self._holds_more(shown),
            has_graph=bool(self.arm.sightings),
            stamps=stamps_in(shown),
        )

    def looked_up(self, observation: int, call: Tool, result: str) -> MemoryRead:
        """What one of the arm's tools has shown."""
        is_search = not isinstance(call, self.arm.sightings) and (
            isinstance(call, self.arm.lookups) or not self.arm.lookups
        )
        is_search = is_search and not self.arm.selects
        lines, stamps = tuple(self.arm.statements(result)), stamps_in([result])
        return MemoryRead(observation, lines, True, has_more=not is_search, stamps=stamps)

    def use(self, call: Tool, now: Observation) -> str:
        call = call if isinstance(call, self.arm.lookups) else self._strip_ids(call)
        with self.reporting(self.unwritten.stamp, always=False), self._calling():
            result = self.arm.use(call, now)
            if self.budget is None or count_tokens([result]) <= self.budget / 2:
                return result
            kept = as_text(latest_that_fit([result], self.budget / 2 - count_tokens([_CUT])))
            return "\n".join([_CUT, *kept])
        return ""

    def _holds_more(self, shown: Sequence[Part]) -> bool:
        """Whether what is shown is only a selection, or may be."""
        whole = self.arm.read()
        return not set(as_text(whole)) <= set(as_text(shown)) if whole else self.arm.selects

    @contextmanager
    def _calling(self) -> Iterator[None]:
        """Note an overflow. A fault of a library's call is raised whatever it made of it."""
        try:
            try:
                yield
            finally:
                if self._server and (error := self._server.error):
                    self._server.error = None
                    raise error
        except ModelOverflowError as overflow:
            self.overflow = str(overflow)

    def _serve(self) -> str:
        self._server = self._server or LibraryServer(self._caller.relay)
        return self._server.base_url

    def _close_arm(self) -> None:
        arm, self._arm = self._arm, None
        try:
            if arm:
                arm.close()
        finally:
            self._kit.scratch_folder.remove()

    def _writer(self, system: str, parts: Sequence[Part], tool: type[Call]) -> Call | None:
        call = self._caller.call_with_retry("writer", system, parts, tool)
        return self._strip_ids(call) if call else None

    def _strip_ids(self, call: Call) -> Call:
        stripped: Call = call if self._keeps_ids else _without_ids(call)
        return stripped

    @contextmanager
    def reporting(self, stamp: int, *, always: bool, is_edit: bool = False) -> Iterator[None]:
        """Report how the lines of `read` change."""
        if self._report is None:
            yield
            return
        start = len(self.arm.read()) if self.arm.only_appends and not is_edit else 0
        before = dict.fromkeys(as_text(self.arm.read()[start:]))
        yield
        after = dict.fromkeys(as_text(self.arm.read()[start:]))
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
