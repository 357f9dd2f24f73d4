"""Graphs for stored units, which need neither the run's episode files nor its models."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.episodes.unit import Unit
from sbench_ros.runner.domain import claim_domain
from sbench_ros.runner.graph import Graph
from sbench_ros.runner.supervisor import Supervisor
from sbench_ros.world.backends.molmospaces import check_install
from sbench_ros.world.backends.robot_files import find_robot


@contextmanager
def open_graph(
    config: GraphConfig, logs: Path, check: Callable[[], None] = lambda: None
) -> Iterator[Graph]:
    """Open a graph on a free domain. It starts with its first unit.

    `check` is called while a unit runs, and raises to give the unit up.
    """
    if config.settings.world == "molmospaces":
        check_install()
        find_robot(config.settings.robot_dir)
    domain = claim_domain(fall_back=True)
    os.environ.update(domain.environment("localhost"))
    supervisor = Supervisor(config, logs, domain.id, check)
    with domain.claim:
        try:
            yield supervisor
        finally:
            supervisor.stop()


def repriced(unit: Unit, config: GraphConfig) -> Unit:
    """The unit at the graph's prices, less the context's cost, which the original has paid."""
    report = unit.context_report.model_copy(update={"cost": {}})
    return unit.model_copy(update={"prices": config.prices, "context_report": report})
