"""closing.json: what a run held when it last stopped. A deleted unit leaves no other trace."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from sbench_ros.core.files import read_record, read_text, write_atomically
from sbench_ros.scoring.row import Row
from sbench_ros.storage.planned_run import Job
from sbench_ros.storage.stored_run import Result, id_of, result_of

SUMMARY_FILE = "closing.json"


class RunSummary(BaseModel):
    """Each row's result by its id, and how many planned queries had no row."""

    format: Literal[1] = 1
    results: dict[str, Result]
    missing: int
    context_steps: dict[str, int]  # By episode.


def write_run_summary(run: Path, jobs: Sequence[Job], rows: Iterable[Row]) -> None:
    results = {id_of(row): result_of(row) for row in rows}
    contexts = {job.context.meta.episode: job.context.context for job in jobs}
    summary = RunSummary(
        results=results,
        missing=sum(len(job.queries) for job in jobs) - len(results),
        context_steps={name: len(context.steps) for name, context in contexts.items() if context},
    )
    write_atomically(run / SUMMARY_FILE, f"{summary.model_dump_json()}\n".encode())


def read_run_summary(run: Path) -> RunSummary | None:
    """Read the summary, which forks and live or killed runs lack. Raises `InputError`."""
    path = run / SUMMARY_FILE
    return read_record(RunSummary, read_text(path), str(path)) if path.exists() else None
