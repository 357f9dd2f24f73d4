"""The run folder. A unit exists once its folder has been renamed into place, and never before."""

import errno
import fcntl
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from sbench_ros.core.errors import InputError
from sbench_ros.core.files import DRAFTS, write_atomically
from sbench_ros.episodes.unit import Unit
from sbench_ros.scoring.row import Row
from sbench_ros.storage.checksums import find_damage
from sbench_ros.storage.damage import damaged_units, set_aside
from sbench_ros.storage.frames import FRAMES
from sbench_ros.storage.growing import GRID, has_other_grid
from sbench_ros.storage.manifest import MANIFEST, Manifest, read_manifest
from sbench_ros.storage.memory_files import FRAME_INDEX
from sbench_ros.storage.message_log import LOGS
from sbench_ros.storage.planned_run import PlannedRun
from sbench_ros.storage.resuming import (
    has_replies,
    has_units,
    moved_servers,
    require_same_run,
    stored_servers,
)
from sbench_ros.storage.retention import prune_context_bag, prune_frames, prune_query_bag
from sbench_ros.storage.sealing import seal
from sbench_ros.storage.spending import Spending
from sbench_ros.storage.unit_folder import UnitFolder

VerdictT = TypeVar("VerdictT", bound=BaseModel)

FORK = "fork.json"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT)

_STAGING = ".partial"
# What a process that is killed can leave: drafts, and the locks of requests in flight.
_LEFTOVERS = (DRAFTS, f"cache/*/{DRAFTS}", "cache/*/*.lock", f"episodes/*/*/*/context/{DRAFTS}")
_LEAST_FREE = 32 << 20
_OF_THE_GRID = ("suite_hash", "episodes", "subset", "prompts_hash")


class DiskFullError(Exception):
    """The disk is too full for the run to go on."""

    def __init__(self, folder: Path, state: str) -> None:
        advice = "Make room, and the same command goes on from here."
        super().__init__(f"Stopped, as the disk of {folder} {state}. {advice}")


class RunFolder:
    """A plan's run folder. Building one only reads. `notices` tell the user how it opened."""

    def __init__(self, plan: PlannedRun) -> None:
        self._plan = plan
        self.path = plan.out.resolve()
        self._results = self.path / "results.jsonl"
        self.pauses = self.path / ".pauses"
        # A killed run may have had more workers.
        own = map(self._staging_of, range(plan.settings.jobs))
        self._stagings = sorted({*own, *self.path.glob(f"{_STAGING}*")})
        self.spending = Spending(
            self.path, self._stagings, plan.graph.prices, plan.settings.max_cost
        )
        self.notices: list[str] = []

    @cached_property
    def is_of_earlier_release(self) -> bool:
        """Whether the run predates checksums. Such a run can be shown, and not added to."""
        return has_units(self._plan) and not read_manifest(self.path).has_hashes

    @cached_property
    def _damaged(self) -> dict[str, str]:
        return {} if self.is_of_earlier_release else damaged_units(self.path, self._plan.jobs)

    def set_aside_damaged(self) -> None:
        """Move away the units that must be done again. Only for the run that has the lock."""
        if self._damaged:
            self.notices.append(set_aside(self.path, self._damaged))
            self._damaged.clear()

    def context_damage(self, query: Unit) -> str:
        """Why a query cannot start from its context, if that has been damaged during this run."""
        context = self.path / query.context_path
        found = find_damage(context, frames=(context / FRAME_INDEX).exists())
        return found and f"its context is damaged ({found}); the same command does it again"

    def logs_of(self, worker: int) -> Path:
        return self.path / "logs" / (f"worker-{worker + 1}" if worker else "")

    def require_space(self) -> None:
        """Raise `DiskFullError` on a nearly full disk, while the rows still fit."""
        if (free := shutil.disk_usage(self.path).free) < _LEAST_FREE:
            raise DiskFullError(self.path, f"has only {free >> 20} MB left")

    def verdict(self, unit: Unit, kind: type[VerdictT]) -> VerdictT | None:
        """Read a finished unit's verdict. None if it is yet to be run, or run again."""
        folder = UnitFolder(self.path / unit.path)
        if unit.path in self._damaged or not folder.path.exists():
            return None
        try:
            return kind.model_validate_json(folder.verdict.read_bytes())
        except (OSError, ValidationError):
            cause = "is missing or damaged"
            if self.is_of_earlier_release:
                cause += ", in a run of an earlier release. `sbench report` still opens the run."
            else:
                cause += ". The same command does that unit again."
            raise InputError(f"{folder.verdict} {cause}") from None

    def stage(self, worker: int) -> Path:
        """Make an empty staging folder for a worker's unit to fill."""
        staging = self._staging_of(worker)
        self._unstage(staging)
        staging.mkdir()
        return staging

    def commit(self, unit: Unit, worker: int) -> None:
        destination, staging = self.path / unit.path, self._staging_of(worker)
        prunes_bags = self._plan.settings.bags == "failed" and unit.query is not None
        if prunes_bags:
            prune_query_bag(UnitFolder(staging))
        destination.parent.mkdir(parents=True, exist_ok=True)
        with self.spending.settled(staging):
            seal(UnitFolder(staging), unit, self.path)
            staging.rename(destination)
        if prunes_bags:
            job = next(job for job in self._plan.jobs if job.context.path == unit.context_path)
            prune_context_bag(self.path, job)

    def tidy(self) -> None:
        """Drop what is unfinished, once no graph is running."""
        for path in [path for pattern in _LEFTOVERS for path in self.path.glob(pattern)]:
            path.unlink(missing_ok=True)
        for folder in (self.pauses, self.path / ".state"):
            shutil.rmtree(folder, ignore_errors=True)
        for staging in self._stagings:
            # On a full disk, this makes the room in which to note what the units have spent.
            for folder in (UnitFolder(staging).bag, staging / LOGS, staging / FRAMES):
                shutil.rmtree(folder, ignore_errors=True)
        for staging in self._stagings:
            try:
                self._unstage(staging)
            except OSError as error:
                if error.errno not in NO_ROOM:  # Else it stays, for the next run to count.
                    raise
        if self._plan.settings.bags == "failed":
            prune_frames(self.path)

    def _unstage(self, staging: Path) -> None:
        with self.spending.settled(staging):
            shutil.rmtree(staging, ignore_errors=True)

    def _staging_of(self, worker: int) -> Path:
        return self.path / (f"{_STAGING}-{worker + 1}" if worker else _STAGING)

    def store_repeats(self) -> None:
        """Update run.json, after the plan has gained a repeat."""
        manifest = read_manifest(self.path)
        manifest.settings = manifest.settings.model_copy(
            update={"repeats": self._plan.settings.repeats}
        )
        write_atomically(self.path / MANIFEST, manifest.as_json().encode())

    def write_results(self, rows: Iterable[Row]) -> None:
        lines = "".join(f"{row.model_dump_json()}\n" for row in rows)
        write_atomically(self._results, lines.encode())

    def append_result(self, row: Row) -> None:
        size = self._results.stat().st_size if self._results.exists() else 0
        try:
            with self._results.open("a", encoding="utf-8") as file:
                file.write(row.model_dump_json() + "\n")
        except OSError:
            os.truncate(self._results, size)  # A full disk must not leave half a row.
            raise


def check_folder(plan: PlannedRun) -> bool:
    """Raise `InputError` unless the plan may use its folder. Returns whether it resumes a run."""
    path = plan.out / MANIFEST
    if not path.exists():
        drafts = {*plan.out.glob(DRAFTS)}  # All that a run has, if it is killed at once.
        if plan.out.exists() and (not plan.out.is_dir() or {*plan.out.iterdir()} - drafts):
            raise InputError(f"--out: {plan.out} exists, and is neither a run nor an empty folder")
        return False
    if (plan.out / FORK).exists():
        raise InputError(f"--out: {plan.out} is a fork, and must not be mixed with results")
    require_same_run(read_manifest(plan.out), plan)
    return has_units(plan)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a run folder's lock. Raises `BlockingIOError` if another process has it."""
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(lock)


@contextmanager
def open_folder(plan: PlannedRun, command: str) -> Iterator[RunFolder]:
    """Make or reopen the plan's folder, and keep other runs out of it."""
    with ExitStack() as stack:
        try:
            plan.out.mkdir(parents=True, exist_ok=True)
            stack.enter_context(locked(plan.out))
        except BlockingIOError:
            raise InputError(f"--out: another run is writing to {plan.out}") from None
        except OSError as error:
            raise InputError(f"--out: {plan.out}: {error.strerror}") from None
        check_folder(plan)
        earlier = read_manifest(plan.out) if (plan.out / MANIFEST).exists() else None
        if (manifest := _next_manifest(earlier, plan, command)) != earlier:
            write_atomically(plan.out / MANIFEST, manifest.as_json().encode())
        folder = RunFolder(plan)
        folder.notices += _notices(earlier, plan)
        folder.set_aside_damaged()
        stack.callback(folder.tidy)
        yield folder


def _next_manifest(earlier: Manifest | None, plan: PlannedRun, command: str) -> Manifest:
    """Update run.json to name the prices that rows have, and the code and servers used."""
    today = plan.manifest
    if earlier is None or not has_units(plan):
        # The cache may outlive a plan that did not use all its servers.
        servers = stored_servers(earlier) if earlier and has_replies(plan) else {}
        return today.model_copy(update={"command": command, "servers": servers | today.servers})
    updates: dict[str, object] = {}
    adopted = ["prices"]
    if earlier.has_hashes:
        updates = {"sources": today.sources, "versions": earlier.versions | plan.graph.extensions}
        if (servers := earlier.servers | today.servers) != earlier.servers:
            updates |= {"command": command, "servers": servers}
            adopted += ["model", "writer", "judge", "policy"]
        updates["weights"] = earlier.weights | today.weights
        if has_other_grid(earlier, today):
            updates |= {name: getattr(today, name) for name in _OF_THE_GRID} | {"command": command}
            adopted += GRID
    settings = earlier.settings.model_copy(update={n: getattr(plan.settings, n) for n in adopted})
    return earlier.model_copy(update=updates | {"settings": settings})


def _notices(earlier: Manifest | None, plan: PlannedRun) -> Iterator[str]:
    if earlier is None:
        if plan.server_moved:
            yield "--server-moved: there is no earlier run to go on with, so this one is new."
    elif has_units(plan) and not earlier.has_hashes:
        yield (
            f"An earlier release made these rows, with the settings and servers in its {MANIFEST}. "
            "Today's code and defaults may give others; a new --out runs them again."
        )
    else:
        yield from (f"A server has moved: {move}." for move in moved_servers(earlier, plan))
