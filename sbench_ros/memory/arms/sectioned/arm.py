"""The arm itself: it joins the store, the graph and the writer."""

import re
from collections.abc import Mapping, Sequence

from pydantic import BaseModel, ConfigDict, Field

from sbench_ros.core.containers import is_container
from sbench_ros.core.files import decode, read_record
from sbench_ros.core.model import Part
from sbench_ros.core.perception import Item, Observation
from sbench_ros.core.templates import render
from sbench_ros.core.tool import Tool
from sbench_ros.memory.arm import Experience
from sbench_ros.memory.arms.sectioned import _tools
from sbench_ros.memory.arms.sectioned.entry import timestamp_of
from sbench_ros.memory.arms.sectioned.recall import recall_object, resolve_place
from sbench_ros.memory.arms.sectioned.spatial_graph import GRAPH_FILE, SpatialGraph
from sbench_ros.memory.arms.sectioned.store import ARCHIVE_SUFFIX, FILE, MemoryStore
from sbench_ros.memory.kit import ArmKit
from sbench_ros.memory.views import experience_parts
from sbench_ros.memory.writer_arm import WriterArm, WriterOptions

WRITER_FILE = "writer.json"

_STATEMENT = re.compile(r"^[\w, ]*- \[imp:|^(?!Not applied).* at \(-?\d")


class EditEntries(Tool):
    """Edit your memory."""

    shown_name = "MemoryWrite"

    operations: list[_tools.MemoryWrite] = Field(description="In order. Empty if nothing is new.")


class WriterState(BaseModel):
    """The stamp of the last write, and what the writer has yet to be told of it."""

    model_config = ConfigDict(extra="forbid")

    format: int = 1
    stamp: int = 0
    reports: list[str] = []


class Sectioned(WriterArm):
    """Shows MEMORY.md to the planner, whose tools reach the graph and the archive."""

    class Options(WriterOptions):
        window: int = Field(default=30, ge=1)  # The most entries that the writer is shown.

    keeps_results = False  # As in OpenRAL.
    sightings = (_tools.RecallObject, _tools.ResolvePlace)
    lookups = (_tools.MemorySearch, *sightings)
    tools = (_tools.MemoryWrite, *lookups)

    def __init__(self, kit: ArmKit) -> None:
        super().__init__(kit)
        self.store, self.graph, self._state = MemoryStore(), SpatialGraph(), WriterState()

    def write_many(self, experiences: Sequence[Experience]) -> None:
        for experience in experiences:
            self.graph.follow(experience.observations, experience.stamp)
        window = self.kit.options["window"]
        memory = self.store.context(min(window, self.kit.cap or window))
        head = render(
            "memory/prompts/sectioned/writer.j2", memory=memory, reports=self._state.reports
        )
        parts = [head, *experience_parts(experiences, images=self.kit.takes_images)]
        call = self.kit.writer(render("memory/prompts/sectioned/system.j2"), parts, EditEntries)
        if call:
            reports = [self._apply(operation, experience.stamp) for operation in call.operations]
            self._state.reports = [report for report in reports if report]
        self._state.stamp = experience.stamp

    def read(self) -> Sequence[Part]:
        """MEMORY.md line by line, so that a memory event names the entries that changed."""
        *lines, last = self.store.context(self.kit.cap).split("\n")
        if not last.startswith("- "):
            last = last.replace("memory_search", _tools.MemorySearch.__name__)
        return [*lines, last]

    def use(self, call: Tool, now: Observation) -> str:
        stamp = self._state.stamp + 1
        if isinstance(call, self.sightings):  # The view at a request's start is not written yet.
            self.graph.see(now, stamp)
        match call:
            case _tools.MemoryWrite():
                return self._apply(call, stamp) or "Written."
            case _tools.MemorySearch():
                return self._search(call)
            case _tools.RecallObject():
                return recall_object(self.graph, call.query, call.limit)
            case _tools.ResolvePlace():
                return resolve_place(self.graph, call.reference, self.kit.rooms, now)
        raise TypeError(f"{type(call).__name__} is not a tool of the sectioned arm")

    def statements(self, text: str) -> Sequence[str]:
        """The lines with an entry's tags, or with the position of a sighting or a room."""
        return [line for line in text.split("\n") if _STATEMENT.search(line)]

    def hides_entries(self) -> bool:
        return self.kit.cap is not None and len(self.store.entries) > self.kit.cap

    def containers(self) -> Sequence[tuple[str, Item]]:
        """The containers seen, each with its room, which is empty if it had no label."""
        return [(s.room, s.item) for s in self.graph.receptacles if is_container(s.item)]

    def save(self) -> Mapping[str, bytes]:
        texts = {
            FILE: self.store.markdown(),
            FILE + ARCHIVE_SUFFIX: self.store.archive_jsonl(),
            GRAPH_FILE: self.graph.json(),
            WRITER_FILE: self._state.model_dump_json() + "\n",
        }
        return {name: text.encode() for name, text in texts.items()}

    def load(self, files: Mapping[str, bytes]) -> None:
        """Restore the memory. MEMORY.md alone will do, as OpenRAL leaves it."""
        texts = {name: decode(data, name) for name, data in files.items()}
        store = MemoryStore.parse(texts[FILE], texts.get(FILE + ARCHIVE_SUFFIX, ""))
        graph = SpatialGraph.parse(texts[GRAPH_FILE]) if GRAPH_FILE in texts else SpatialGraph()
        state = read_record(WriterState, texts.get(WRITER_FILE, '{"format": 1}'), WRITER_FILE)
        self.store, self.graph, self._state = store, graph, state

    def _apply(self, call: _tools.MemoryWrite, stamp: int) -> str:
        # Rounded as the file has it, or entries would rank otherwise after a reload.
        importance, timestamp = round(call.importance, 2), timestamp_of(stamp)
        try:
            return self.store.apply(
                call.op, call.section, call.content, call.target, importance, timestamp
            )
        except ValueError as error:  # With ids taken out, nothing may be left of a valid call.
            return f"Not applied: {error}."

    def _search(self, call: _tools.MemorySearch) -> str:
        lines = [
            f"{hit.section}{', archived' if self.store.is_archived(hit) else ''} {hit.line}"
            for hit in self.store.search(call.query, call.section, call.limit)
        ]
        return "\n".join(lines) or "No entry has any of those words."
