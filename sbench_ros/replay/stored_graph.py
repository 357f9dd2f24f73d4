"""Graphs for stored units, which need neither the run's episode files nor its models."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from sbench_ros.agent.baselines.external import EXTERNAL
from sbench_ros.config.settings import Settings
from sbench_ros.runner.domain import claim_domain
from sbench_ros.runner.graph import Graph, Link
from sbench_ros.runner.plan import Plan, Process
from sbench_ros.runner.supervisor import Supervisor
from sbench_ros.world.backends.molmospaces import check_install
from sbench_ros.world.backends.robot_files import find_robot

Connect = Callable[[], Link]


class StoredPlan(Plan):
    """It has no jobs. `swaps` replaces processes: by another with more parameters, or by none."""

    def __init__(self, settings: Settings, out: Path, swaps: Mapping[str, Process | None]) -> None:
        self.settings, self.out, self._swaps = settings, out, swaps
        self.is_external = settings.agent == EXTERNAL
        self.extensions, self.episodes, self.subset = {}, [], None
        if settings.world == "molmospaces":
            check_install()
            find_robot(settings.robot_dir)

    def processes(self, *, privileged: bool) -> list[Process]:
        processes = []
        for usual in super().processes(privileged=privileged):
            if swap := self._swaps.get(usual.executable, usual):
                processes.append(Process(swap.executable, usual.parameters | swap.parameters))
        return processes


@contextmanager
def open_graph(plan: Plan, logs: Path, connect: Connect) -> Iterator[Graph]:
    """On a free domain. It starts with its first unit."""
    domain = claim_domain(fall_back=True)
    os.environ.update(domain.environment("localhost"))
    supervisor = Supervisor(plan, logs, domain.id, connect)
    with domain.claim:
        try:
            yield supervisor
        finally:
            supervisor.stop()
