"""Streams chunks to the robot, fetching the next while one plays. See docs/robot.md."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

import numpy as np

from sbench_ros.core.clock import STEP_NS
from sbench_ros.core.perception import Pose
from sbench_ros.skills.policy import Pixels
from sbench_ros.skills.settings import ChunkSettings
from sbench_ros.world.robot.action_chunk import ARM, Actions, Chunk

FINISHED = "finished"
OUT_OF_STEPS = "out_of_steps"

NO_ACTIONS: Actions = np.zeros((0, ARM))
_MOST_STRETCH = 2.0

Result = TypeVar("Result", covariant=True)


@dataclass(frozen=True)
class RobotState:
    """What the robot knows of itself at one step."""

    step: int
    arm: tuple[float, ...] = ()
    gripper: float = 0.0
    base: Pose = field(default_factory=Pose)
    gripping: bool = False
    drops: int = 0
    waited_steps: int = 0
    images: Mapping[str, Pixels] = field(default_factory=dict)


@dataclass(frozen=True)
class ChunkRequest:
    """A request for the actions from number `first` of the stream on."""

    sensed: RobotState
    first: int
    tail: Actions
    delay: int


@dataclass(frozen=True)
class FetchedChunk:
    """A source's reply. One with no actions stands for a reply that a bag records as refused."""

    actions: Actions
    is_last: bool = False


class PendingResult(Protocol[Result]):
    async def wait(self, *, or_canceled: bool = False) -> bool:
        """Wait for the result, and return whether it is there."""

    def result(self) -> Result: ...


class ChunkPlayer(Protocol):
    @property
    def is_realtime(self) -> bool: ...

    def command(self, chunk: Chunk) -> None: ...

    async def play(self, steps: int = 0, *, images: bool = False) -> RobotState:
        """Let up to so many steps pass. There are images only if all have."""

    def start_job(self, work: Callable[[], Result]) -> PendingResult[Result]:
        """Run the work on another thread."""


class ActionSource(Protocol):
    """Where actions come from. A slow one is given images, and runs on another thread."""

    @property
    def is_slow(self) -> bool: ...

    def fetch(self, ask: ChunkRequest) -> FetchedChunk: ...


@dataclass(frozen=True)
class Trajectory:
    """Actions that are all known beforehand."""

    actions: Actions
    length: int
    is_slow = False

    def fetch(self, ask: ChunkRequest) -> FetchedChunk:
        end = ask.first + self.length
        return FetchedChunk(self.actions[ask.first : end], end >= len(self.actions))


class ChunkStream:
    """Streams one source's actions to the robot. `stop` gives a reason to end early, or ""."""

    def __init__(
        self,
        robot: ChunkPlayer,
        source: ActionSource,
        pace: ChunkSettings,
        stop: Callable[[RobotState], str],
    ) -> None:
        self.refused = 0
        self._robot, self._source, self._pace, self._stop = robot, source, pace, stop
        self._now = RobotState(0)
        self._chunk = Chunk(0, pace.period_ns, NO_ACTIONS, is_last=True)
        self._first = 0  # The number in the stream of the chunk's first action.
        self._ask_at = self._end_at = 0
        self._slowest = 0  # In steps.
        self._most = math.inf

    @property
    def played(self) -> int:
        """How many actions have passed. One that was refused counts, so that a stream ends."""
        return self._first + int(self._chunk.played(self._now.step))

    async def run(self, most_actions: float = math.inf) -> str:
        """Play to the end, and return why it ended. The robot then holds its last command."""
        self._most = most_actions
        self._now = await self._robot.play(images=self._source.is_slow)
        try:
            while not (reason := await self._fetch_and_play()):
                pass
        finally:
            self._robot.command(Chunk(self._now.step, STEP_NS, NO_ACTIONS, is_last=True))
        return reason

    async def _fetch_and_play(self) -> str:
        asked, old = self._now, self._chunk
        first = self.played
        tail = old.actions[first - self._first :]
        delay = int(old.played(self._end_at)) - (first - self._first)
        ask = ChunkRequest(asked, first, tail, delay)
        if not self._source.is_slow:
            fetched = self._source.fetch(ask)
        else:
            pending = self._robot.start_job(lambda: self._source.fetch(ask))
            reason = await self._await_reply(pending)
            fetched = pending.result()  # A cancel must not hide the server's fault that led to it.
            if reason:
                return reason
            if self._robot.is_realtime:
                self._slowest = max(self._slowest, self._now.step - asked.step + 1)
        self._start_chunk(fetched, first, old.played(self._now.step) - (first - self._first))
        if self._chunk.is_last:
            reason = await self._play_to(self._chunk.step_after(len(self._chunk.actions)))
            return reason or (OUT_OF_STEPS if self.played >= self._most else FINISHED)
        return await self._play_to(self._ask_at, images=self._source.is_slow)

    async def _await_reply(self, pending: PendingResult[FetchedChunk]) -> str:
        """Wait for a reply. In lockstep it takes effect at a set step, where the world waits."""
        if not self._robot.is_realtime:
            reason = await self._play_to(self._end_at)
            await pending.wait()
            return reason
        is_there = await pending.wait(or_canceled=True)
        self._now = await self._robot.play()
        if not is_there:
            # The robot stops at once, and the server is left in no half-made exchange.
            self._robot.command(Chunk(self._now.step, STEP_NS, NO_ACTIONS, is_last=True))
            await pending.wait()
        return self._stop(self._now)

    def _start_chunk(self, fetched: FetchedChunk, first: int, stale: float) -> None:
        """Command a chunk, skipping the actions whose time passed while it was being fetched."""
        pace, step, skipped = self._pace, self._now.step, int(stale)
        actions = fetched.actions[: int(min(self._most - first, len(fetched.actions)))]
        if not len(actions):
            self._hold_for_a_chunk(first + skipped, is_last=fetched.is_last)
            return
        length = min(pace.length, len(actions))
        latency = math.ceil(self._slowest * STEP_NS / pace.period_ns)  # In actions.
        lead = min(max(pace.lead, latency), length // 2)
        # What is left when the next is asked for must last until that arrives.
        reserve = len(actions) - (length - lead)
        stretch = self._slowest * STEP_NS / (reserve * pace.period_ns) if reserve else 1.0
        period_ns = math.ceil(pace.period_ns * min(max(stretch, 1.0), _MOST_STRETCH))
        is_last = fetched.is_last or first + len(actions) >= self._most
        offset_ns = round((stale - skipped) * period_ns)
        self._chunk = Chunk(step, period_ns, actions[skipped:], offset_ns, is_last)
        self._first = first + skipped
        self._robot.command(self._chunk)
        soonest = step if self._robot.is_realtime and skipped else self._chunk.step_after(1)
        self._ask_at = max(soonest, self._chunk.step_before(length - lead - skipped))
        self._end_at = max(self._ask_at, self._chunk.step_before(length - skipped))

    def _hold_for_a_chunk(self, first: int, *, is_last: bool) -> None:
        self.refused += not is_last
        held = 0 if is_last else int(min(self._pace.length, self._most - first))
        self._first = first + held
        is_last = is_last or self._first >= self._most
        self._chunk = Chunk(self._now.step, self._pace.period_ns, NO_ACTIONS, is_last=is_last)
        self._robot.command(replace(self._chunk, is_last=True))
        self._ask_at = self._end_at = self._chunk.step_after(held)

    async def _play_to(self, step: int, *, images: bool = False) -> str:
        while self._now.step < step or (images and not self._now.images):
            self._now = await self._robot.play(max(0, step - self._now.step), images=images)
            if reason := self._stop(self._now):
                return reason
        return ""
