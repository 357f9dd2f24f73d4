"""The flags of `house`."""

from pathlib import Path
from typing import Annotated

import typer

from sbench_ros.cli.flags.options import option
from sbench_ros.cli.terminal import exit_status

_House = Annotated[
    str, typer.Argument(help="An episode file, a scene's XML file, or DATASET/SPLIT/INDEX.")
]
house_commands = typer.Typer(
    help="Look at a house, to write episodes for it.", no_args_is_help=True
)


@house_commands.command()
def show(
    house: _House,
    out: Annotated[Path | None, option("Where to draw the plan. Default: NAME.png.", "PNG")] = None,
    categories: Annotated[str | None, option("More categories, for a scene.", "FILE")] = None,
) -> None:
    """Print a house's rooms, receptacles and objects, and draw its floor plan."""
    from sbench_ros.cli._house import show_house

    raise typer.Exit(exit_status(lambda: show_house(house, out, categories)))


@house_commands.command()
def export(
    episode: Annotated[str, typer.Argument(help="An episode with a generated house.")],
    out: Annotated[Path, option("The scene's file. Its metadata goes beside it.", "XML")],
) -> None:
    """Write an episode's house, without its objects, in MolmoSpaces' scene format."""
    from sbench_ros.cli._house import export_scene

    raise typer.Exit(exit_status(lambda: export_scene(episode, out)))
