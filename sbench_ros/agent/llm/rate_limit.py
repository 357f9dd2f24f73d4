"""A server's request to slow down, which binds every worker of a run."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

FOLDER_VARIABLE = "SBENCH_PAUSES"


class RateLimitPause:
    """A shared pause, kept as a file's mtime in the runner's folder. Without one, a no-op."""

    def __init__(self, url: str) -> None:
        folder = os.environ.get(FOLDER_VARIABLE)
        self._path = Path(folder, hashlib.sha256(url.encode()).hexdigest()) if folder else None

    @property
    def left_s(self) -> float:
        with suppress(OSError):
            return max(0.0, self._path.stat().st_mtime - time.time()) if self._path else 0.0
        return 0.0

    def extend(self, seconds: float) -> None:
        if self._path and seconds > self.left_s:
            with suppress(OSError):
                self._path.parent.mkdir(exist_ok=True)
                self._path.touch()
                os.utime(self._path, (time.time() + seconds,) * 2)
