"""A graph as the runner sees it: something that runs units, or fails to."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from sbench_ros.episodes.unit import Unit
from sbench_ros.protocol.failures import UnitFailedError


class Link(Protocol):
    def run(self, unit: Unit, folder: Path, context: Path, watch: Callable[[], None]) -> None: ...

    def close(self) -> None: ...


class Graph(Protocol):
    def run(self, unit: Unit, folder: Path, context: Path) -> None:
        """Fill the folder, or raise `UnitFailedError`."""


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
