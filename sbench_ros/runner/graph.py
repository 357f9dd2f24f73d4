"""A graph as the runner sees it: something that runs units, or fails to."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from sbench_ros.episodes.unit import Unit

# Beside the agent's own outcomes: an external agent was not there, or it went during the unit.
ABSENT = "absent"
LOST = "lost"


class UnitFailedError(Exception):
    """A unit ended without a verdict. With no `outcome` from the agent, the graph is at fault."""

    def __init__(self, message: str, outcome: str = "") -> None:
        super().__init__(message)
        self.outcome = outcome


class Link(Protocol):
    def run(self, unit: Unit, folder: Path, context: Path, watch: Callable[[], None]) -> None: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class CheckedLink:
    """Gives a unit up when `check` raises, since one context can hold hundreds of paid calls."""

    link: Link
    check: Callable[[], None]

    def run(self, unit: Unit, folder: Path, context: Path, watch: Callable[[], None]) -> None:
        def watch_both() -> None:
            watch()
            self.check()

        self.link.run(unit, folder, context, watch_both)

    def close(self) -> None:
        self.link.close()


class Graph(Protocol):
    def run(self, unit: Unit, folder: Path, context: Path) -> None:
        """Fill the folder, or raise `UnitFailedError`."""


def show_progress(folder: Path) -> None:
    """Tell the unit's watchdog. The bag's size would not do, since in real time it always grows."""
    os.utime(folder)


class Watchdog:
    """Raises when the graph has shown no progress for too long."""

    def __init__(self, folder: Path, patience_s: float) -> None:
        self._folder = folder
        self._patience_s = patience_s
        self._shown = 0
        self._since = time.monotonic()

    def __call__(self) -> None:
        shown = self._folder.stat().st_mtime_ns
        if shown != self._shown:
            self._shown, self._since = shown, time.monotonic()
        elif time.monotonic() - self._since > self._patience_s:
            raise UnitFailedError(f"the graph did nothing for {self._patience_s:.0f} s")
