"""`sbench run`."""

import json
import shlex
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console

from sbench_ros.cli._estimate import show_estimate
from sbench_ros.cli._progress import progress
from sbench_ros.cli.terminal import printable
from sbench_ros.config.environment import check_environment, ignored_variables
from sbench_ros.config.settings import WITHOUT_MODEL, load_settings
from sbench_ros.core.errors import InputError
from sbench_ros.report.closing_table import closing_table, cost_line
from sbench_ros.runner.domain import Domain
from sbench_ros.runner.graph import Graph, Link
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.policy import check_policy, check_same_policy, recall_policy
from sbench_ros.runner.ray.address import check_reachable
from sbench_ros.runner.sweep import Sweep
from sbench_ros.runner.workers import check_means, open_workers
from sbench_ros.storage.run_folder import RunFolder, check_folder, open_folder

_MOST_JOBS = 100


def make_plan(
    config: Path | None,
    out: Path | None,
    *,
    model: str | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    policy_url: str | None = None,
    policy_name: str | None = None,
    policy_joints: str | None = None,
    server_moved: bool = False,
    **flags: Any,
) -> Plan:
    """Read and check all the input. Nothing is written, started or contacted."""
    named = {"name": model, "base_url": base_url, "api_key_env": api_key_env}
    endpoint = {key: value for key, value in named.items() if value}
    served = {"url": policy_url, "name": policy_name, "joints": policy_joints}
    policy = {key: value for key, value in served.items() if value is not None} or None
    settings = load_settings(config, {**flags, "model": endpoint or None, "policy": policy})
    if policy and settings.executor != "vla":
        raise InputError(f"the {settings.executor} executor uses no policy; add --executor vla")
    if endpoint and settings.agent in WITHOUT_MODEL:
        raise InputError(f"the {settings.agent} agent uses no model; add --agent openai")
    if settings.agent == "openai" and not settings.model.name:
        raise InputError("--agent openai needs --model, or model.name in a settings file")
    if settings.agent == "external" and settings.planner != "stepwise":
        raise InputError(f"an external agent plans for itself, and not with {settings.planner}")
    if settings.jobs > 1 and "external" in (settings.agent, settings.navigation):
        raise InputError("--jobs: an external agent or navigation server can serve only one graph")
    check_environment(settings.discovery)  # Before the plan, which may import MuJoCo.
    plan = Plan(settings, out, server_moved=server_moved)
    if all(map(plan.why_not_run, settings.arms)):
        raise InputError(f"--arms {settings.arms[0]}: {plan.why_not_run(settings.arms[0])}")
    recall_policy(plan)
    check_folder(plan)
    if settings.max_cost is not None and plan.prices is not None:
        _require_prices(plan)
    return plan


def _require_prices(plan: Plan) -> None:
    for role, endpoint in plan.endpoints.items():
        name = endpoint.name
        if name in plan.settings.prices or (role == "judge" and not plan.watches):
            continue
        if not name:
            raise InputError("--max-cost needs --model, and that model's entry under prices")
        entry = f"prices: {{{json.dumps(name)}: {{prompt: USD, completion: USD}}}}"
        raise InputError(
            f"--max-cost: {name!r}, the {role}'s model, has no price. "
            f"In a settings file, give its dollars for a million tokens: {entry}"
        )


def show_plan(plan: Plan) -> int:
    print(_heading(plan))
    for episode in plan.episodes:
        queries = ", ".join(f"{query.id} ({query.budget})" for query in episode.queries)
        print(f"{episode.meta.episode}: {queries}")
    print("Each query's budget of skills is in brackets. Nothing was run.")
    show_estimate(plan)
    return 0


def preflight(plan: Plan) -> None:
    """Ask the model's server, and fetch the robot, only if there is work to do."""
    if Sweep(plan.jobs, RunFolder(plan)).missing:
        if ignored := ignored_variables(plan.settings.discovery):
            print(f"The graph ignores {', '.join(ignored)}; see docs/install.md.", flush=True)
        check_means(plan)
    else:
        check_same_policy(plan)


def run_supervised(plan: Plan, command: str) -> int:
    def link_to(domain: int) -> Link:
        from sbench_ros.nodes.runner_link import RunnerLink  # While the graph's processes start.

        return RunnerLink(domain)

    @contextmanager
    def supervised(folder: RunFolder) -> Iterator[Sequence[Graph]]:
        with open_workers(plan, folder, link_to) as workers:
            ids = ", ".join(str(domain.id) for domain in workers.domains)
            subject = "graph is" if len(workers.domains) == 1 else "graphs are"
            print(f"The {subject} on ROS_DOMAIN_ID={ids}.", flush=True)
            if plan.is_external:
                print(invitation(plan, workers.domains[0]), flush=True)
            yield workers.graphs

    preflight(plan)
    return sweep(plan, command, supervised)


def run_on_ray(plan: Plan, command: str, address: str, jobs: int | None) -> int:
    """Unless `jobs` or the settings give a number, each CPU of the cluster gets a worker."""
    if not (missing := Sweep(plan.jobs, RunFolder(plan)).missing):
        return run_supervised(plan, command)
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
            plan.settings = plan.settings.model_copy(update={"jobs": jobs})
        print(f"Ray nodes: {len(cluster.nodes)}. Workers: {plan.settings.jobs}.", flush=True)
        return sweep(plan, command, partial(remote_graphs, cluster, plan))


def invitation(plan: Plan, domain: Domain) -> str:
    """What to tell the user of an external agent."""
    words = [f"{k}={shlex.quote(v)}" for k, v in domain.exports(plan.settings.discovery).items()]
    wait = f"{plan.settings.external_wait_s:g} s"
    return f"Your node has {wait} to appear. Start it with:\n  export {' '.join(words)}"


def sweep(
    plan: Plan,
    command: str,
    graph_for: Callable[[RunFolder], AbstractContextManager[Sequence[Graph]]],
) -> int:
    """Do what the plan's folder lacks, and print the table. Returns the exit status."""
    _interrupt_once()
    with open_folder(plan, command) as folder:
        work = Sweep(plan.jobs, folder)
        has_work = bool(work.missing)
        print(_heading(plan), flush=True)
        not_run = {job.context.arm: job.why_not_run for job in plan.jobs if job.why_not_run}
        folder.notices += [f"{arm} is not run. {why}" for arm, why in not_run.items()]
        for line in "\n".join(folder.notices).splitlines():
            print(printable(line), flush=True)
        if work.rows:
            print(f"{len(work.rows)} rows are there already; {work.missing} to go.")
        with graph_for(folder) as graphs, progress(len(work.rows), work.missing) as on_row:
            work.run(graphs, on_row)
    table, notes = closing_table(work.rows)
    if plan.settings.agent in WITHOUT_MODEL:
        notes.append(
            f"The {plan.settings.agent} agent checks the instrument, and says nothing about models."
        )
    if plan.subset:
        notes.append(f"This is a subset, {plan.subset}, and not the suite's result.")
    if plan.is_external:
        notes.append("The arms are labels that the external agent was given.")
    if spent := folder.spending.cost:
        notes.append(f"Spent in this folder, failed units included: {cost_line(spent)}.")
    if work.stopped:
        notes += [f"{work.missing} rows are missing.", work.stopped]
    print()
    Console().print(table)
    lines = map(printable, "\n".join(notes).split("\n"))
    print("", *lines, f"Rows: {plan.out / 'results.jsonl'}", sep="\n")
    from sbench_ros.cli._report import close_run  # Late, or SciPy would slow --dry-run too.

    steps = {episode.meta.episode: len(episode.context.steps) for episode in plan.episodes}
    close_run(plan.out, steps, has_work, work.missing)
    return int(bool(work.stopped) or any(row.status == "error" for row in work.rows))


def _interrupt_once() -> None:
    """Any signal to end is a Ctrl-C. A second, as launch sends, must not cut the tidying short."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
        numbers.append(signal.SIGHUP)

    def interrupt(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in numbers:
        signal.signal(number, interrupt)


def _heading(plan: Plan) -> str:
    settings, rows = plan.settings, sum(len(job.queries) for job in plan.jobs)
    ids = {episode.meta.episode for episode in plan.episodes}
    alone = [s.meta.episode for s in plan.episodes if s.meta.twin not in {*ids, None}]
    episodes = f"Subset: {plan.subset}" if plan.subset else f"Episodes: {len(plan.episodes)}"
    policy = f"Policy: {settings.policy.title}. " if settings.executor == "vla" else ""
    return (
        f"{episodes}. Arms: {', '.join(settings.arms)}. "
        f"Agent: {settings.agent}. {policy}Repeats: {settings.repeats}. Rows: {rows}."
    ) + (f"\nWithout their twins, and so in no twin pair: {', '.join(alone)}." if alone else "")
