"""The flags of `run`, `doctor` and `bench`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from sbench_ros.cli.flags.options import (
    ApiKeyEnv,
    PolicyJoints,
    PolicyName,
    RobotDir,
    option,
    switch,
)
from sbench_ros.cli.terminal import exit_status


def run(
    episodes: Annotated[
        list[str] | None,
        typer.Argument(help="Episode files, folders of them, or a named suite. Default: demo."),
    ] = None,
    out: Annotated[Path | None, option("The run folder. Default: one under runs/.", "DIR")] = None,
    arms: Annotated[str | None, option("Memories to compare, such as blind,notes.")] = None,
    memory_budget: Annotated[
        int | None, option("The most tokens of memory that the planner is shown.", "N")
    ] = None,
    agent: Annotated[
        str | None,
        option("What decides: reference, explorer, embedding, openai, openral or external."),
    ] = None,
    model: Annotated[str | None, option("The model's name, for --agent openai.")] = None,
    base_url: Annotated[str | None, option("The model server, ending in /v1.", "URL")] = None,
    api_key_env: ApiKeyEnv = None,
    perception: Annotated[str | None, option("camera, detector, or auto: by agent.")] = None,
    planner: Annotated[str | None, option("stepwise, plan-first or ledger.")] = None,
    clock: Annotated[str | None, option("lockstep or realtime.")] = None,
    world: Annotated[str | None, option("builtin or molmospaces.")] = None,
    robot_dir: RobotDir = None,
    executor: Annotated[str | None, option("instant, scripted or vla.")] = None,
    policy_url: Annotated[str | None, option("For vla: the policy server.", "URL")] = None,
    policy_name: PolicyName = None,
    policy_joints: PolicyJoints = None,
    navigation: Annotated[
        str | None, option("teleport, drive, external, or auto: by executor.")
    ] = None,
    config: Annotated[Path | None, option("A settings file, or a preset's name.", "FILE")] = None,
    seed: Annotated[int | None, option("Seeds the agent.")] = None,
    repeats: Annotated[int | None, option("How often to run each episode with each arm.")] = None,
    limit: Annotated[int | None, option("Run a subset of at most N episodes.", "N")] = None,
    jobs: Annotated[int | None, option("How many graphs work at once.", "N")] = None,
    ray: Annotated[str | None, option("Work on the Ray cluster at HOST:PORT.", "ADDRESS")] = None,
    max_cost: Annotated[float | None, option("Stop once the folder has spent this.", "USD")] = None,
    bags: Annotated[str | None, option("Keep all, or only those of failed queries.")] = None,
    cache: Annotated[
        str | None, option("What to share with other runs: all, recordings or none.")
    ] = None,
    server_moved: Annotated[
        bool, switch("--server-moved", "Resume a run whose server only has a new address.")
    ] = False,
    dry_run: Annotated[
        bool, switch("--dry-run", "Check the input, and estimate calls and cost.")
    ] = False,
) -> None:
    """Compare memory arms on episodes. The same command again does only what is missing."""
    flags = dict(locals())
    from sbench_ros.cli.run_command import run_command

    def command() -> int:
        typed = shlex.join(["sbench", *sys.argv[1:]])
        flags["episodes"] = flags["episodes"] or None
        return int(not run_command(typed, **flags).is_complete)

    raise typer.Exit(exit_status(command))


def doctor(
    world: Annotated[str | None, option("builtin or molmospaces.")] = None,
    robot_dir: RobotDir = None,
    house: Annotated[str | None, option("The house to load, as for `house show`.")] = None,
    config: Annotated[Path | None, option("The run's settings file, or preset.", "FILE")] = None,
    policy: Annotated[
        str | None,
        typer.Option(
            "--policy", "--policy-url", help="Try one call to this policy server.", metavar="URL"
        ),
    ] = None,
    protocol: Annotated[str | None, option("The policy's: openpi or molmospaces.")] = None,
    policy_joints: PolicyJoints = None,
) -> None:
    """Try each thing that a run needs, and say what is missing."""
    from sbench_ros.cli._doctor import examine

    served = {"url": policy, "protocol": protocol, "joints": policy_joints}
    raise typer.Exit(exit_status(lambda: examine(config, world, robot_dir, house, served)))


def bench(
    as_json: Annotated[bool, switch("--json", "Print the figures as JSON.")] = False,
    only: Annotated[
        str | None,
        option("Some measurements, such as tick,write,sweep.", "NAMES"),
    ] = None,
    suite: Annotated[str | None, option("The sweep's suite. Default: standard.", "NAME")] = None,
    robot_dir: Annotated[str | None, option("The robot for MolmoSpaces.", "DIR")] = None,
    release: Annotated[
        str | None, option("An earlier release's sbench, as a peer.", "PATH")
    ] = None,
) -> None:
    """Measure the harness's speed, beside its peers where they are installed."""
    from sbench_ros.cli._bench import run_bench

    raise typer.Exit(exit_status(lambda: run_bench(as_json, only, robot_dir, suite, release)))


def check_arm(
    arms: Annotated[
        list[str] | None,
        typer.Argument(help="Names of arms, or module:Class. Default: those of --config."),
    ] = None,
    config: Annotated[Path | None, option("A settings file, for the options.", "FILE")] = None,
    perception: Annotated[str | None, option("camera or detector. Default: detector.")] = None,
) -> None:
    """Try an arm in seconds, with no graph and no model."""
    from sbench_ros.cli._check_arm import check_arms

    raise typer.Exit(exit_status(lambda: check_arms(arms, config, perception)))


def recall(
    suites: Annotated[list[str], typer.Argument(help="Named suites, folders or episode files.")],
    arms: Annotated[
        str | None, option("Memories without a writer. Default: history,retrieval.")
    ] = None,
    config: Annotated[
        Path | None, option("A settings file, for arms with options.", "FILE")
    ] = None,
    budgets: Annotated[str, option("The most tokens that an arm may show.", "N,N")] = "2000,8000",
    limit: Annotated[int | None, option("At most so many episodes of each suite.", "N")] = None,
    out: Annotated[Path | None, option("A new folder for the figure and the rows.", "DIR")] = None,
) -> None:
    """Measure how often arms show a query's evidence, with no graph and no model."""
    flags = dict(locals())
    from sbench_ros.cli._recall import show_recall

    raise typer.Exit(exit_status(lambda: show_recall(**flags)))
