"""Tries an arm for faults that would spoil a score, with no graph and no model."""

import io
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache

from PIL import Image

from sbench_ros.agent.llm.schema_filler import SchemaFiller, filled
from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.agent.runtime.memory_manager import MemoryManager
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.core.dialogue import MemoryFile, Prompt
from sbench_ros.core.model import Model, Part, as_text
from sbench_ros.core.perception import LogEntry, Observation
from sbench_ros.core.tool import Tool, spec_of
from sbench_ros.episodes.generator import generate_house
from sbench_ros.episodes.suite import paired_episodes
from sbench_ros.episodes.symbolic_robot import SymbolicRobot
from sbench_ros.episodes.symbolic_world import SymbolicWorld
from sbench_ros.memory.arm import Arm, Cue, Utterance
from sbench_ros.protocol.episode_loop import play_context
from sbench_ros.protocol.symbolic_unit import SymbolicUnit, run_at_once
from sbench_ros.world.settings import WorldSettings

_Event = tuple[Prompt, Sequence[tuple[Observation, LogEntry]]]
_Shown = list[Part]


@dataclass(frozen=True)
class CheckResult:
    """One property, and why the arm lacks it, if it does."""

    name: str
    fault: str = ""


@dataclass(frozen=True)
class _Story:
    """One context as an arm perceives it, and the cues of its queries."""

    rooms: tuple[str, ...]
    events: Sequence[_Event]
    cues: Sequence[Cue]


class ArmCheck:
    """Its methods raise `ModelError` if the arm raises, or returns the wrong type."""

    def __init__(
        self, arm: type[Arm], settings: SessionSettings, model: Model | None = None
    ) -> None:
        self._arm, self._settings, self._model = arm, settings, model or SchemaFiller()
        self._story, self._other = _stories(settings.perception, settings.memory_budget)
        self.sample: _Shown = []  # What it showed for the first cue.

    def results(self) -> Iterator[CheckResult]:
        story, half = self._story, len(self._story.events) // 2
        with self._memory() as memory:
            empty = self._shown(memory)
        with self._memory() as memory:
            _feed(memory, story.events)
            saved = memory.save()
            memory.flush()
            before, shown = memory.save(), self._shown(memory)
            self.sample = memory.recall(story.cues[0], ())
            fault = _difference(shown, self._shown(memory), "the second time")
            is_changed = memory.save() != before
        yield CheckResult(
            "Recall changes nothing", fault or "`save` gives other files afterwards" * is_changed
        )

        with self._memory(saved) as memory:
            fault = _difference(shown, self._shown(memory), "after `save` and `load`")
        yield CheckResult("A saved memory loads whole", fault)

        with self._memory() as memory:
            _feed(memory, story.events[:half])
            saved = memory.save()
        with self._memory(saved) as memory:
            _feed(memory, story.events[half:])
            fault = _difference(shown, self._shown(memory), "if it was saved and loaded half way")
        yield CheckResult("Writing goes on alike after loading", fault)

        with self._memory(rooms=self._other.rooms) as memory:
            _feed(memory, self._other.events)
            self._shown(memory, self._other)
        with self._memory() as memory:
            fault = _difference(empty, self._shown(memory), "in a new arm, after another episode")
        with self._memory() as memory:
            _feed(memory, story.events)
            fault = fault or _difference(shown, self._shown(memory), "when the episode is repeated")
        yield CheckResult("Nothing is carried between episodes", fault)

    @contextmanager
    def _memory(
        self, saved: Sequence[MemoryFile] = (), rooms: tuple[str, ...] = ()
    ) -> Iterator[MemoryManager]:
        caller = ToolCaller(self._model, lambda call: None)
        memory = MemoryManager(
            self._arm,
            caller,
            self._settings,
            lambda event: None,
            takes_images=True,
            rooms=rooms or self._story.rooms,
        )
        with closing(memory):
            if saved:
                memory.load(saved)
            yield memory

    def _shown(self, memory: MemoryManager, story: _Story | None = None) -> _Shown:
        """All that it recalls for each cue, and that its read-only tools return."""
        shown: _Shown = []
        for cue in (story or self._story).cues:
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


def _feed(memory: MemoryManager, events: Sequence[_Event]) -> None:
    for prompt, seen in events:
        memory.perceive([observation for observation, _ in seen], [entry for _, entry in seen])
        memory.hear(Utterance(prompt.text))
        memory.write(prompt.skill if prompt.skill.name else None)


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


@cache
def _stories(perception: str, budget: int | None) -> list[_Story]:
    """Two short contexts, in different houses."""
    stories = []
    for house, family in enumerate(("restoring", "prohibition")):
        episode = paired_episodes([made for _, made in generate_house(family, house, 0, 0)])[0]
        world = SymbolicWorld(episode.scene_spec.layout)
        world.apply(episode.context.start)
        settings = WorldSettings.model_validate({"perception": perception})
        unit = SymbolicUnit(SymbolicRobot(world, settings, _frame(house)))
        run_at_once(play_context(episode.context, unit))
        seen, ends = unit.robot.seen, [0, *(prompt.observation for prompt in unit.prompts)]
        events = [
            (p, seen[start : p.observation]) for p, start in zip(unit.prompts, ends, strict=False)
        ]
        cues = [
            Cue(query.requests[0].text, seen[-1][0], budget, asked_at=len(events) + 1)
            for query in episode.queries
        ]
        stories.append(_Story(tuple(episode.scene_spec.layout.room_named), events, cues))
    return stories


def _frame(shade: int) -> bytes:
    file = io.BytesIO()
    Image.new("RGB", (64, 36), (100 * shade, 90, 90)).save(file, "JPEG")
    return file.getvalue()
