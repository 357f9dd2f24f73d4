"""What the two physical executors share: going to a stand, and streaming a motion from there."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.perception import Pose
from sbench_ros.core.skills import DOORS, PICKING, PLACING
from sbench_ros.skills.chunk_stream import FINISHED, ActionSource, ChunkStream, RobotState
from sbench_ros.skills.manipulation import Manipulation, ManipulationPlanner
from sbench_ros.skills.motion import BLOCKED, CANCELED, DROPPED, RobotInterface, play_motion
from sbench_ros.skills.settings import SkillSettings
from sbench_ros.skills.targets import Targets
from sbench_ros.world.snapshot import Snapshot
from sbench_ros.world.state import WorldState

_MOST_STANDS = 8


class GoToPose(Protocol):
    async def __call__(self, pose: Pose) -> str:
        """Move the base to a pose. Returns FINISHED, CANCELED or BLOCKED."""


@dataclass
class SkillCounts:
    policy_steps: int = 0
    refused_chunks: int = 0


async def tuck(robot: RobotInterface, planner: ManipulationPlanner, settings: SkillSettings) -> str:
    """Bring the arm in, so that the base can move."""
    snapshot, period_s = await robot.snapshot(), settings.chunks.period_ns / 1e9
    actions = await robot.run_in_thread(lambda: planner.tuck(snapshot, period_s))
    return await play_motion(robot, actions, settings) if len(actions) else FINISHED


def manipulations(skill: Skill, targets: Targets, state: WorldState) -> list[Manipulation]:
    """A skill's parts, each of which is done from one stand."""
    item = targets.item or state.held
    name, parts = item.name if item else "", []
    if skill.name in PICKING:
        parts.append(Manipulation("pick", name, ""))
    if targets.receptacle and skill.name in PLACING:
        parts.append(Manipulation("place", name, targets.receptacle.name))
    if targets.receptacle and skill.name in DOORS:
        parts.append(Manipulation(skill.name, "", targets.receptacle.name))
    return parts


class PhysicalExecutor(ABC):
    """Carries out one query's manipulation skills by moving the robot's joints."""

    def __init__(
        self,
        robot: RobotInterface,
        go: GoToPose,
        planner: ManipulationPlanner,
        settings: SkillSettings,
    ) -> None:
        self.tally = SkillCounts()
        self._robot, self._go, self._planner, self._settings = (robot, go, planner, settings)
        self._period_s = settings.chunks.period_ns / 1e9
        self._stand_off = (settings.stand_off.min, settings.stand_off.max)

    @property
    def is_spent(self) -> bool:
        """Whether the query allows it no more steps."""
        return False

    def continues(self, skill: Skill) -> Targets | None:
        """The last skill's targets, if this one only asks for another turn at it."""
        return None

    def forget(self) -> None:  # noqa: B027
        """Note that another skill has come between, so that the last cannot be continued."""

    @abstractmethod
    async def run(self, skill: Skill, targets: Targets, state: WorldState) -> str:
        """Carry out a skill that handles something. Returns why it ended."""

    async def _approach(self, stands: Callable[[Snapshot], Iterator[Pose]]) -> str:
        """Go to the first stand that can be reached."""
        if (reason := await tuck(self._robot, self._planner, self._settings)) != FINISHED:
            return reason
        snapshot = await self._robot.snapshot()
        options = islice(stands(snapshot), _MOST_STANDS)
        while pose := await self._robot.run_in_thread(lambda: next(options, None)):
            if (reason := await self._go(pose)) != BLOCKED:
                return reason
        return BLOCKED

    async def _stream(self, source: ActionSource, *, stops_on_drop: bool) -> ChunkStream:
        drops = (await self._robot.play()).drops

        def stop(sensed: RobotState) -> str:
            if self._robot.is_canceled:
                return CANCELED
            return DROPPED if stops_on_drop and sensed.drops > drops else ""

        return ChunkStream(self._robot, source, self._settings.chunks, stop)
