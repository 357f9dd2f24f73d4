"""The flags of `generate`, `validate`, `import` and `schema`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from sbench_ros.cli.flags.options import RobotDir, option
from sbench_ros.cli.terminal import exit_status


def generate(
    out: Annotated[Path, option("A new or empty folder.", "DIR")],
    family: Annotated[
        str | None,
        option(
            "finding, resuming, restoring, routine, one of routine's subfamilies, all, or life."
        ),
    ] = None,
    houses: Annotated[int | None, option("How many houses. Default: 2.", "N")] = None,
    seed: Annotated[int | None, option("The same seed gives the same files. Default: 0.")] = None,
    distractors: Annotated[
        int | None, option("Unrelated subgoals before the queries, 0 to 200. Default: 2.", "N")
    ] = None,
    days: Annotated[int | None, option("The length of a life, 1 to 365. Default: 1.", "N")] = None,
    split: Annotated[
        str | None, option("train keeps a life apart from every test suite. Default: test.")
    ] = None,
    scene: Annotated[
        str | None, option("Set the episodes in a scene's XML file, or DATASET/SPLIT/INDEX.")
    ] = None,
    suite: Annotated[
        str | None, option("Write a named suite instead, such as smoke.", "NAME")
    ] = None,
) -> None:
    """Write a suite of episodes, with twins, and queries.jsonl."""
    flags = dict(locals())
    from sbench_ros.cli._generate import generate_suite

    raise typer.Exit(exit_status(lambda: generate_suite(**flags)))


def validate(
    episodes: Annotated[
        list[str] | None, typer.Argument(help="Episode files, folders, or a named suite.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Use neither physics nor pixels.")] = False,
    houses: Annotated[
        int | None, option("With --quick and no suite: generate so many houses.", "N")
    ] = None,
    family: Annotated[str | None, option("As in generate.")] = None,
    seed: Annotated[int | None, option("As in generate.")] = None,
    distractors: Annotated[int | None, option("As in generate.", "N")] = None,
    days: Annotated[int | None, option("As in generate.", "N")] = None,
    split: Annotated[str | None, option("As in generate.")] = None,
    out: Annotated[
        Path | None, option("Keep the recorded contexts here, to use them again.", "DIR")
    ] = None,
    world: Annotated[str | None, option("builtin or molmospaces.")] = None,
    robot_dir: RobotDir = None,
) -> None:
    """Check that a suite can be solved with memory, and by no shortcut."""
    flags = dict(locals())
    from sbench_ros.cli._validate import validate_suite

    raise typer.Exit(exit_status(lambda: validate_suite(**flags)))


imports = typer.Typer(help="Turn another benchmark's data into episodes.", no_args_is_help=True)


@imports.command()
def tidybot(
    file: Annotated[Path, typer.Argument(help="TidyBot's scenarios.yml.")],
    out: Annotated[Path, option("A new or empty folder.", "DIR")],
) -> None:
    """Seen placements become the context, and each unseen object a query."""
    from sbench_ros.cli._import import import_tidybot

    raise typer.Exit(exit_status(lambda: import_tidybot(file, out)))


def schema() -> None:
    """Print the JSON Schema of the episode file."""
    from sbench_ros.episodes import episode_schema

    print(json.dumps(episode_schema(), indent=2))
