"""Long work on every core, with a progress bar on a terminal."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from typing import Any, TypeVar

from sbench_ros.core.processes import end_with_parent

Item = TypeVar("Item")
Result = TypeVar("Result")

_job: Any = None  # The work and its items. Workers inherit them, so neither is pickled.


def tracked(items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
    """Yield the items, and show the time left. Only the main process shows it, on a terminal."""
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    is_hidden = bool(parent_process()) or not console.is_terminal
    yield from track(items, label, total, console=console, transient=True, disable=is_hidden)


def on_every_core(
    work: Callable[[Item], Result], items: Sequence[Item], label: str
) -> list[Result]:
    """The result for each item, in order. A single item is worked on in this process."""
    global _job  # noqa: PLW0603
    if len(items) < 2:
        return [work(item) for item in items]
    _job, cores = (work, items), min(len(os.sched_getaffinity(0)), len(items))
    pool = ProcessPoolExecutor(cores, get_context("fork"), _start_worker)
    try:
        return list(tracked(pool.map(_work_on, range(len(items))), len(items), label))
    finally:
        _job = None
        pool.shutdown(cancel_futures=True)


def _work_on(index: int) -> Any:
    work, items = _job
    return work(items[index])


def _start_worker() -> None:
    end_with_parent()
    gc.set_threshold(100_000)  # The work makes millions of small objects, and hardly a cycle.
