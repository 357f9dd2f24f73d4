"""With `bags: failed`, drops the bags that no failure needs, and the frames that only they had."""

import json
import shutil
from pathlib import Path

from sbench_ros.storage.checksums import CHECKSUMS, forget_bag, read_checksums
from sbench_ros.storage.frames import FRAMES
from sbench_ros.storage.memory_files import memory_frames
from sbench_ros.storage.planned_run import Job
from sbench_ros.storage.unit_folder import UnitFolder


def prune_query_bag(folder: UnitFolder) -> None:
    """Drop the bag of a success, before the query is committed."""
    row = json.loads(folder.verdict.read_bytes())
    if row["success"]:
        text = json.dumps(row | {"bag": None}, ensure_ascii=False, separators=(",", ":"))
        folder.write_verdict(text)
        shutil.rmtree(folder.bag)
        _keep_only(folder.path, _frames_outside_bag(folder))


def prune_context_bag(run: Path, job: Job) -> None:
    """Drop a context's bag once all its queries are committed without theirs."""
    queries = (UnitFolder(run / query.path) for query in job.queries)
    if all(query.path.exists() and not query.bag.exists() for query in queries):
        context = UnitFolder(run / job.context.path)
        forget_bag(context.path, _frames_outside_bag(context))
        shutil.rmtree(context.bag, ignore_errors=True)


def prune_frames(run: Path) -> None:
    """Drop the frames that no unit lists, unless some unit's list cannot be read."""
    units = [read_checksums(path.parent) for path in run.glob(f"*/**/{CHECKSUMS}")]
    if all(units):
        _keep_only(run, {digest for unit in units if unit for digest in unit.frames})


def _frames_outside_bag(unit: UnitFolder) -> set[str]:
    return {*unit.pictures(), *memory_frames(unit.path).values()}


def _keep_only(folder: Path, frames: set[str]) -> None:
    for path in (folder / FRAMES).glob("*.jpg"):
        if path.stem not in frames:
            path.unlink()
