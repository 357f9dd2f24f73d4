"""Tries an arm for faults that would spoil a score, with no graph and no model."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

from sbench_ros.agent.llm.schema_filler import SchemaFiller, filled
from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.agent.runtime.memory_manager import MemoryManager
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.core.dialogue import MemoryFile
from sbench_ros.core.model import Part, as_text
from sbench_ros.core.tool import Tool, spec_of
from sbench_ros.memory.arm import Arm, Cue
from sbench_ros.runner.perceived_contexts import PerceivedContext, feed, perceived_context

_Shown = list[Part]


@dataclass(frozen=True)
class CheckResult:
    """One property, and why the arm lacks it, if it does."""

    name: str
    fault: str = ""


class ArmCheck:
    """Its methods raise `ModelError` if the arm raises, or returns the wrong type."""

    def __init__(self, arm: type[Arm], settings: SessionSettings) -> None:
        self._arm, self._settings = arm, settings
        self._context, self._other = (
            perceived_context(
                family, house, perception=settings.perception, budget=settings.memory_budget
            )
            for house, family in enumerate(("restoring", "prohibition"))
        )
        self.sample: _Shown = []  # What it showed for the first cue.

    def results(self) -> Iterator[CheckResult]:
        context, half = self._context, len(self._context.events) // 2
        with self._memory() as memory:
            empty = self._shown(memory)
        with self._memory() as memory:
            feed(memory, context.events)
            saved = memory.save()
            memory.flush()
            before, shown = memory.save(), self._shown(memory)
            self.sample = memory.recall(context.cues[0], ())
            fault = _difference(shown, self._shown(memory), "the second time")
            is_changed = memory.save() != before
        yield CheckResult(
            "Recall changes nothing", fault or "`save` gives other files afterwards" * is_changed
        )

        with self._memory(saved) as memory:
            fault = _difference(shown, self._shown(memory), "after `save` and `load`")
        yield CheckResult("A saved memory loads whole", fault)

        with self._memory() as memory:
            feed(memory, context.events[:half])
            saved = memory.save()
        with self._memory(saved) as memory:
            feed(memory, context.events[half:])
            fault = _difference(shown, self._shown(memory), "if it was saved and loaded half way")
        yield CheckResult("Writing goes on alike after loading", fault)

        with self._memory(rooms=self._other.rooms) as memory:
            feed(memory, self._other.events)
            self._shown(memory, self._other)
        with self._memory() as memory:
            fault = _difference(empty, self._shown(memory), "in a new arm, after another episode")
        with self._memory() as memory:
            feed(memory, context.events)
            fault = fault or _difference(shown, self._shown(memory), "when the episode is repeated")
        yield CheckResult("Nothing is carried between episodes", fault)

    @contextmanager
    def _memory(
        self, saved: Sequence[MemoryFile] = (), rooms: tuple[str, ...] = ()
    ) -> Iterator[MemoryManager]:
        caller = ToolCaller(SchemaFiller(), lambda call: None)
        memory = MemoryManager(
            self._arm,
            caller,
            self._settings,
            lambda event: None,
            takes_images=True,
            rooms=rooms or self._context.rooms,
        )
        with closing(memory):
            if saved:
                memory.load(saved)
            yield memory

    def _shown(self, memory: MemoryManager, context: PerceivedContext | None = None) -> _Shown:
        """All that it recalls for each cue, and that its read-only tools return."""
        shown: _Shown = []
        for cue in (context or self._context).cues:
            shown += memory.recall(cue, ())
            for tool in (tool for tool in self._arm.lookups if tool not in self._arm.sightings):
                shown += [memory.use(call, cue.observation) for call in _calls(tool, cue)]
        return shown


def _calls(tool: type[Tool], cue: Cue) -> list[Tool]:
    """A call with a word of the request, if the tool takes one."""
    try:
        return [tool.model_validate(filled(spec_of(tool).parameters, cue.request.split()[-1][:-1]))]
    except ValueError:
        return []


def _difference(was: _Shown, now: _Shown, when: str) -> str:
    if was == now:
        return ""
    at = next(
        (n for n, (a, b) in enumerate(zip(was, now, strict=False)) if a != b),
        min(len(was), len(now)),
    )
    old, new = (
        repr(as_text(parts[at : at + 1])[0][:120]) if parts[at:] else "nothing"
        for parts in (was, now)
    )
    return f"it shows {new} {when}, where it showed {old}"
