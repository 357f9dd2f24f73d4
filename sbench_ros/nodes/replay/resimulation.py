"""The world's process for a query that is simulated again, with recorded decisions."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from std_msgs.msg import Header

from sbench_ros.core.perception import EXO, WRIST
from sbench_ros.nodes.common.chunk_messages import image_to_msg
from sbench_ros.nodes.replay.motion_recorder import MotionRecorder
from sbench_ros.nodes.replay.recorded_decisions import RecordedDecisions
from sbench_ros.nodes.replay.recorded_policy import NoCameras, RecordedPolicy, film
from sbench_ros.nodes.replay.replay_agent import ReplayAgent
from sbench_ros.nodes.world.bridge import Bridge
from sbench_ros.nodes.world.executor import Executor
from sbench_ros.nodes.world.navigator import Navigator

_BLANK = np.zeros((1, 1, 3), np.uint8)


def resimulation_nodes(*, is_fork: bool) -> list[Any]:
    """Build the nodes. A fork has a real agent, so it keeps the cameras and the real policy."""
    executor = _ReplayExecutor(is_fork=is_fork)
    if is_fork:
        return [Bridge(), executor, Navigator()]
    agent = ReplayAgent(executor.decisions)
    return [_BlindBridge(agent, executor.decisions), executor, Navigator(), agent]


class _ReplayExecutor(Executor):
    def __init__(self, *, is_fork: bool) -> None:
        super().__init__()
        self._served = self._dispatcher._policy
        self._is_fork = is_fork

    def decisions(self) -> RecordedDecisions:
        """Read the recorded decisions of the unit that is beginning."""
        path = Path(self.get_parameter("decisions").value)
        return RecordedDecisions.model_validate_json(path.read_bytes())

    async def begin_unit(self, request: Any, response: Any) -> None:
        if self._served:
            then = self._served if self._is_fork else None
            self._dispatcher._policy = RecordedPolicy(self.decisions().policy, then)
        await super().begin_unit(request, response)
        if not self._is_fork and (wanted := self.decisions().motions):
            planner, go = await self.manipulation_planner(), self._navigation.go
            self._dispatcher._physical = MotionRecorder(self, go, planner, wanted)


class _BlindBridge(Bridge):
    """A bridge that renders no frames, since the replay agent looks at none."""

    def __init__(self, agent: ReplayAgent, load: Callable[[], RecordedDecisions]) -> None:
        super().__init__()
        self._agent, self._load = agent, load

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
        await self._agent.cancel_if_due(world.observations, world.step)
