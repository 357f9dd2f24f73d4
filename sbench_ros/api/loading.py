"""`sbench_ros.load`."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from sbench_ros.core.errors import InputError

if TYPE_CHECKING:
    from sbench_ros.api.results import Results

StrPath = str | os.PathLike[str]


def load(*folders: StrPath | Iterable[StrPath]) -> "Results":
    """Read run folders or matrix folders, given one by one or as a list.

    Warns of whatever makes a mean over the rows misleading. Raises `InputError` for a folder that
    is no run.
    """
    from sbench_ros.api.results import Results

    paths = [path for given in folders for path in as_paths(given)]
    if not paths:
        raise InputError("load: no folder was given")
    return with_warnings(Results(paths))


def as_paths(given: StrPath | Iterable[StrPath]) -> list[Path]:
    """One path or several, with `~` expanded as a shell would."""
    paths = [given] if isinstance(given, str | os.PathLike) else given
    return [Path(path).expanduser() for path in paths]


def with_warnings(results: "Results") -> "Results":
    """Issue the results' warnings, at the line that called `run` or `load`."""
    for text in results.warnings:
        warnings.warn(text, stacklevel=3)
    return results
