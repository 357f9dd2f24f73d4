"""The runner of an interactive run: it runs the units that the player's process asks for.

It has a process of its own, so that the player's keeps its environment and signals, and needs no
ROS. It is sent the plan and the command, and then one `UnitRequest` at a time.
"""

import signal
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from sbench_ros.agent.turn import WITHDRAWN
from sbench_ros.core.errors import InputError
from sbench_ros.core.processes import interrupt_once
from sbench_ros.episodes.unit import Unit
from sbench_ros.protocol.failures import UnitFailedError
from sbench_ros.runner.context_cache import ContextCache
from sbench_ros.runner.graph import Graph
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.run import preflight, write_report
from sbench_ros.runner.shared_memory import free_unclaimed_memory
from sbench_ros.runner.sweep import Sweep
from sbench_ros.runner.workers import supervised_graphs
from sbench_ros.scoring.row import Row
from sbench_ros.storage.run_folder import open_folder


@dataclass(frozen=True)
class UnitRequest:
    """A query to run, or without one its context."""

    episode: str
    repeat: int
    query: str = ""


class _Withdrawn(Exception):
    """The player has left a query, which is then still to be run."""


@dataclass(frozen=True)
class _PlayedGraph:
    """A `Graph` that tells a withdrawal from a failure."""

    graph: Graph

    def run(self, unit: Unit, folder: Path, context: Path) -> None:
        try:
            self.graph.run(unit, folder, context)
        except UnitFailedError as failure:
            if str(failure) == WITHDRAWN:
                raise _Withdrawn from None
            raise


def serve(player: Connection, plan: Plan, command: str) -> None:
    """Send the rows that the folder has, and then answer each request. Raises `InputError`."""
    preflight(plan)
    with ExitStack() as stack:
        folder = stack.enter_context(open_folder(plan, command))
        stack.callback(free_unclaimed_memory)
        sweep = Sweep(plan.jobs, folder, is_interactive=True)
        graph = _PlayedGraph(*stack.enter_context(supervised_graphs(plan, print, folder)))
        with sweep.running(ContextCache(plan, print), has_work=True):
            player.send(sweep.rows)
            with suppress(EOFError, ConnectionError, KeyboardInterrupt):
                while request := player.recv():
                    player.send(_run(request, plan, sweep, graph))
    if sweep.rows:
        write_report(plan, sweep.missing, has_changed=True)
    if sweep.stopped:
        raise InputError(sweep.stopped)


def _run(request: UnitRequest, plan: Plan, sweep: Sweep, graph: Graph) -> Row | str | None:
    """A query's row, or why a context failed. None for a sound context and a withdrawn query."""
    while request.repeat >= plan.settings.repeats:
        sweep.add(plan.add_repeat())
    wanted = request.episode, request.repeat
    job = next(j for j in plan.jobs if (j.context.meta.episode, j.context.repeat) == wanted)
    if not request.query:
        return sweep.run_context(graph, job)
    unit = next(unit for unit in job.queries if unit.query and unit.query.id == request.query)
    try:
        return sweep.run_query(graph, job, unit)
    except _Withdrawn:
        return None


def main() -> None:
    interrupt_once([signal.SIGTERM])
    with Connection(int(sys.argv[1])) as player:
        try:
            serve(player, *player.recv())
        except InputError as error:
            player.send(error)
