"""Puts the commands together."""

from importlib import metadata
from typing import Annotated

import typer

from sbench_ros.cli.flags.cache import cache_commands
from sbench_ros.cli.flags.episodes import generate, imports, schema, validate
from sbench_ros.cli.flags.export import export
from sbench_ros.cli.flags.houses import house_commands
from sbench_ros.cli.flags.playing import play
from sbench_ros.cli.flags.replay import diagnose, replay
from sbench_ros.cli.flags.results import memory_commands, report
from sbench_ros.cli.flags.running import bench, check_arm, doctor, recall, run

app = typer.Typer(
    help="Measure whether a robot agent's memory helps it act.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    run,
    report,
    diagnose,
    doctor,
    generate,
    validate,
    check_arm,
    recall,
    replay,
    play,
    export,
    schema,
    bench,
):
    app.command()(command)
app.add_typer(imports, name="import")
app.add_typer(house_commands, name="house")
app.add_typer(memory_commands, name="memory")
app.add_typer(cache_commands, name="cache")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"sbench_ros {metadata.version('sbench_ros')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    pass


def main() -> None:
    app(prog_name="sbench")
