"""The interface of a graph as the runner sees it, and the watchdog for one that hangs."""

import time
from pathlib import Path
from typing import Protocol

from sbench_ros.episodes.unit import Unit
from sbench_ros.protocol.failures import UnitFailedError


class Graph(Protocol):
    def run(self, unit: Unit, folder: Path, context: Path) -> None:
        """Run a unit and fill its folder, or raise `UnitFailedError`."""


class Watchdog:
    """A callable that raises when the graph has made no progress for too long."""

    def __init__(self, folder: Path, patience_s: float) -> None:
        self._folder = folder
        self._timeout_s = patience_s
        self._mtime_ns = 0
        self._since = time.monotonic()

    def __call__(self) -> None:
        mtime_ns = self._folder.stat().st_mtime_ns
        if mtime_ns != self._mtime_ns:
            self._mtime_ns, self._since = mtime_ns, time.monotonic()
        elif time.monotonic() - self._since > self._timeout_s:
            raise UnitFailedError(f"the graph did nothing for {self._timeout_s:.0f} s")
