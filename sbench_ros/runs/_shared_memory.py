"""Frees the shared memory that Fast DDS leaves behind when a process is killed.

Each segment and port has a lock file that its owner keeps locked for as long as it lives. Dead
ports also slow the discovery of the next graph on their domain.
"""

import fcntl
import os
import re
import time
from contextlib import suppress
from pathlib import Path

_FOLDER = Path("/dev/shm")
_LOCK = re.compile(r"(?P<owned>fast(?:dds|rtps)_(?:port(?P<port>\d+)|[0-9a-f]{16}))_[es]l")
_PORTS_PER_DOMAIN = 250
_FIRST_PORT = 7400
# A lock file is made a moment before it is locked.
_YOUNGEST_S = 0.5


def free_dead_memory(domain: int) -> None:
    """Remove this user's dead segments, and the dead ports of one domain."""
    for lock in _FOLDER.glob("fast*l"):
        found = _LOCK.fullmatch(lock.name)
        if not found:
            continue
        if found["port"] and (int(found["port"]) - _FIRST_PORT) // _PORTS_PER_DOMAIN != domain:
            continue
        with suppress(OSError), lock.open("rb") as file:
            status = os.fstat(file.fileno())
            if status.st_uid == os.geteuid() and time.time() - status.st_mtime > _YOUNGEST_S:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                for name in (found["owned"], f"sem.{found['owned']}_mutex", lock.name):
                    (_FOLDER / name).unlink(missing_ok=True)
