"""Carries a server's request to slow down between machines, whose clocks need not agree."""

import os
import time
from collections.abc import Mapping
from pathlib import Path


class RateLimitRelay:
    """Relays the pauses in `RateLimitPause`'s folder, each as its remaining seconds."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[str, int] = {}

    def news(self) -> dict[str, float]:
        """Return only the pauses that changed here, or each echo would add its transit time."""
        ends = {path.name: path.stat().st_mtime_ns for path in self._folder.glob("*")}
        changed = {name: end for name, end in ends.items() if end != self._known.get(name)}
        self._known |= changed
        return {name: end / 1e9 - time.time() for name, end in changed.items()}

    def extend(self, pauses: Mapping[str, float]) -> None:
        for name, left_s in pauses.items():
            path, end = self._folder / name, time.time() + left_s
            if left_s > 0 and (not path.exists() or path.stat().st_mtime < end):
                self._folder.mkdir(exist_ok=True)
                path.touch()
                os.utime(path, (end, end))
                self._known[name] = path.stat().st_mtime_ns
