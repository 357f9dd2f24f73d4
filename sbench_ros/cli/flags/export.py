"""The flags of `export`."""

from pathlib import Path
from typing import Annotated

import typer

from sbench_ros.cli.flags.options import RobotDir, option, switch
from sbench_ros.cli.terminal import exit_status


def export(
    sources: Annotated[
        list[str],
        typer.Argument(help="A run folder; or episode files, folders or a suite, to run first."),
    ],
    out: Annotated[Path | None, option("A new folder. Default: NAME-FORMAT.", "DIR")] = None,
    format: Annotated[
        str, option("parquet (the default), or lerobot for scripted demonstrations.")
    ] = "parquet",
    split: Annotated[
        str | None, option("For parquet: the name of its one split. Default: test.", "NAME")
    ] = None,
    failed: Annotated[bool, switch("--failed", "For lerobot: keep skills that failed.")] = False,
    perception: Annotated[str | None, option("For a suite: camera, or detector (default).")] = None,
    limit: Annotated[int | None, option("For a suite: at most N episodes.", "N")] = None,
    jobs: Annotated[int | None, option("For a suite: how many graphs work at once.", "N")] = None,
    config: Annotated[Path | None, option("For a suite: a settings file.", "FILE")] = None,
    robot_dir: RobotDir = None,
) -> None:
    """Write contexts, requests and frames as Parquet, or demonstrations for LeRobot."""
    flags = dict(locals())
    from sbench_ros.cli._export import ExportFlags, run_export

    raise typer.Exit(exit_status(lambda: run_export(ExportFlags(**flags))))
