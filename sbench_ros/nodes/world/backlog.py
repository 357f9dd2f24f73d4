"""What the bridge has told the reasoner, kept for one that has to be started again."""

from typing import Any

from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.node import GraphNode


class Backlog:
    def __init__(self, node: GraphNode, *, is_served: bool) -> None:
        self.heartbeats: set[int] = set()  # The steps of those that have had no tick.
        self._node = node
        self._keeps = False
        self._observations: list[Any] = []
        self._log: list[Any] = []
        if is_served:
            node.advertise_service(names.CATCH_UP_WORLD, self._perceived)
            node.advertise_service(names.CATCH_UP_LOG, self._logged)

    def begin(self, *, keeps: bool) -> None:
        self._keeps, self._observations, self._log = keeps, [], []
        self.heartbeats.clear()

    def keep(self, observation: Any, entry: Any) -> None:
        if self._keeps:
            self._observations.append(observation)
            self._log.append(entry)

    def acknowledge(self, tick: Any) -> None:
        if tick.trigger == "heartbeat":
            self.heartbeats.discard(tick.step)

    async def _perceived(self, request: Any, response: Any) -> None:
        self._node.require_epoch(request.epoch)
        response.observations = self._observations[request.after :]
        response.heartbeats = sorted(self.heartbeats)

    async def _logged(self, request: Any, response: Any) -> None:
        self._node.require_epoch(request.epoch)
        response.log = self._log[request.after :]
