"""Contexts as an arm perceives them, for trying arms without the graph."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from PIL import Image

from sbench_ros.agent.runtime.memory_manager import MemoryManager
from sbench_ros.core.dialogue import Prompt
from sbench_ros.core.perception import LogEntry, Observation, Perception
from sbench_ros.episodes.generator import generate_house
from sbench_ros.episodes.resolved import ResolvedEpisode, ResolvedQuery
from sbench_ros.episodes.suite import paired_episodes
from sbench_ros.episodes.symbolic_robot import SymbolicRobot
from sbench_ros.episodes.symbolic_world import SymbolicWorld
from sbench_ros.memory.arm import Cue
from sbench_ros.protocol.episode_loop import play_context
from sbench_ros.protocol.symbolic_unit import SymbolicUnit, run_at_once
from sbench_ros.world.settings import WorldSettings

_Event = tuple[Prompt, Sequence[tuple[Observation, LogEntry]]]


@dataclass(frozen=True)
class PerceivedContext:
    """One context's prompts, each with what was perceived before it, and its queries' cues."""

    rooms: tuple[str, ...]
    events: Sequence[_Event]
    cues: Sequence[Cue]


@cache
def perceived_context(
    family: str,
    house: int,
    *,
    distractors: int = 0,
    perception: Perception = "detector",
    budget: int | None = None,
) -> PerceivedContext:
    """The first episode of a family in a house, played in the symbolic world."""
    episode, *_ = paired_episodes(made for _, made in generate_house(family, house, 0, distractors))
    frame = io.BytesIO()
    Image.new("RGB", (64, 36), (100 * house, 90, 90)).save(frame, "JPEG")
    return perceived(episode, WorldSettings(perception=perception), frame.getvalue(), budget)


def perceived(
    episode: ResolvedEpisode, settings: WorldSettings, jpeg: bytes = b"", budget: int | None = None
) -> PerceivedContext:
    """An episode's context, played in the symbolic world, in which every frame is `jpeg`."""
    world = SymbolicWorld(episode.scene_spec.layout)
    world.apply(episode.context.start)
    unit = SymbolicUnit(SymbolicRobot(world, settings, jpeg))
    run_at_once(play_context(episode.context, unit))
    seen, ends = unit.robot.seen, [0, *(prompt.observation for prompt in unit.prompts)]
    events = [
        (p, seen[start : p.observation]) for p, start in zip(unit.prompts, ends, strict=False)
    ]

    def cue(query: ResolvedQuery) -> Cue:
        robot, request = SymbolicRobot(world.fork(), settings, jpeg), query.requests[0]
        robot.world.apply(query.start)
        robot.look()
        now, _ = robot.seen[0]
        indicated = next((item for item in now.inventory if item.id == request.indicated), None)
        return Cue(request.text, now, budget, indicated, len(events) + 1, query.time)

    rooms = tuple(episode.scene_spec.layout.room_named)
    return PerceivedContext(rooms, events, [*map(cue, episode.queries)])


def feed(memory: MemoryManager, events: Iterable[_Event]) -> None:
    for prompt, seen in events:
        memory.perceive([observation for observation, _ in seen], [entry for _, entry in seen])
        memory.hear(prompt)
        memory.write(prompt.skill if prompt.skill.name else None)
