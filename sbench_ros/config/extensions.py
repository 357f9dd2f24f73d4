"""Checks the arms, agent and reward model from other packages, and tells their versions."""

import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sbench_ros.agent.baselines.external import EXTERNAL
from sbench_ros.agent.planners.progress import VLM
from sbench_ros.config.settings import Settings
from sbench_ros.config.sources import hash_files
from sbench_ros.core.errors import InputError
from sbench_ros.core.plugins import (
    Group,
    is_foreign,
    load_plugin,
    plugin_entry,
    plugin_names,
    plugin_title,
)
from sbench_ros.memory.arm import Arm

_METHODS = {"agents": ("check", "model"), "rewards": ("progress",)}
# Code, prompts and settings. Weights would take too long to read.
_SOURCES = (".py", ".j2", ".jinja", ".txt", ".md", ".yaml", ".yml", ".toml")


def check_extensions(settings: Settings) -> dict[str, str]:
    """Check the run's extensions, and return versions by `group/name`. Raises `InputError`."""
    versions = {}
    for group, name in _used(settings):
        entry = plugin_entry(group, name)
        if not is_foreign(entry):
            continue
        if (group, name) == ("rewards", VLM):
            raise InputError(f"{plugin_title(group, name)} has the name of the judge's estimate")
        if fault := _fault(group, load_plugin(group, name)):
            raise InputError(f"{plugin_title(group, name)} {fault}")
        release = f"{entry.dist.name} {entry.dist.version} " if entry.dist else ""
        versions[f"{group}/{name}"] = f"{release}sha256:{_source_hash(entry.module)}"
    return versions


def _used(settings: Settings) -> Iterator[tuple[Group, str]]:
    yield "agents", settings.agent
    if settings.agent != EXTERNAL:
        yield from (("arms", arm) for arm in settings.arms)
        if settings.progress.reward in plugin_names("rewards"):
            yield "rewards", settings.progress.reward


def _fault(group: Group, plugin: Any) -> str:
    if group == "arms" and not issubclass(plugin, Arm):
        return "must be a subclass of sbench_ros.memory.Arm"
    lacking = [name for name in _METHODS.get(group, ()) if not hasattr(plugin, name)]
    if inspect.isabstract(plugin):
        lacking += sorted(plugin.__abstractmethods__)
    return f"lacks these methods: {', '.join(lacking)}" if lacking else ""


def _source_hash(module: str) -> str:
    """Hash a module's top-level package, since an editable install keeps its version."""
    top = sys.modules[module.partition(".")[0]]
    files = {top.__name__: Path(top.__file__)} if top.__file__ else {}
    for folder in map(Path, getattr(top, "__path__", ())):
        sources = (path for path in folder.rglob("*") if path.suffix in _SOURCES)
        files |= {str(path.relative_to(folder)): path for path in sources}
    return hash_files({name: path for name, path in files.items() if path.is_file()})
