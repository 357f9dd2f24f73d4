"""Joins a Ray cluster, checks its nodes, and starts worker actors on those that are alive."""

import logging
import math
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from sbench_ros.core.errors import InputError
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.ray._node_check import faults, inventory, outside_files
from sbench_ros.runner.ray.worker_actor import WorkerActor
from sbench_ros.world.backends.gl import renderer_settings

_JOIN_S = 20
_REPLY_S = 60
_EXAMINE_S = 600  # A node may have a robot or weights to fetch.
_STOP_S = 15
_MOST_REFUSALS = 3


class NodeLostError(Exception):
    """A worker actor has died or stopped answering."""


@dataclass(frozen=True)
class ClusterNode:
    id: str
    host: str = field(compare=False)
    cpus: float = field(compare=False)

    def __str__(self) -> str:
        return f"node {self.host} ({self.id[:8]})"

    def place(self, code: Any, *arguments: Any) -> Any:
        """Start a Ray task or actor here. It reserves no CPU, so it can replace a lost one."""
        here = NodeAffinitySchedulingStrategy(self.id, soft=False)
        return ray.remote(code).options(num_cpus=0, scheduling_strategy=here).remote(*arguments)


@dataclass(frozen=True, eq=False)
class WorkerHandle:
    """The runner's handle on a `WorkerActor`."""

    node: ClusterNode
    actor: Any

    def call(self, check: Callable[[], None], method: str, *arguments: Any) -> Any:
        """Call the actor's method. `check` is called while waiting, and raises to give up."""
        return _await(getattr(self.actor, method).remote(*arguments), self.node, check, _REPLY_S)


class Cluster:
    """A thread-safe pool of workers. Building one raises `InputError` if a node is unfit."""

    def __init__(self, plan: Plan) -> None:
        robot = plan.settings.robot_dir and str(Path(plan.settings.robot_dir).resolve())
        self._settings = plan.settings.model_copy(update={"robot_dir": robot})
        files = outside_files(plan)
        self._needs = self._settings, files, inventory(plan.settings, files)
        self._handles: list[WorkerHandle] = []
        self._lost_at: dict[ClusterNode, float] = {}
        self._lock = threading.Lock()
        self.nodes = _live_nodes()
        if not self.nodes:
            raise InputError("--ray: no node of the cluster offers a CPU")
        self._findings = {node: node.place(faults, *self._needs) for node in self.nodes}
        found = [f"\n  {node}: {fault}" for node in self.nodes for fault in self._faults(node)]
        if found:
            raise InputError(f"--ray: nothing was run; see docs/running.md.{''.join(found)}")

    def renderers(self) -> list[dict[str, str]]:
        """The settings of each kind of renderer that the nodes have."""
        asked = {node: node.place(renderer_settings) for node in self.nodes}
        try:
            found = [_await(each, node, lambda: None, _EXAMINE_S) for node, each in asked.items()]
        except NodeLostError as error:
            raise InputError(f"--ray: nothing was run, as {error}") from None
        return [dict(each) for each in sorted({tuple(sorted(each.items())) for each in found})]

    def acquire(self, check: Callable[[], None]) -> WorkerHandle:
        """Start a worker on the least loaded node. A node that is new is checked first."""
        refusals: Counter[ClusterNode] = Counter()
        why = "all have gone"
        while nodes := [node for node in _live_nodes() if refusals[node] < _MOST_REFUSALS]:
            with self._lock:
                node = min(nodes, key=lambda node: (refusals[node], *self._load(node)))
                if node not in self._findings:
                    self._findings[node] = node.place(faults, *self._needs)
                handle = WorkerHandle(node, node.place(WorkerActor, self._settings))
                self._handles.append(handle)
            try:
                if not (found := self._faults(node, check)):
                    handle.call(check, "ready")
                    return handle
                why = f"{node}: {found[0]}"
            except NodeLostError as error:
                why = str(error)
            refusals[node] += 1
            self.release(handle)
        raise InputError(
            f"--ray: no node can take a worker ({why}). The same command goes on from here."
        )

    def release(self, handle: WorkerHandle) -> None:
        with self._lock:
            self._handles.remove(handle)
            self._lost_at[handle.node] = time.monotonic()
        ray.kill(handle.actor)

    def release_all(self) -> None:
        """Stop all workers, asking first so each frees its shared memory and scratch folder."""
        handles, self._handles = self._handles, []
        if stops := [handle.actor.stop.remote() for handle in handles]:
            ray.wait(stops, num_returns=len(stops), timeout=_STOP_S)
        for handle in handles:
            ray.kill(handle.actor)

    def _load(self, node: ClusterNode) -> tuple[bool, float]:
        """Rank a node. One that just lost a worker is last, as Ray is slow to see it dead."""
        is_suspect = time.monotonic() - self._lost_at.get(node, -math.inf) < _REPLY_S
        return is_suspect, (1 + sum(handle.node == node for handle in self._handles)) / node.cpus

    def _faults(self, node: ClusterNode, check: Callable[[], None] = lambda: None) -> list[str]:
        try:
            return list(_await(self._findings[node], node, check, _EXAMINE_S))
        except NodeLostError as error:
            return [f"could not be examined, and may lack this release of sbench_ros: {error}"]


@contextmanager
def join_cluster(address: str, plan: Plan) -> Iterator[Cluster]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    joined: Future[None] = Future()

    def join() -> None:
        try:
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
            joined.set_result(None)
        except Exception as error:
            joined.set_exception(error)

    # Ray has no time limit for an address that is open, and not a cluster's.
    threading.Thread(target=join, daemon=True).start()
    try:
        joined.result(_JOIN_S)
    except Exception as error:
        raise InputError(
            f"--ray: could not join {address} ({str(error) or f'no answer in {_JOIN_S} s'}). "
            "It must be a cluster's head, and this machine one of its nodes; see docs/running.md."
        ) from None
    try:
        yield Cluster(plan)
    finally:
        ray.shutdown()


def _live_nodes() -> list[ClusterNode]:
    return [
        ClusterNode(node["NodeID"], node["NodeManagerAddress"], cpus)
        for node in ray.nodes()
        if node["Alive"] and (cpus := node["Resources"].get("CPU"))
    ]


def _await(reference: Any, node: ClusterNode, check: Callable[[], None], seconds: int) -> Any:
    try:
        for _ in range(seconds):
            with suppress(GetTimeoutError):
                return ray.get(reference, timeout=1)
            check()
    except RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise NodeLostError(f"the worker on {node} was lost ({cause})") from None
    raise NodeLostError(f"the worker on {node} was silent for {seconds} s")
