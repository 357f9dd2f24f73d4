"""`sbench export`."""

import re
import shlex
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sbench_ros.cli._run import TerminalListener, stop_on_signals
from sbench_ros.cli._stored_settings import open_with_robot
from sbench_ros.cli.terminal import printable
from sbench_ros.config.loading import load_settings
from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import fold, unknown
from sbench_ros.replay.ffmpeg import find_ffmpeg
from sbench_ros.runner.planning import plan_run
from sbench_ros.runner.run import run_locally
from sbench_ros.storage.manifest import MANIFEST
from sbench_ros.storage.matrix_folder import is_matrix
from sbench_ros.storage.new_folder import new_folder
from sbench_ros.storage.stored_run import StoredRun

# How a suite is run for each format. No model is asked, whatever a settings file says.
_FOR_BOTH: dict[str, Any] = {"agent": "reference", "planner": "stepwise", "done_mode": "vlm"}
_FOR_BOTH |= {"clock": "lockstep", "repeats": 1, "bags": "all"}
_SETTINGS: dict[str, dict[str, Any]] = {
    "parquet": _FOR_BOTH | {"arms": "blind", "executor": "instant"},
    "lerobot": _FOR_BOTH | {"arms": "full-oracle", "executor": "scripted"},
}
_FOR_A_SUITE = ("perception", "limit", "jobs", "config")


@dataclass(frozen=True)
class ExportFlags:
    sources: list[str]
    out: Path | None
    format: str
    split: str | None
    failed: bool
    perception: str | None
    limit: int | None
    jobs: int | None
    config: Path | None
    robot_dir: str | None


def run_export(flags: ExportFlags) -> int:
    """Export a run, or run a suite and export that. Returns the exit status."""
    if (kind := fold(flags.format)) not in _SETTINGS:
        raise InputError(f"--format: {unknown('format', flags.format, _SETTINGS)}")
    write = _writer(kind, flags)
    out = flags.out or Path(f"{Path(flags.sources[0]).resolve().stem}-{kind}")
    stop_on_signals()
    try:
        with new_folder(out) as draft:
            run = _stored_run(flags) or _new_run(flags, kind)
            for lines in (run.problems, write(run, draft)):
                for line in lines:
                    print(printable(line), flush=True)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        raise InputError(f"{out} was not written: {cause}") from None
    print(printable(f"Wrote {out}. Its README.md says what it holds, and how to load it."))
    return 0


def _writer(kind: str, flags: ExportFlags) -> Callable[[StoredRun, Path], Iterator[str]]:
    """What writes a format, once its flags and its libraries have been checked."""
    if not find_spec("pyarrow"):
        raise InputError("export needs pyarrow: `pip install '.[export]'` in sbench_ros's folder")
    if kind == "lerobot":
        from sbench_ros.export.lerobot import export_lerobot

        if flags.split is not None:
            raise InputError("--split does not go with --format lerobot")
        ffmpeg = find_ffmpeg("--format lerobot")
        return partial(export_lerobot, ffmpeg=ffmpeg, keeps_failed=flags.failed)
    from sbench_ros.export.parquet import export_parquet

    if flags.failed:
        raise InputError("--failed needs --format lerobot")
    split = "test" if flags.split is None else flags.split
    if not re.fullmatch(r"\w+", split, re.ASCII) or split == "all":
        raise InputError(f"--split: `datasets` takes letters, digits and _, but not {split!r}")
    return partial(export_parquet, split=split)


def _stored_run(flags: ExportFlags) -> StoredRun | None:
    """The run that the sources name, if they name one."""
    runs = [p for p in map(Path, flags.sources) if (p / MANIFEST).exists() or is_matrix(p)]
    if not runs:
        return None
    if len(flags.sources) > 1:
        raise InputError(f"{runs[0]} is a run, and a run is exported by itself")
    for name in _FOR_A_SUITE:
        if getattr(flags, name) is not None:
            raise InputError(f"--{name} is for a suite; {runs[0]} is a run, with its own settings")
    return open_with_robot(runs[0], flags.robot_dir)


def _new_run(flags: ExportFlags, kind: str) -> StoredRun:
    """Run the suite in its usual folder, from which the same command can go on."""
    given = {name: getattr(flags, name) for name in (*_FOR_A_SUITE, "robot_dir")}
    given |= {"episodes": flags.sources, **_SETTINGS[kind]}
    settings = load_settings(given.pop("config"), given, without_models=True)
    plan = plan_run(settings, None, server_moved=False)
    print(printable(f"Recording in {plan.out}, which can be deleted afterwards."), flush=True)
    result = run_locally(plan, shlex.join(["sbench", *sys.argv[1:]]), TerminalListener())
    errors = [row.error for row in result.rows if row.status == "error"]
    if cause := result.stopped or next(iter(errors), ""):
        advice = f"`sbench export {plan.out}` exports what there is"
        raise InputError(f"the run is not whole, so nothing was exported ({advice}): {cause}")
    return open_with_robot(plan.out, None)
