"""The graphs on this machine that run a sweep's units, each on a ROS domain of its own."""

import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sbench_ros.agent.baselines.external import EXTERNAL
from sbench_ros.agent.llm.rate_limit import FOLDER_VARIABLE
from sbench_ros.config.settings import Settings
from sbench_ros.episodes.unit import Unit
from sbench_ros.protocol.failures import UnitFailedError
from sbench_ros.runner.domain import Domain, claim_domain
from sbench_ros.runner.graph import Graph, Watchdog
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.supervisor import Supervisor
from sbench_ros.storage.run_folder import RunFolder


@contextmanager
def supervised_graphs(
    plan: Plan, tell: Callable[[str], None], folder: RunFolder
) -> Iterator[list[Graph]]:
    """One graph for each of `jobs`. A graph starts with its first unit."""
    settings, is_external = plan.settings, plan.settings.agent == EXTERNAL
    with ExitStack() as stack:
        domains: list[Domain] = []
        graphs: list[Graph] = []
        for number in range(settings.jobs):
            # An external agent looks where ROS_DOMAIN_ID says, so another domain will not do.
            domains.append(domain := claim_domain(fall_back=not is_external))
            stack.enter_context(domain.claim)
            graph = Supervisor(plan.graph, folder.logs_of(number), domain.id, folder.spending.check)
            stack.callback(graph.stop)
            graphs.append(graph)
        # Before the update, after which the shell's variables to be cleared can no longer be told.
        notice = external_agent_notice(settings, domains[0])
        os.environ.update(domains[0].environment(settings.discovery))
        if settings.jobs >= len(os.sched_getaffinity(0)):
            os.environ.setdefault("LP_NUM_THREADS", "0")  # Mesa's threads would find no idle core.
        if settings.jobs > 1:
            os.environ[FOLDER_VARIABLE] = str(folder.pauses)
        ids = ", ".join(str(domain.id) for domain in domains)
        tell(f"The {'graphs are' if settings.jobs > 1 else 'graph is'} on ROS_DOMAIN_ID={ids}.")
        if is_external:
            tell(notice)
        yield graphs


def external_agent_notice(settings: Settings, domain: Domain) -> str:
    """The message that tells the user how to start an external agent."""
    words = [f"{k}={shlex.quote(v)}" for k, v in domain.exports(settings.discovery).items()]
    wait = f"{settings.external_wait_s:g} s"
    return f"Your node has {wait} to appear. Start it with:\n  export {' '.join(words)}"


@contextmanager
def launched_graph(plan: Plan, folder: RunFolder) -> Iterator[list[Graph]]:
    """The graph that `ros2 launch` has started."""
    from sbench_ros.nodes.runner_link import RunnerLink

    with closing(RunnerLink()) as link:
        yield [_LaunchedGraph(link.run, plan.graph.patience_s, folder.spending.check)]


@dataclass
class _LaunchedGraph:
    """A graph whose processes launch owns, so that after a fault they cannot be restarted."""

    run_unit: Callable[..., None]
    timeout_s: float
    check: Callable[[], None]
    fault: UnitFailedError | None = None

    def run(self, unit: Unit, folder: Path, context: Path) -> None:
        if self.fault:
            raise self.fault
        try:
            self.run_unit(unit, folder, context, Watchdog(folder, self.timeout_s), self.check)
        except UnitFailedError as failure:
            self.fault = None if failure.outcome else failure
            raise
