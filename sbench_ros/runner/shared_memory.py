"""Frees the shared memory that Fast DDS leaves behind when a process is killed.

Each segment, and each port that is listened on, has a lock file that its owner keeps locked for as
long as it lives. A port that a killed process had only written to stays behind without one. Dead
ports also slow the discovery of the next graph on their domain.
"""

import fcntl
import os
import re
import time
from contextlib import suppress
from pathlib import Path

_FOLDER = Path("/dev/shm")
_LOCK = re.compile(r"(?P<owned>fast(?:dds|rtps)_(?:port\d+|[0-9a-f]{16}))_[es]l")
_PORT = re.compile(r"(?:sem\.)?fast(?:dds|rtps)_port(\d+)(?:_[es]l|_mutex)?")
_CLAIM = re.compile(r"@sbench_ros/domain/(\d+)")
_PORTS_PER_DOMAIN = 250
_FIRST_PORT = 7400
# A lock file is made a moment before it is locked.
_YOUNGEST_S = 0.5
_SETTLING_S = 0.1


def free_dead_memory(domain: int) -> None:
    """Remove this user's dead segments, and the dead ports of one domain."""
    locks = [lock for lock in _FOLDER.glob("fast*l") if _LOCK.fullmatch(lock.name)]
    for lock in locks:
        if _domain_of(lock) in (None, domain):
            _free(lock)
    if ports := _orphaned_ports(domain):
        time.sleep(_SETTLING_S)  # A port is made a moment before its lock file.
        for path in ports & _orphaned_ports(domain):
            with suppress(OSError):
                if path.stat().st_uid == os.geteuid():
                    path.unlink()


def free_unclaimed_memory() -> None:
    """Free dead memory on every unclaimed domain, since a killed run may have used any."""
    with suppress(OSError):
        domains = {_domain_of(path) for path in _FOLDER.glob("*fast*_port*")}
        for domain in domains:
            if domain is not None and str(domain) not in _claims():
                free_dead_memory(domain)


def _orphaned_ports(domain: int) -> set[Path]:
    """The port files of a domain on which nobody listens."""
    ports = {path for path in _FOLDER.glob("*fast*_port*") if _domain_of(path) == domain}
    return set() if any(_LOCK.fullmatch(path.name) for path in ports) else ports


def _claims() -> list[str]:
    return _CLAIM.findall(Path("/proc/net/unix").read_text("latin-1"))


def _domain_of(path: Path) -> int | None:
    """A port file's domain. Negative for the ports from 7000 up, which all domains share."""
    found = _PORT.fullmatch(path.name)
    return (int(found[1]) - _FIRST_PORT) // _PORTS_PER_DOMAIN if found else None


def _free(lock: Path) -> None:
    owned = lock.name.rpartition("_")[0]
    with suppress(OSError), lock.open("rb") as file:
        status = os.fstat(file.fileno())
        if status.st_uid != os.geteuid():
            return
        # Trying a young lock could make its owner fail to take it.
        if (age_s := time.time() - status.st_mtime) < _YOUNGEST_S:
            if f":{status.st_ino} " in Path("/proc/locks").read_text():
                return
            time.sleep(_YOUNGEST_S - max(0.0, age_s))
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if lock.stat().st_ino == status.st_ino:
            for name in (owned, f"sem.{owned}_mutex", lock.name):
                (_FOLDER / name).unlink(missing_ok=True)
