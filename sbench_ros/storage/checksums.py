"""checksums.json: the files that a unit's folder held when it was committed."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from sbench_ros.core.files import is_stray, write_atomically

CHECKSUMS = "checksums.json"

_BAG = "bag/"
# Most of a run's bytes. Neither a row nor a query is made from them on resuming.
_RECORDS = (_BAG, "images/", "calls.jsonl")


class Checksums(BaseModel):
    """The SHA-256 of each of a unit's files by path, and the latest of their ctimes."""

    format: Literal[1] = 1
    unit: str
    changed_ns: int
    files: dict[str, str]


def write_checksums(folder: Path, unit: str) -> None:
    """Record the files of a folder that is to have the path `unit` in its run."""
    files = _files(folder)
    checksums = Checksums(
        unit=unit,
        changed_ns=max((os.lstat(path).st_ctime_ns for path in files.values()), default=0),
        files={name: _sha256(path) for name, path in sorted(files.items())},
    )
    (folder / CHECKSUMS).write_text(checksums.model_dump_json() + "\n", "utf-8")


def read_checksums(folder: Path) -> Checksums | None:
    """Read a unit's checksums. None if the file is missing or damaged."""
    try:
        return Checksums.model_validate_json((folder / CHECKSUMS).read_bytes())
    except (OSError, ValidationError):
        return None


def forget_bag(folder: Path) -> None:
    """Take the bag out of a unit's checksums, before it is removed."""
    if checksums := read_checksums(folder):
        checksums.files = {n: h for n, h in checksums.files.items() if not n.startswith(_BAG)}
        write_atomically(folder / CHECKSUMS, f"{checksums.model_dump_json()}\n".encode())


def find_damage(folder: Path, *, thorough: bool = False) -> str:
    """The first way in which a unit differs from its checksums, or an empty string.

    Unless `thorough`, a bag, a picture or calls.jsonl is read only if it has been touched since.
    """
    if (checksums := read_checksums(folder)) is None:
        return f"{CHECKSUMS} is missing or damaged"
    if not any(str(path).endswith(checksums.unit) for path in (folder, folder.resolve())):
        return f"its files are those of {checksums.unit}"
    files = _files(folder)
    for name, expected in checksums.files.items():
        if name not in files:
            return f"{name} is missing"
        try:
            status = Path(files[name]).stat()
            if thorough or not name.startswith(_RECORDS):
                found = _sha256(files[name])
            elif status.st_ctime_ns > checksums.changed_ns or not status.st_size:
                found = _cached_sha256(files[name], status.st_ctime_ns, status.st_size)
            else:
                continue
        except OSError as error:
            return f"{name} cannot be read ({error.strerror})"
        if found != expected:
            return f"{name} has changed" if status.st_size else f"{name} is empty"
    # A kill can leave some of a bag that was being removed.
    has_bag = any(name.startswith(_BAG) for name in checksums.files)
    for name in sorted(files.keys() - checksums.files.keys()):
        if not any(map(is_stray, name.split("/"))) and (has_bag or not name.startswith(_BAG)):
            return f"{name} was added"
    return ""


def _files(folder: Path) -> dict[str, str]:
    """Map each file's relative path to its full one, as strings since a run has very many."""
    start = len(str(folder)) + 1
    tree = os.walk(folder, followlinks=True)
    paths = (f"{parent}/{name}" for parent, _, names in tree for name in names)
    return {path[start:]: path for path in paths if path[start:] != CHECKSUMS}


def _sha256(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@lru_cache(maxsize=100_000)
def _cached_sha256(path: str, ctime_ns: int, size: int) -> str:
    """Cache the hash, since a command checks its folder more than once before it starts."""
    return _sha256(path)
