"""The runner's client of a graph, which asks the director for one unit at a time."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from sbench_ros.core.dialogue import Outcome
from sbench_ros.episodes.unit import Unit
from sbench_ros.nodes.common.interfaces import AGENT, RUN_UNIT
from sbench_ros.nodes.common.rclpy_context import executor_of, standalone_node
from sbench_ros.nodes.common.sender_check import AGENT_SIDE, WORLD_SIDE, SenderCheck, serving
from sbench_ros.protocol.failures import UnitFailedError

_WATCH_S = 0.1
_STRAY_CHECK_S = 1.0
_START_S = 45
_LEAVING_S = 2


class RunnerLink:
    """A node in its own context, so that a restarted graph is discovered afresh."""

    def __init__(self, domain: int | None = None) -> None:
        """Join a domain, by default the one in ROS_DOMAIN_ID."""
        self._stack = ExitStack()
        self._node = self._stack.enter_context(standalone_node("runner", domain))
        self._senders = SenderCheck(self._node)
        self._client = self._node.create_client(RUN_UNIT.type, RUN_UNIT.name)
        self._executor = self._stack.enter_context(executor_of(self._node))
        self._is_up = False
        self._check_at = 0.0

    def run(self, unit: Unit, folder: Path, context: Path, *checks: Callable[[], None]) -> None:
        """Run one unit. The checks are called while waiting, and raise to give up."""

        def watch() -> None:
            for check in checks:
                check()

        self._senders.reset(admits_external=False)
        if not self._is_up:
            self._wait_for_graph(unit, watch)
        request = RUN_UNIT.type.Request(
            unit_json=unit.model_dump_json(), folder=str(folder), context_folder=str(context)
        )
        future = self._client.call_async(request)
        while not future.done():
            watch()
            # The graph checks what it hears, but a stray can also make it wait for ever.
            if time.monotonic() > self._check_at:
                self._require_no_stray(unit)
            self._executor.spin_until_future_complete(future, _WATCH_S)
        if stray := self._senders.check([serving(RUN_UNIT)]):
            raise UnitFailedError(stray, Outcome.MISCONFIGURED)
        if (response := future.result()).error:
            raise UnitFailedError(response.error, response.outcome)

    def forget_agent(self) -> bool:
        """Wait for a reasoner that has ended to leave the graph. Returns whether it did."""
        self._is_up, deadline = False, time.monotonic() + _LEAVING_S
        while (is_there := AGENT in self._senders.own_nodes()) and time.monotonic() < deadline:
            time.sleep(_WATCH_S / 5)
        return not is_there

    def close(self) -> None:
        self._stack.close()

    def _wait_for_graph(self, unit: Unit, watch: Callable[[], None]) -> None:
        needed = {"bridge", "director"} if unit.external else {"bridge", "director", AGENT}
        began = time.monotonic()
        while missing := needed - self._senders.own_nodes():
            watch()
            waited_s = time.monotonic() - began
            if waited_s > _START_S * max(1, os.getloadavg()[0] / len(os.sched_getaffinity(0))):
                raise UnitFailedError(
                    f"the graph did not come up: after {waited_s:.0f} s, DDS has found no "
                    f"{' or '.join(sorted(missing))} on ROS_DOMAIN_ID="
                    f"{self._node.context.get_domain_id()}. See logs/, and run `sbench doctor`.",
                    Outcome.MISCONFIGURED,
                )
            time.sleep(_WATCH_S / 5)
        while not self._client.wait_for_service(_WATCH_S):
            watch()
        self._require_no_stray(unit)
        self._is_up = True

    def _require_no_stray(self, unit: Unit) -> None:
        """Raise on a stray node. A second external agent may be a restart: the director decides."""
        self._check_at = time.monotonic() + _STRAY_CHECK_S
        if stray := self._senders.check(WORLD_SIDE if unit.external else AGENT_SIDE + WORLD_SIDE):
            raise UnitFailedError(stray, Outcome.MISCONFIGURED)
