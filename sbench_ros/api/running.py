"""`sbench_ros.run`."""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from sbench_ros.api.arm_classes import ArmArgument, arm_settings
from sbench_ros.api.errors import IncompleteRunError
from sbench_ros.api.loading import StrPath, as_paths, with_warnings
from sbench_ros.api.runner_call import Request, call_runner, refuse_nested_run
from sbench_ros.core.errors import InputError

if TYPE_CHECKING:
    from sbench_ros.api.results import Results

Suite = StrPath | Iterable[StrPath] | None


@overload
def run(suite: Suite = None, *, dry_run: Literal[False] = False, **settings: Any) -> "Results": ...
@overload
def run(suite: Suite = None, *, dry_run: Literal[True], **settings: Any) -> None: ...
def run(
    suite: Suite = None,
    *,
    arms: ArmArgument | Iterable[ArmArgument] | None = None,
    model: str | Mapping[str, Any] | None = None,
    out: StrPath | None = None,
    config: StrPath | None = None,
    dry_run: bool = False,
    quiet: bool = False,
    **settings: Any,
) -> "Results | None":
    """Compare memory arms on episodes, as `sbench run` does, and return the folder's results.

    The same call again does only what is missing.

    Args:
        suite: A named suite, or episode files or folders. By default the demo.
        arms: Names, subclasses of `Arm`, or mappings with `use`, `name`, `options` and `budget`.
        model: A model's name, or the keys of the setting `model`.
        out: The run folder. By default one under runs/.
        config: A settings file, or a preset's name. The other arguments win over it.
        dry_run: Check the input, print the estimate of calls and cost, and return None.
        quiet: Print nothing.
        **settings: Any other setting, or flag of `sbench run`, such as `base_url` or `max_cost`.
            `models` or `planners` make the run a matrix.

    Raises:
        InputError: An argument, a file or a server's set-up is wrong.
        IncompleteRunError: Rows ended in error, or the cost limit or a full disk stopped the run.
        RunError: The runner has failed in another way.
    """
    refuse_nested_run()
    entries, classes = arm_settings(arms)
    given = {"episodes": _episodes(suite, settings.pop("episodes", None)), "arms": entries}
    given |= {"model": model, "out": _path(out), "config": _path(config), **settings}
    flags = {name: _plain(name, value) for name, value in given.items() if value is not None}
    if not isinstance(flags.get("policy", {}), dict):
        raise InputError("policy: expected keys with values; give only an address as policy_url")
    if "config" not in flags and flags.keys() & {"model", "models"}:
        flags.setdefault("agent", "openai")
    folders = [*(each.folder for each in classes), *map(os.path.abspath, sys.path)]
    request = Request(
        flags=flags, command=_command(flags), dry_run=dry_run, classes=classes, folders=folders
    )
    reply = call_runner(request, quiet=quiet)
    if dry_run:
        return None

    from sbench_ros.api.results import Results

    results = Results([Path(reply.out)])
    if reply.status == "incomplete":
        error = IncompleteRunError(reply.message)
        error.results, error.stopped = results, reply.stopped
        raise error
    return with_warnings(results)


def _episodes(suite: Suite, setting: Suite) -> list[Path] | None:
    if suite is not None and setting is not None:
        raise InputError("give `suite` or `episodes`, and not both")
    if (given := setting if suite is None else suite) is None:
        return None
    if given == "" or not (paths := as_paths(given)):
        raise InputError("suite: it is empty; leave it out to run the demo")
    return paths


def _path(given: StrPath | None) -> Path | None:
    return None if given is None else Path(given).expanduser()


def _plain(name: str, value: Any) -> Any:
    """An argument as a settings file could hold it. Raises `InputError`."""

    def converted(found: object) -> object:
        if isinstance(found, os.PathLike):
            return os.fspath(found)
        if isinstance(found, Mapping):
            return dict(found)
        if hasattr(found, "tolist"):  # NumPy's numbers and arrays.
            return found.tolist()
        raise TypeError(f"it has a {type(found).__name__}")

    try:
        return json.loads(json.dumps(value, default=converted))
    except (TypeError, ValueError) as error:
        cause = "settings are stored, so they hold only text, numbers, lists and mappings"
        raise InputError(f"{name}: {cause}; {error}") from None


def _command(flags: Mapping[str, Any]) -> str:
    """The call that repeats the run, for run.json."""
    return f"sbench_ros.run({', '.join(f'{name}={value!r}' for name, value in flags.items())})"
