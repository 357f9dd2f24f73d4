"""The two ways that time passes in a unit. Each moves the world's clock through `_pass` alone."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container
from dataclasses import dataclass

from rclpy.clock import Clock as RosClock
from rclpy.clock import ClockType

from sbench_ros.core.clock import STEP_NS
from sbench_ros.nodes.common.node import GraphNode
from sbench_ros.world.wall_clock import WallClock
from sbench_ros.world.world import World


@dataclass(eq=False)
class Clock(ABC):
    """One unit's clock. It tells `_on_steps` when steps have passed, and if to a heartbeat."""

    _node: GraphNode
    _world: World
    _unacknowledged: Container[int]  # The steps of the heartbeats that have had no tick.
    _on_steps: Callable[[World, bool], None]

    @abstractmethod
    async def advance(self, steps: int) -> tuple[int, bool]:
        """Let steps pass. Returns how many are left, and whether the caller must ask again."""

    def stop(self) -> None:  # noqa: B027
        """Stop the clock, at the end of the unit."""

    def _pass(self, steps: int) -> tuple[int, bool]:
        left, is_heartbeat = self._world.run_clock(steps)
        if steps:
            self._on_steps(self._world, is_heartbeat)
        return left, is_heartbeat


class LockstepClock(Clock):
    """Time passes only when asked to, and stops at a heartbeat until that has had its tick."""

    async def advance(self, steps: int) -> tuple[int, bool]:
        left, is_heartbeat = self._pass(steps)
        if is_heartbeat:
            await self._node.until(lambda: self._world.step not in self._unacknowledged)
        return left, is_heartbeat


@dataclass(eq=False)
class RealtimeClock(Clock):
    """Time follows the wall clock. A caller gets steps one by one, and can stop at any."""

    def __post_init__(self) -> None:
        self._wall = WallClock()
        steady = RosClock(clock_type=ClockType.STEADY_TIME)
        self._timer = self._node.create_timer(
            STEP_NS / 1e9, self._keep_up, self._node.group, steady
        )

    async def advance(self, steps: int) -> tuple[int, bool]:
        self._keep_up()
        start = self._world.step
        if steps:
            await self._node.until(lambda: self._world.step > start)
        left = max(0, steps - (self._world.step - start))
        return left, left > 0

    def stop(self) -> None:
        self._node.destroy_timer(self._timer)

    def _keep_up(self) -> None:
        """Catch up with the wall clock, without skipping a heartbeat however late it is."""
        behind = self._wall.step - self._world.step
        while behind > 0:
            behind, _ = self._pass(behind)
        self._node.recheck()
