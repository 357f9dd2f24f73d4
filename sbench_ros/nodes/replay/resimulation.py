"""The world's process for a query that is simulated again, with recorded decisions."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from std_msgs.msg import Header

from sbench_ros.core.perception import EXO, WRIST
from sbench_ros.nodes.common.chunk_messages import image_to_msg
from sbench_ros.nodes.replay.recorded_decisions import RecordedDecisions
from sbench_ros.nodes.replay.recorded_policy import NoCameras, RecordedPolicy, film
from sbench_ros.nodes.replay.replay_agent import ReplayAgent
from sbench_ros.nodes.world.bridge import Bridge
from sbench_ros.nodes.world.executor import Executor
from sbench_ros.nodes.world.navigator import Navigator

_BLANK = np.zeros((1, 1, 3), np.uint8)


def rerun_nodes(*, is_fork: bool) -> list[Any]:
    """A fork has a real agent, which needs the cameras, and goes on with the real policy."""
    executor = _ReplayExecutor(is_fork=is_fork)
    if is_fork:
        return [Bridge(), executor, Navigator()]
    understudy = ReplayAgent(executor.decisions)
    return [_BlindBridge(understudy, executor.decisions), executor, Navigator(), understudy]


class _ReplayExecutor(Executor):
    def __init__(self, *, is_fork: bool) -> None:
        super().__init__()
        self._served = self._dispatcher._policy
        self._is_fork = is_fork

    def decisions(self) -> RecordedDecisions:
        """Those of the unit that is beginning."""
        path = Path(self.get_parameter("decisions").value)
        return RecordedDecisions.model_validate_json(path.read_bytes())

    async def begin_unit(self, request: Any, response: Any) -> None:
        if self._served:
            then = self._served if self._is_fork else None
            self._dispatcher._policy = RecordedPolicy(self.decisions().policy, then)
        await super().begin_unit(request, response)


class _BlindBridge(Bridge):
    """Nobody looks at its frames, so it renders none."""

    def __init__(self, understudy: ReplayAgent, load: Callable[[], RecordedDecisions]) -> None:
        super().__init__()
        self._understudy, self._load = understudy, load

    async def _reset(self, request: Any, response: Any) -> None:
        await super()._reset(request, response)
        world = self._running(request.epoch)
        world.cameras = NoCameras(world.simulation.scene, world.simulation.scene_spec.layout)
        if folder := self._load().film:
            film(world, Path(folder))

    async def _advance(self, request: Any, response: Any) -> None:
        await super()._advance(request, response)
        if request.observe != "stop":
            await self._pause(request.epoch)

    async def _play(self, request: Any, response: Any) -> None:
        wants_images, request.images = request.images, False
        await super()._play(request, response)
        if wants_images and not response.interrupted:
            self._running(request.epoch).backend.refresh()
            response.images = [image_to_msg(Header(frame_id=c), _BLANK) for c in (EXO, WRIST)]
        await self._pause(request.epoch)

    async def _pause(self, epoch: int) -> None:
        world = self._running(epoch)
        await self._understudy.reach(world.observations, world.step)
