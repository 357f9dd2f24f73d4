"""The flags of `sbench replay` and `sbench diagnose`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from sbench_ros.cli._replay_flags import DiagnoseFlags, ReplayFlags
from sbench_ros.cli.flags.options import (
    ApiKeyEnv,
    PolicyJoints,
    PolicyName,
    RobotDir,
    option,
    switch,
)
from sbench_ros.cli.terminal import exit_status


def replay(
    run: Annotated[Path, typer.Argument(help="A run folder, or a bag's.")],
    query: Annotated[
        str | None, typer.Argument(help="EPISODE/ARM/REPEAT/QUERY. Without it, they are listed.")
    ] = None,
    failed: Annotated[bool, switch("--failed", "Only the failed queries.")] = False,
    context: Annotated[bool, switch("--context", "The query's context, in its place.")] = False,
    rate: Annotated[float | None, option("How many times as fast as it ran. Default: 1.")] = None,
    loop: Annotated[bool, switch("--loop", "Publish again and again, until Ctrl-C.")] = False,
    video: Annotated[Path | None, option("Write a video, such as a.mp4.", "FILE")] = None,
    verify: Annotated[
        bool, switch("--verify", "Score and simulate again. Exits 1 on any difference.")
    ] = False,
    no_simulation: Annotated[
        bool, switch("--no-simulation", "For --verify and --video: use the bags alone.")
    ] = False,
    ticks: Annotated[bool, switch("--ticks", "List the query's ticks.")] = False,
    fork: Annotated[int | None, option("Decide afresh from this tick on.", "TICK")] = None,
    save_memory: Annotated[
        Path | None, option("For --fork: only write the memory of that tick.", "DIR")
    ] = None,
    memory: Annotated[Path | None, option("For --fork: an edited memory.", "PATH")] = None,
    agent: Annotated[str | None, option("For --fork: another agent.")] = None,
    model: Annotated[str | None, option("For --fork: another model.")] = None,
    base_url: Annotated[str | None, option("For --fork: another model server.", "URL")] = None,
    api_key_env: ApiKeyEnv = None,
    config: Annotated[
        Path | None, option("For --fork: take agent, models and prices from this.", "FILE")
    ] = None,
    policy_url: Annotated[str | None, option("For --fork: another policy server.", "URL")] = None,
    policy_name: PolicyName = None,
    policy_joints: PolicyJoints = None,
    robot_dir: Annotated[str | None, option("For molmospaces: the robot.", "DIR")] = None,
    export: Annotated[
        Path | None, option("Write a whole copy: the bag with its frames, prompts, memory.", "DIR")
    ] = None,
    recover: Annotated[
        bool, switch("--recover", "Write whole copies of bags that were cut off.")
    ] = False,
    out: Annotated[Path | None, option("For --fork and --recover: a new folder.", "DIR")] = None,
) -> None:
    """List a run's queries, and publish, film, export, verify or fork them."""
    request = ReplayFlags(**locals())
    from sbench_ros.cli._replaying import run_replay

    command = shlex.join(["sbench", *sys.argv[1:]])
    raise typer.Exit(exit_status(lambda: run_replay(request, command)))


def diagnose(
    run: Annotated[Path, typer.Argument(help="A run folder.")],
    yes: Annotated[bool, switch("--yes", "Spend the estimated cost without asking.")] = False,
    max_cost: Annotated[
        float | None, option("Stop once diagnosing this run has cost so much.", "USD")
    ] = None,
    base_url: Annotated[str | None, option("The server of the run's model.", "URL")] = None,
    api_key_env: ApiKeyEnv = None,
    config: Annotated[
        Path | None, option("Take the models' servers and prices from this.", "FILE")
    ] = None,
    policy_url: Annotated[str | None, option("For vla: the policy's server.", "URL")] = None,
    robot_dir: RobotDir = None,
) -> None:
    """Decide undecided causes, by asking each such query again with its evidence supplied."""
    flags = DiagnoseFlags(**locals())
    from sbench_ros.cli._diagnosing import run_diagnose

    raise typer.Exit(exit_status(lambda: run_diagnose(flags)))
