"""Progress bars on a terminal, and a line now and then anywhere else."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from sbench_ros.episodes.unit import Unit
from sbench_ros.scoring.row import Row
from sbench_ros.storage.step_count import StepCount

_LINES = 10
_LINE_EVERY_S = 30.0
_SPEED_OVER_S = 600.0  # A model may take a minute over one write.


class ProgressBars:
    """A bar of rows, and under it one for each long context that is running."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False, markup=False)
        columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
        self._bars = Progress(
            *columns,
            TextColumn("{task.description}", markup=False),
            console=self._console,
            disable=not self._console.is_terminal,
            speed_estimate_period=_SPEED_OVER_S,
        )

    @contextmanager
    def rows(self, done: int, missing: int) -> Iterator[Callable[[Row], None]]:
        """Show a run's progress. Yields the function to call with each new row."""
        total = done + missing
        with self._bars:
            self._rows = self._bars.add_task("starting the graph", total=total, completed=done)

            def on_row(row: Row) -> None:
                nonlocal done
                done += 1
                label = f"{row.episode}, {row.arm}"
                self._bars.update(self._rows, completed=done, description=label)
                if done * _LINES // total > (done - 1) * _LINES // total:
                    self._line(f"{done}/{total} rows")

            yield on_row

    @contextmanager
    def context(self, unit: Unit, steps: int) -> Iterator[Callable[[StepCount], None]]:
        """Show a context's progress, within `rows`. Yields the function to call with each count."""
        name = f"{unit.meta.episode}, {unit.arm}"
        bar = self._bars.add_task(f"starting {name}", total=steps)
        self._bars.update(self._rows, description="rows")
        task = next(task for task in self._bars.tasks if task.id == bar)
        line_at = time.monotonic() + _LINE_EVERY_S

        def on_count(count: StepCount) -> None:
            nonlocal line_at
            label = f"{'only writing' if count.is_played else 'recording'} {name}"
            self._bars.update(bar, completed=count.done, description=label)
            if time.monotonic() >= line_at:
                line_at = time.monotonic() + _LINE_EVERY_S
                left_s = task.time_remaining
                left = f", about {timedelta(seconds=round(left_s))} left" if left_s else ""
                self._line(f"{count.done}/{steps} steps, {label}{left}")

        try:
            yield on_count
        finally:
            self._bars.remove_task(bar)

    def _line(self, text: str) -> None:
        if not self._console.is_terminal:
            self._console.print(text, soft_wrap=True)


@contextmanager
def progress(done: int, missing: int) -> Iterator[Callable[[Row], None]]:
    """Show the progress of rows alone. Yields the function to call with each new row."""
    with ProgressBars().rows(done, missing) as on_row:
        yield on_row
