"""With `bags: failed`, drops the bags that no failure needs."""

import json
import shutil
from pathlib import Path

from sbench_ros.storage.checksums import forget_bag
from sbench_ros.storage.planned_run import Job
from sbench_ros.storage.unit_folder import UnitFolder


def prune_query_bag(folder: UnitFolder) -> None:
    """Drop the bag of a success, before the query is committed."""
    row = json.loads(folder.verdict.read_bytes())
    if row["success"]:
        text = json.dumps(row | {"bag": None}, ensure_ascii=False, separators=(",", ":"))
        folder.write_verdict(text)
        shutil.rmtree(folder.bag)


def prune_context_bag(run: Path, job: Job) -> None:
    """Drop a context's bag once all its queries are committed without theirs."""
    queries = (UnitFolder(run / query.path) for query in job.queries)
    if all(query.path.exists() and not query.bag.exists() for query in queries):
        context = UnitFolder(run / job.context.path)
        forget_bag(context.path)
        shutil.rmtree(context.bag, ignore_errors=True)
