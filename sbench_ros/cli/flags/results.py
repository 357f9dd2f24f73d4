"""The flags of `report` and `memory`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from sbench_ros.cli.flags.options import ApiKeyEnv, option
from sbench_ros.cli.terminal import exit_status


def report(
    runs: Annotated[
        list[Path], typer.Argument(help="Run or matrix folders. Several are compared.")
    ],
    out: Annotated[
        Path | None, option("Default: the run's folder, or comparison/ for several.", "DIR")
    ] = None,
    pages: Annotated[
        str | None, option("How many queries get a page, or all. Default: 300.", "N")
    ] = None,
    query: Annotated[
        list[str] | None, option("Also a page for this EPISODE/ARM/REPEAT/QUERY; * is any.", "ID")
    ] = None,
    judge_model: Annotated[str | None, option("A model to judge free-text notes.", "NAME")] = None,
    base_url: Annotated[str | None, option("The judge's server, ending in /v1.", "URL")] = None,
    api_key_env: ApiKeyEnv = None,
) -> None:
    """Write a run's tables as HTML, Markdown, CSV and LaTeX, and a page for each query."""
    from sbench_ros.cli._report import report as write

    command = partial(write, runs, out, pages, query or (), judge_model, base_url, api_key_env)
    raise typer.Exit(exit_status(command))


memory_commands = typer.Typer(help="Look at what an arm has stored.", no_args_is_help=True)


@memory_commands.command("show")
def show_stored(
    file: Annotated[
        Path, typer.Argument(help="A memory file, a memory folder or a unit's folder.")
    ],
) -> None:
    """Print a memory."""
    from sbench_ros.cli._memory import show_memory

    raise typer.Exit(exit_status(partial(show_memory, file)))
