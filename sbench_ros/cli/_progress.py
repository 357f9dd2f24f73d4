"""A progress bar on a terminal, and a line now and then anywhere else."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from sbench_ros.scoring.row import Row

_LINES = 10


@contextmanager
def progress(done: int, missing: int) -> Iterator[Callable[[Row], None]]:
    """Show a run's progress. Yields the function to call with each new row."""
    console, total = Console(stderr=True, highlight=False, markup=False), done + missing
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
    label = TextColumn("{task.description}", markup=False)
    with Progress(*columns, label, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task("starting the graph", total=total, completed=done)

        def on_row(row: Row) -> None:
            nonlocal done
            done += 1
            bar.update(task, completed=done, description=f"{row.episode}, {row.arm}")
            if not console.is_terminal and done * _LINES // total > (done - 1) * _LINES // total:
                console.print(f"{done}/{total} rows")

        yield on_row
