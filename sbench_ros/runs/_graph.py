"""A graph as the runner sees it: something that runs units, or fails to."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from sbench_ros.episodes._unit import Unit


class UnitFailedError(Exception):
    """A unit ended without a verdict. With no `outcome` from the agent, the graph is at fault."""

    def __init__(self, message: str, outcome: str = "") -> None:
        super().__init__(message)
        self.outcome = outcome


class Link(Protocol):
    def run(self, unit: Unit, folder: Path, context: Path, watch: Callable[[], None]) -> None: ...

    def close(self) -> None: ...


class Graph(Protocol):
    def run(self, unit: Unit, folder: Path, context: Path) -> None:
        """Fill the folder, or raise `UnitFailedError`."""


class Watchdog:
    """A working graph keeps writing its bag. This raises when that has stopped for too long."""

    def __init__(self, folder: Path, patience_s: float) -> None:
        self._folder = folder
        self._patience_s = patience_s
        self._size = 0
        self._since = time.monotonic()

    def __call__(self) -> None:
        size = sum(path.stat().st_size for path in self._folder.glob("bag/*.mcap"))
        if size != self._size:
            self._size, self._since = size, time.monotonic()
        elif time.monotonic() - self._since > self._patience_s:
            raise UnitFailedError(f"the graph did nothing for {self._patience_s:.0f} s")
