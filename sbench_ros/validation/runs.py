"""The three runs of a validation, as `sbench run` processes that each claim a ROS domain."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from sbench_ros.core.errors import InputError
from sbench_ros.core.processes import Child, end_with_parent, start_child, stop_children
from sbench_ros.scoring.row import Row

ORACLE = "full-oracle"
# Each with its agent and arm. The oracle is first, since its bags are read while the others run.
RUNS = {
    ORACLE: ("reference", "full-oracle"),
    "explorer": ("explorer", "blind"),
    "blind": ("reference", "blind"),
}
_SBENCH = [sys.executable, "-P", "-c", "from sbench_ros.cli import main; main()"]
_BAD_INPUT = 2
_POLL_S = 0.1
_GRACE_S = 20.0


class RunEndedError(OSError):
    """A run stopped before it had a row for every query."""


class ValidationRuns:
    """As many at a time as there are cores. `on_progress` is given a run's count of rows."""

    def __init__(
        self, folder: Path, arguments: Sequence[str], on_progress: Callable[[str, int], None]
    ) -> None:
        self.folder = folder
        self._arguments = arguments
        self._on_progress = on_progress
        self._children: dict[str, Child] = {}

    def poll(self) -> None:
        """Start what has a free core, and report progress."""
        for name, child in self._children.items():
            if child.poll() == _BAD_INPUT:
                raise InputError(
                    self._log(name).read_text("utf-8").rpartition("sbench: ")[2].strip()
                )
            self._on_progress(name, self._results(name).count(b"\n"))
        busy = sum(child.returncode is None for child in self._children.values())
        waiting = [name for name in RUNS if name not in self._children]
        for name in waiting[: len(os.sched_getaffinity(0)) - busy]:
            self._start(name)

    def rows(self, name: str, expected: int) -> list[Row]:
        """Wait for a run to end."""
        while name not in self._children or self._children[name].returncode is None:
            self.poll()
            time.sleep(_POLL_S)
        rows = [Row.model_validate_json(line) for line in self._results(name).splitlines()]
        if len(rows) < expected:
            said = self._log(name).read_text("utf-8", "replace").strip().rpartition("\n")[2]
            status = self._children[name].returncode
            raise RunEndedError(
                f"the {name} run ended with status {status} after {len(rows)} of {expected} rows: "
                f"{said}"
            )
        return rows

    def close(self) -> None:
        """Ask first, so that each run can end its graph and keep its units."""
        stop_children(self._children.values(), _GRACE_S)

    def _start(self, name: str) -> None:
        agent, arm = RUNS[name]
        flags = ["--agent", agent, "--arms", arm, "--out", str(self.folder / name)]
        with self._log(name).open("wb") as log:
            self._children[name] = start_child(
                [*_SBENCH, "run", *flags, *self._arguments], log, preexec_fn=end_with_parent
            )

    def _log(self, name: str) -> Path:
        return self.folder / f"{name}.log"

    def _results(self, name: str) -> bytes:
        try:
            return (self.folder / name / "results.jsonl").read_bytes()
        except FileNotFoundError:
            return b""


def prepare_folder(folder: Path) -> None:
    """Raise `InputError` unless it is new, empty, or an earlier validation's."""
    ours = {*RUNS, *(f"{name}.log" for name in RUNS)}
    if folder.exists() and not (folder.is_dir() and {p.name for p in folder.iterdir()} <= ours):
        raise InputError(f"--out: {folder} exists, and is neither a validation nor an empty folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--out: {folder}: {error.strerror}") from None
