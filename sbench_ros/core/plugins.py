"""Finds arms, agents, reward models and families of episodes by entry point."""

import re
from collections import defaultdict
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import fold
from sbench_ros.core.plugin_guard import guarded

Group = Literal["arms", "agents", "rewards", "families"]

_NOUNS = {"arms": "arm", "agents": "agent", "rewards": "reward model", "families": "family"}
# An arm's name becomes a folder, and stands in a list with commas.
_NAME = re.compile(r"\w[\w.-]{0,63}")


def plugin_names(group: Group) -> list[str]:
    """The names that are installed."""
    return sorted(entries[0].name for entries in _entries(group).values())


@cache
def load_plugin(group: Group, name: str) -> Any:
    """The class behind an installed name. Raises `InputError` if it cannot be had."""
    entry = plugin_entry(group, name)
    if not is_foreign(entry):
        return entry.load()
    title = plugin_title(group, name)
    if not _NAME.fullmatch(name):
        raise InputError(f"{title} needs a name of letters, digits, '-', '_' and '.'")
    try:
        loaded = entry.load()
    except (Exception, SystemExit) as error:
        raise InputError(f"{title} cannot be imported: {type(error).__name__}: {error}") from None
    if group == "families":
        return loaded
    if not isinstance(loaded, type):
        raise InputError(f"{title} must be a class, and is a {type(loaded).__name__}")
    return guarded(loaded, group, title)


def plugin_entry(group: Group, name: str) -> EntryPoint:
    """The entry point of a name. Raises `InputError` if two packages claim it."""
    first, *others = _entries(group)[_spelling(name)]
    if others:
        claims = " and ".join(sorted(_origin(entry) for entry in (first, *others)))
        cause = "Rename or uninstall one."
        raise InputError(f"the {_NOUNS[group]} {name!r} is claimed by {claims}. {cause}")
    return first


def plugin_title(group: Group, name: str) -> str:
    """A plug-in's name and origin, for error messages."""
    return f"the {_NOUNS[group]} {name!r} of {_origin(plugin_entry(group, name))}"


def is_foreign(entry: EntryPoint) -> bool:
    return not entry.value.startswith("sbench_ros.")


def _origin(entry: EntryPoint) -> str:
    return f"{entry.dist.name if entry.dist else 'a package'} ({entry.value})"


def _spelling(name: str) -> str:
    """Normalise a name. Settings take any spelling, so names that fold alike clash."""
    return fold(name.replace("-", " "))


@cache
def _entries(group: Group) -> dict[str, list[EntryPoint]]:
    entries = defaultdict(list)
    for entry in entry_points(group=f"sbench_ros.{group}"):
        entries[_spelling(entry.name)].append(entry)
    return dict(entries)
