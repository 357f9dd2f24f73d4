"""The order of a run: check the servers, open the folder, sweep, close, and write the report."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from sbench_ros.config.environment import ignored_variables
from sbench_ros.episodes.unit import Unit
from sbench_ros.runner.context_cache import ContextCache
from sbench_ros.runner.context_progress import FollowedGraph
from sbench_ros.runner.graph import Graph
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.policy import check_policy, check_same_policy
from sbench_ros.runner.preflight import check_graph, served_weights
from sbench_ros.runner.ray.address import check_reachable
from sbench_ros.runner.shared_memory import free_unclaimed_memory
from sbench_ros.runner.sweep import Sweep
from sbench_ros.runner.workers import supervised_graphs
from sbench_ros.scoring.cost import Costs
from sbench_ros.scoring.row import Row
from sbench_ros.storage.run_folder import RunFolder, open_folder
from sbench_ros.storage.step_count import StepCount

OpenGraphs = Callable[[RunFolder], AbstractContextManager[Sequence[Graph]]]

_MOST_JOBS = 100


class RunListener(Protocol):
    """Receives a run's messages and progress."""

    def tell(self, text: str) -> None: ...

    def progress(self, done: int, missing: int) -> AbstractContextManager[Callable[[Row], None]]:
        """A context for the sweep, which gives a function to call with each new row."""

    def context_progress(
        self, unit: Unit, steps: int
    ) -> AbstractContextManager[Callable[[StepCount], None]]:
        """The same for each long context, whose function is called from another thread."""


@dataclass(frozen=True)
class RunResult:
    """How a run ended."""

    rows: list[Row]
    missing: int
    stopped: str  # Why it ended early, if the cost limit or a full disk made it.
    spent: Costs  # By the whole folder, failed units included.
    has_changed: bool
    report_error: str  # Why no report was written, if none was.
    contexts: Mapping[str, int]  # Those that it made, by how.


def missing_rows(plan: Plan) -> int:
    return Sweep(plan.jobs, RunFolder(plan)).missing


def preflight(plan: Plan, tell: Callable[[str], None] = print) -> None:
    """Try the servers, and fetch the robot, if there is work to do. Raises `InputError`."""
    if not missing_rows(plan):
        check_same_policy(plan)
        return
    if ignored := ignored_variables(plan.settings.discovery):
        tell(f"The graph ignores {', '.join(ignored)}; see docs/install.md.")
    check_graph(plan.graph)
    check_policy(plan)


def run_locally(plan: Plan, command: str, listener: RunListener) -> RunResult:
    """Run a plan on this machine. `command` is stored in run.json."""
    preflight(plan, listener.tell)
    return run_on_graphs(plan, command, listener, partial(supervised_graphs, plan, listener.tell))


def run_on_ray(
    plan: Plan, command: str, listener: RunListener, address: str, jobs: int | None
) -> RunResult:
    """Run a plan on a Ray cluster: with `jobs` workers, the settings' number, or one a CPU."""
    if not (missing := missing_rows(plan)):
        return run_locally(plan, command, listener)
    check_reachable(address)
    check_policy(plan)  # The nodes are given what it learns.
    from sbench_ros.runner.ray.cluster import join_cluster
    from sbench_ros.runner.ray.remote_graph import remote_graphs

    with join_cluster(address, plan) as cluster:
        if jobs is None and plan.settings.jobs == 1:
            # In real time a graph's three processes are all busy, and must not be late.
            each = 3 if plan.settings.clock == "realtime" else 1
            room = int(sum(node.cpus // each for node in cluster.nodes))
            jobs = max(1, min(room, missing, _MOST_JOBS))
            plan.graph.settings = plan.settings.model_copy(update={"jobs": jobs})
        plan.renderers = cluster.renderers()
        listener.tell(f"Ray nodes: {len(cluster.nodes)}. Workers: {plan.settings.jobs}.")
        return run_on_graphs(plan, command, listener, partial(remote_graphs, cluster, plan))


def run_on_graphs(
    plan: Plan, command: str, listener: RunListener, open_graphs: OpenGraphs
) -> RunResult:
    """Run the units that the plan's folder lacks, and write its report."""
    if missing_rows(plan):
        plan.weights = served_weights(plan.graph)
    with ExitStack() as stack:
        folder = stack.enter_context(open_folder(plan, command))
        stack.callback(free_unclaimed_memory)
        sweep = Sweep(plan.jobs, folder)
        has_work = bool(sweep.missing)
        not_run = {job.context.arm: job.why_not_run for job in plan.jobs if job.why_not_run}
        notices = [f"{arm} is not run. {why}" for arm, why in not_run.items()]
        if sweep.rows:
            notices.append(f"{len(sweep.rows)} rows are there already; {sweep.missing} to go.")
        listener.tell("\n".join([describe(plan), *folder.notices, *notices]))
        graphs = stack.enter_context(open_graphs(folder))
        cache = ContextCache(plan, listener.tell)
        on_row = stack.enter_context(listener.progress(len(sweep.rows), sweep.missing))
        followed = [FollowedGraph(graph, listener.context_progress) for graph in graphs]
        sweep.run(followed, on_row, cache)
    error = write_report(plan, sweep.missing, has_changed=has_work) if sweep.rows else ""
    spent = folder.spending.cost
    return RunResult(sweep.rows, sweep.missing, sweep.stopped, spent, has_work, error, cache.counts)


def write_report(plan: Plan, missing: int, *, has_changed: bool) -> str:
    """Write the report, and return any error: the rows are safe, so the run must not fail."""
    from sbench_ros.report.comparison import Comparison, ReportedRun  # SciPy is slow to import.
    from sbench_ros.report.files import PAGE, write_page
    from sbench_ros.storage.stored_run import open_run

    steps = {episode.meta.episode: len(episode.context.steps) for episode in plan.episodes}
    try:
        if has_changed or not (plan.out / PAGE).exists():
            run = ReportedRun(open_run(plan.out), context_steps=steps, missing=missing)
            write_page(Comparison([run]), plan.out)
    except Exception as error:
        return str(error) or repr(error)
    return ""


def describe(plan: Plan) -> str:
    """The heading of a run: what it compares, and on how much."""
    settings, rows = plan.settings, sum(len(job.queries) for job in plan.jobs)
    ids = {episode.meta.episode for episode in plan.episodes}
    alone = [s.meta.episode for s in plan.episodes if s.meta.twin not in {*ids, None}]
    episodes = f"Subset: {plan.subset}" if plan.subset else f"Episodes: {len(plan.episodes)}"
    policy = f"Policy: {settings.policy.title}. " if settings.executor == "vla" else ""
    return (
        f"{episodes}. Arms: {', '.join(settings.arm_names)}. "
        f"Agent: {settings.agent}. {policy}Repeats: {settings.repeats}. Rows: {rows}."
    ) + (f"\nWithout their twins, and so in no twin pair: {', '.join(alone)}." if alone else "")
