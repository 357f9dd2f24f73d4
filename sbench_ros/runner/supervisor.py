"""Starts the processes of the node table, watches them, and starts them again after a fault."""

import json
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from sbench_ros.config.graph_config import GraphConfig, Process
from sbench_ros.core.dialogue import Outcome
from sbench_ros.core.processes import Child, start_child, stop_children
from sbench_ros.episodes.unit import Unit
from sbench_ros.protocol.failures import UnitFailedError
from sbench_ros.runner.graph import Watchdog
from sbench_ros.runner.restart import REASONER, ReasonerRestart
from sbench_ros.runner.shared_memory import free_dead_memory

if TYPE_CHECKING:
    from sbench_ros.nodes.runner_link import RunnerLink

_GRACE_S = 5.0


class Supervisor:
    """A graph that starts when it is first needed. Its processes inherit the environment."""

    def __init__(
        self, config: GraphConfig, logs: Path, domain: int, check: Callable[[], None] = lambda: None
    ) -> None:
        self._config = config
        self._logs = logs
        self._domain = domain
        self._check = check  # Called while a unit runs. It raises to give the unit up.
        self._children: dict[str, Child] = {}
        self._link: RunnerLink | None = None
        self._privileged = False
        self._restart = ReasonerRestart([])

    def run(self, unit: Unit, folder: Path, context: Path) -> None:
        if unit.privileged != self._privileged and self._link:
            self._replace_reasoner(self._link, privileged=unit.privileged)
        self._privileged = unit.privileged
        if self._link is None:
            self._restart = ReasonerRestart(self._config.processes(privileged=unit.privileged))
            for process in self._restart.processes:
                self._start(process)
            from sbench_ros.nodes.runner_link import RunnerLink  # While the processes start.

            self._link = RunnerLink(self._domain)
        self._restart.begin_unit()
        watchdog = Watchdog(folder, self._config.patience_s)
        try:
            self._link.run(unit, folder, context, self._check_children, watchdog, self._check)
        except UnitFailedError as failure:
            if failure.outcome in ("", Outcome.MISCONFIGURED):
                self.stop()
            raise

    def stop(self) -> None:
        """Stop the processes, asking first so that each can free its shared memory."""
        try:
            stop_children(self._children.values(), _GRACE_S)
        finally:
            # Only now, as Fast DDS spins for ever if it is closed while it hears of a node leaving.
            if self._link:
                self._link.close()
            self._children, self._link = {}, None
            self._restart.clear()
            free_dead_memory(self._domain)

    def _replace_reasoner(self, link: "RunnerLink", *, privileged: bool) -> None:
        """Start a new one, so that nothing that a privileged arm has read can reach another."""
        if old := self._children.get(REASONER):
            stop_children([old], _GRACE_S)
        if not (old and link.forget_agent()):
            self.stop()
            return
        self._restart.clear()
        self._restart = ReasonerRestart(self._config.processes(privileged=privileged))
        self._start(next(p for p in self._restart.processes if p.executable == REASONER))

    def _start(self, process: Process) -> None:
        self._logs.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, "-P", "-m", "sbench_ros.nodes", process.executable]
        if process.parameters:
            parameters = self._logs / f"{process.executable}.parameters.yaml"
            table = {"/**": {"ros__parameters": process.parameters}}
            parameters.write_text(json.dumps(table, ensure_ascii=False), "utf-8")
            command += ["--ros-args", "--params-file", str(parameters)]
        own = {"SBENCH_SUPERVISOR": str(os.getpid()), "ROS_DOMAIN_ID": str(self._domain)}
        with self._log_of(process.executable).open("ab") as log:
            self._children[process.executable] = start_child(command, log, env=os.environ | own)

    def _check_children(self) -> None:
        for name, child in self._children.items():
            if (status := child.poll()) is None:
                continue
            if process := self._restart.grant(name, status):
                with self._log_of(name).open("a", encoding="utf-8") as log:
                    log.write(f"Died of {signal.Signals(-status).name}, and is started again.\n")
                self._start(process)
                continue
            if status < 0:
                cause = signal.Signals(-status).name
            else:
                lines = self._log_of(name).read_text("utf-8", "replace").strip().splitlines()
                cause = lines[-1] if status and lines else "it was told to stop"
            raise UnitFailedError(f"the {name} process died ({cause}); see logs/{name}.log")

    def _log_of(self, name: str) -> Path:
        return self._logs / f"{name}.log"
