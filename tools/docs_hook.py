"""The MkDocs hook that adds the top-level pages to the site, and generates reference from the code.

A line `<!-- generated: NAME -->` in a page is replaced by the section of that name in `SECTIONS`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files
from typer.main import get_command

from sbench_ros.cli._app import app
from sbench_ros.cli.launch import ARGUMENTS
from sbench_ros.core.catalogue import COLORS, OBJECT_KINDS, RECEPTACLE_KINDS
from sbench_ros.episodes import episode_schema

ROOT = Path(__file__).parents[1]
TOP_LEVEL_PAGES = {
    "README.md": "index.md",
    "CHANGELOG.md": "CHANGELOG.md",
    "CONTRIBUTING.md": "CONTRIBUTING.md",
}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the top-level pages. On the site they stand beside the others, so links lose `docs/`."""
    for source, name in TOP_LEVEL_PAGES.items():
        text = (ROOT / source).read_text("utf-8").replace("](docs/", "](")
        files.append(File.generated(config, name, content=text))
    return files


def on_page_markdown(markdown: str, **_: Any) -> str:
    """Fill in a page's generated sections."""

    def section(marker: re.Match[str]) -> str:
        if marker[1] not in SECTIONS:
            raise PluginError(f"no generated section {marker[1]!r}. Valid: {', '.join(SECTIONS)}")
        return "\n\n".join(SECTIONS[marker[1]]())

    return re.sub(r"^<!-- generated: (.*) -->$", section, markdown, flags=re.MULTILINE)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines
    )


def _listing(path: Path, language: str) -> str:
    return f"```{language}\n{path.read_text('utf-8').rstrip()}\n```"


def _commands(command: Any, name: str) -> Iterator[str]:
    if hasattr(command, "commands"):
        for word, subcommand in command.commands.items():
            yield from _commands(subcommand, f"{name} {word}")
        return
    yield f"### {name}"
    yield command.help
    if command.params:
        rows = [(_spelling(parameter), parameter.help or "") for parameter in command.params]
        yield _table(("Argument", "Meaning"), rows)


def _spelling(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        words = parameter.name.upper() + ("..." if parameter.nargs == -1 else "")
        return f"`{words}`" if parameter.required else f"`[{words}]`"
    value = "" if parameter.is_flag else f" {parameter.metavar or parameter.name.upper()}"
    flags = ", ".join(f"`{flag}{value}`" for flag in parameter.opts)
    return f"{flags} (required)" if parameter.required else flags


def _launch_arguments() -> Iterator[str]:
    yield _table(("Argument", "Meaning"), [(f"`{n}`", text) for n, text in ARGUMENTS.items()])


def _interfaces() -> Iterator[str]:
    for pattern in ("*.msg", "srv/*.srv", "action/*.action"):
        for path in sorted((ROOT / "msg").glob(pattern)):
            if not path.read_text("utf-8").startswith("# Internal."):
                yield f"### {path.name}"
                yield _listing(path, "text")


def _episode_keys() -> Iterator[str]:
    schema = episode_schema()
    for name, model in {"Episode": schema, **schema["$defs"]}.items():
        yield f"### {name}"
        yield model["description"]
        rows = [
            (f"`{key}`", "yes" if key in model.get("required", ()) else "", _meaning(value))
            for key, value in model["properties"].items()
        ]
        yield _table(("Key", "Required", "Meaning"), rows)


def _meaning(schema: dict[str, Any]) -> str:
    choices = ", ".join(f"`{choice}`" for choice in schema.get("enum", ()))
    return f"{schema['description']} One of {choices}." if choices else str(schema["description"])


def _catalogue() -> Iterator[str]:
    groups: dict[str, list[str]] = {}
    for item in OBJECT_KINDS.values():
        groups.setdefault(item.group, []).append(f"`{item.name}` ({item.color})")
    rows = [(group, ", ".join(kinds)) for group, kinds in groups.items()]
    yield _table(("Group", "Kinds of object (default colour)"), rows)

    header = ("Receptacle", "Colour", "Relation", "Door", "Width, depth, height", "Region")
    pieces = []
    for kind in RECEPTACLE_KINDS.values():
        x_min, x_max, y_min, y_max = kind.region
        size = f"{kind.width:.2f}, {kind.depth:.2f}, {kind.height:.2f}"
        region = f"{x_max - x_min:.2f} by {y_max - y_min:.2f}, at height {kind.surface:.2f}"
        pieces.append((f"`{kind.name}`", kind.color, kind.relation, kind.door or "", size, region))
    yield _table(header, pieces)
    yield f"The colours are {', '.join(f'`{color}`' for color in COLORS)}."


SECTIONS: dict[str, Callable[[], Iterable[str]]] = {
    "commands": lambda: _commands(get_command(app), "sbench"),
    "settings": lambda: [_listing(ROOT / "config/default.yaml", "yaml")],
    "example script": lambda: [_listing(ROOT / "examples/compare_arms.py", "python")],
    "launch arguments": _launch_arguments,
    "interfaces": _interfaces,
    "episode keys": _episode_keys,
    "catalogue": _catalogue,
}
