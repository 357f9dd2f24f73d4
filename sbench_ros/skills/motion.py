"""The robot as executors and the navigator use it, and the reasons for which a motion ends."""

from collections.abc import Callable
from typing import Protocol

from sbench_ros.skills.chunk_stream import ChunkPlayer, ChunkStream, Result, Trajectory
from sbench_ros.skills.settings import SkillSettings
from sbench_ros.world.robot.action_chunk import Actions
from sbench_ros.world.snapshot import Snapshot

# Why a skill ends, beside FINISHED. SkillEnd.msg explains each.
TURN_SPENT = "turn_spent"
DEADLINE = "deadline"
NO_GRASP = "no_grasp"
DROPPED = "dropped"
BLOCKED = "blocked"
CANCELED = "canceled"


class RobotInterface(ChunkPlayer, Protocol):
    """The robot, as the node that moves it offers it."""

    @property
    def is_canceled(self) -> bool: ...

    async def snapshot(self) -> Snapshot: ...

    async def run_in_thread(self, work: Callable[[], Result]) -> Result: ...


async def play_motion(robot: RobotInterface, actions: Actions, settings: SkillSettings) -> str:
    """Stream actions to their end, unless the goal is canceled."""
    source, chunks = Trajectory(actions, settings.chunks.length), settings.chunks
    stream = ChunkStream(robot, source, chunks, lambda _: CANCELED if robot.is_canceled else "")
    return await stream.run()
