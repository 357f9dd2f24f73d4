"""The flags of `cache`."""

from typing import Annotated

import typer

from sbench_ros.cli.flags.options import option, switch
from sbench_ros.cli.terminal import exit_status

cache_commands = typer.Typer(invoke_without_command=True)


@cache_commands.callback()
def show(context: typer.Context) -> None:
    """Show the size of the cache that runs share, or prune it."""
    from sbench_ros.cli._cache import show_cache

    if context.invoked_subcommand is None:
        raise typer.Exit(exit_status(show_cache))


@cache_commands.command()
def prune(
    days: Annotated[
        float | None, option("Drop what has not been used for so long. Default: 30.", "N")
    ] = None,
    max_size: Annotated[
        float | None, option("Drop the least recently used until the rest fits.", "GB")
    ] = None,
    everything: Annotated[bool, switch("--all", "Drop every entry.")] = False,
) -> None:
    """Drop entries. Run folders lose nothing, and a run may be using the cache."""
    from sbench_ros.cli._cache import prune_cache

    raise typer.Exit(exit_status(lambda: prune_cache(0 if everything else days, max_size)))
