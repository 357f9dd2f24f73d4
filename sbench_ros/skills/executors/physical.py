"""What the two physical executors share: going to a stand, and streaming a motion from there."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.perception import Pose
from sbench_ros.skills.chunk_stream import (
    FINISHED,
    Result,
    Robot,
    Sensed,
    Source,
    Stream,
    Trajectory,
)
from sbench_ros.skills.manipulation import Handling, Scripted
from sbench_ros.skills.settings import SkillSettings
from sbench_ros.skills.targets import DOORS, PICKING, PLACING, Targets
from sbench_ros.world.robot.action_chunk import Actions
from sbench_ros.world.snapshot import Snapshot
from sbench_ros.world.state import WorldState

# Why a skill ends, beside FINISHED. SkillEnd.msg explains each.
TURN_SPENT = "turn_spent"
DEADLINE = "deadline"
NO_GRASP = "no_grasp"
DROPPED = "dropped"
BLOCKED = "blocked"
CANCELED = "canceled"

_MOST_STANDS = 8


class Body(Robot, Protocol):
    """The robot, as the node that moves it offers it."""

    @property
    def is_canceled(self) -> bool: ...

    async def snapshot(self) -> Snapshot: ...

    async def think(self, work: Callable[[], Result]) -> Result: ...


class Go(Protocol):
    async def __call__(self, pose: Pose) -> str:
        """Returns FINISHED, CANCELED or BLOCKED."""


@dataclass
class Tally:
    """One skill's counts."""

    policy_steps: int = 0
    refused_chunks: int = 0


async def play_motion(body: Body, actions: Actions, settings: SkillSettings) -> str:
    """Stream actions to their end, unless the goal is canceled."""
    source = Trajectory(actions, settings.chunks.length)
    return await Stream(body, source, settings.chunks, lambda _: CANCELED * body.is_canceled).run()


async def tuck(body: Body, scripted: Scripted, settings: SkillSettings) -> str:
    """Bring the arm in, so that the base can move."""
    snapshot, period_s = await body.snapshot(), settings.chunks.period_ns / 1e9
    actions = await body.think(lambda: scripted.tuck(snapshot, period_s))
    return await play_motion(body, actions, settings) if len(actions) else FINISHED


def handlings(skill: Skill, targets: Targets, state: WorldState) -> list[Handling]:
    """A skill's parts, each of which is done from one stand."""
    item = targets.item or state.held
    name, parts = item.name if item else "", []
    if skill.name in PICKING:
        parts.append(Handling("pick", name, ""))
    if targets.receptacle and skill.name in PLACING:
        parts.append(Handling("place", name, targets.receptacle.name))
    if targets.receptacle and skill.name in DOORS:
        parts.append(Handling(skill.name, "", targets.receptacle.name))
    return parts


class Hands(ABC):
    """Serves one query."""

    def __init__(self, body: Body, go: Go, scripted: Scripted, settings: SkillSettings) -> None:
        self.tally = Tally()
        self._body, self._go, self._scripted, self._settings = body, go, scripted, settings
        self._period_s = settings.chunks.period_ns / 1e9
        self._stand_off = (settings.stand_off.min, settings.stand_off.max)

    @property
    def is_spent(self) -> bool:
        """Whether the query allows it no more steps."""
        return False

    def continues(self, skill: Skill) -> Targets | None:
        """If the skill only asks for another turn at the last one, what that one meant."""
        return None

    def forget(self) -> None:  # noqa: B027
        """Another skill has come between, so the last cannot be continued."""

    @abstractmethod
    async def run(self, skill: Skill, targets: Targets, state: WorldState) -> str:
        """Carry out a skill that handles something. Returns why it ended."""

    async def _approach(self, stands: Callable[[Snapshot], Iterator[Pose]]) -> str:
        """Go to the first stand that can be reached."""
        if (reason := await tuck(self._body, self._scripted, self._settings)) != FINISHED:
            return reason
        snapshot = await self._body.snapshot()
        options = islice(stands(snapshot), _MOST_STANDS)
        while pose := await self._body.think(lambda: next(options, None)):
            if (reason := await self._go(pose)) != BLOCKED:
                return reason
        return BLOCKED

    async def _stream(self, source: Source, *, minds_drops: bool) -> Stream:
        drops = (await self._body.play()).drops

        def stop(sensed: Sensed) -> str:
            is_dropped = minds_drops and sensed.drops > drops
            return CANCELED if self._body.is_canceled else DROPPED * is_dropped

        return Stream(self._body, source, self._settings.chunks, stop)
