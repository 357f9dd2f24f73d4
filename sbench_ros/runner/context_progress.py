"""Follows a long context while a graph runs it."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from sbench_ros.episodes.unit import Unit
from sbench_ros.runner.graph import Graph
from sbench_ros.storage.step_count import StepCount, read_step_count, write_step_count

FollowContext = Callable[[Unit, int], AbstractContextManager[Callable[[StepCount], None]]]
"""Takes a context and its number of steps, and gives a function to call with each new count."""

_LONG = 100  # Steps.
_POLL_S = 0.5


@dataclass(frozen=True)
class FollowedGraph:
    """A `Graph` that reports the steps of its long contexts, from a thread of their own."""

    graph: Graph
    follow: FollowContext

    def run(self, unit: Unit, folder: Path, context: Path) -> None:
        # The first look is a step too.
        steps = 1 + sum(step.is_prompted for step in unit.context.steps) if unit.context else 0
        if unit.query or steps <= _LONG:
            self.graph.run(unit, folder, context)
            return
        has_ended = threading.Event()
        with self.follow(unit, steps) as on_count:
            thread = threading.Thread(target=_poll, args=(folder, on_count, has_ended), daemon=True)
            thread.start()
            try:
                self.graph.run(unit, folder, context)
            finally:
                has_ended.set()
                thread.join()
                write_step_count(folder, None)


def _poll(folder: Path, on_count: Callable[[StepCount], None], has_ended: threading.Event) -> None:
    while not has_ended.wait(_POLL_S):
        if count := read_step_count(folder):
            on_count(count)
