"""Several warm graphs on one machine, each on a ROS domain of its own."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from sbench_ros.agent.llm.rate_limit import FOLDER_VARIABLE
from sbench_ros.core.errors import InputError
from sbench_ros.core.model import ModelError
from sbench_ros.runner.domain import Domain, claim_domain
from sbench_ros.runner.graph import CheckedLink, Link
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.policy import check_policy
from sbench_ros.runner.preflight import check_agent
from sbench_ros.runner.supervisor import Supervisor
from sbench_ros.storage.run_folder import RunFolder
from sbench_ros.world.backends.robot_files import find_robot


@dataclass(frozen=True)
class Workers:
    domains: list[Domain]
    graphs: list[Supervisor]


def check_means(plan: Plan) -> None:
    """Raise `InputError` unless this machine has the servers, keys and robot that a graph needs."""
    try:
        check_agent(plan)
        if "rewards/" + plan.settings.progress.reward in plan.extensions:
            plan.reasoner(privileged=False).build_reward()
    except ModelError as error:
        raise InputError(str(error)) from None
    if plan.settings.world == "molmospaces":
        find_robot(plan.settings.robot_dir)
    check_policy(plan)


@contextmanager
def open_workers(
    plan: Plan, folder: RunFolder, link_to: Callable[[int], Link]
) -> Iterator[Workers]:
    """A graph starts with its first unit, so a worker that gets none costs nothing."""
    with ExitStack() as stack:
        workers = Workers([], [])
        for number in range(plan.settings.jobs):
            # An external agent looks where ROS_DOMAIN_ID says, so another domain will not do.
            domain = claim_domain(fall_back=not plan.is_external)
            stack.enter_context(domain.claim)

            def connect(domain: Domain = domain) -> Link:
                return CheckedLink(link_to(domain.id), folder.spending.check)

            graph = Supervisor(plan, folder.logs_of(number), domain.id, connect)
            stack.callback(graph.stop)
            workers.domains.append(domain)
            workers.graphs.append(graph)
        os.environ.update(workers.domains[0].environment(plan.settings.discovery))
        if plan.settings.jobs > 1:
            os.environ[FOLDER_VARIABLE] = str(folder.pauses)
        yield workers
