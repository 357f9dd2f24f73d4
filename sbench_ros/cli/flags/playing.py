"""The flags of `play`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sbench_ros.cli.flags.options import option, switch
from sbench_ros.cli.terminal import exit_status


def play(
    episodes: Annotated[
        list[str] | None,
        typer.Argument(help="Episode files, folders of them, or a named suite. Default: demo."),
    ] = None,
    player: Annotated[
        int, option("Your number, 1 by default. Odd and even ones get opposite twins.", "N")
    ] = 1,
    unaided: Annotated[
        bool, switch("--unaided", "Hide a context once its first query has begun.")
    ] = False,
    out: Annotated[Path | None, option("The run folder. Default: one under runs/.", "DIR")] = None,
    limit: Annotated[int | None, option("Share out at most N episodes.", "N")] = None,
    perception: Annotated[str | None, option("camera or detector. Default: camera.")] = None,
    config: Annotated[Path | None, option("A settings file, for the world.", "FILE")] = None,
    port: Annotated[int, option("The port on 127.0.0.1. Default: any free one.", "N")] = 0,
) -> None:
    """Play a suite yourself in a browser, for a human's score."""
    flags: dict[str, Any] = locals() | {"episodes": episodes or None}
    from sbench_ros.cli import _play

    raise typer.Exit(exit_status(lambda: _play.play(**flags)))
