"""checksums.json: the files that a unit's folder held when it was committed."""

import hashlib
import os
from collections.abc import Container, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from sbench_ros.core.files import is_stray, write_atomically
from sbench_ros.storage.frames import FRAMES, FrameStore

CHECKSUMS = "checksums.json"

_BAG = "bag/"
# Most of a run's bytes. Neither a row nor a query is made from them on resuming.
_RECORDS = (_BAG, "images/", "calls.jsonl")

Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Checksums(BaseModel):
    """The SHA-256 of each of a unit's files by path, and of its frames in the run's store.

    Nothing whose ctime is at most `changed_ns` has been touched since.
    """

    format: Literal[1] = 1
    unit: str
    changed_ns: int
    files: dict[str, str]
    frames: list[Digest] = Field(default_factory=list)


def write_checksums(folder: Path, unit: str, frames: Iterable[str] = ()) -> None:
    """Record the files of a folder that is to have the path `unit` in its run."""
    files = _files(folder)
    paths = [str(folder), *files.values()]  # The folder changed when its frames were moved away.
    checksums = Checksums(
        unit=unit,
        changed_ns=max(os.lstat(path).st_ctime_ns for path in paths),
        files={name: _sha256(path) for name, path in sorted(files.items())},
        frames=sorted(frames),
    )
    (folder / CHECKSUMS).write_text(checksums.model_dump_json() + "\n", "utf-8")


def read_checksums(folder: Path) -> Checksums | None:
    """Read a unit's checksums. None if the file is missing or damaged."""
    try:
        return Checksums.model_validate_json((folder / CHECKSUMS).read_bytes())
    except (OSError, ValidationError):
        return None


def forget_bag(folder: Path, frames: Container[str]) -> None:
    """Take the bag, and all but these frames, out of a unit's checksums before it is removed."""
    if checksums := read_checksums(folder):
        checksums.frames = [digest for digest in checksums.frames if digest in frames]
        checksums.files = {n: h for n, h in checksums.files.items() if not n.startswith(_BAG)}
        write_atomically(folder / CHECKSUMS, f"{checksums.model_dump_json()}\n".encode())


def find_damage(folder: Path, *, thorough: bool = False, frames: bool = True) -> str:
    """The first way in which a unit differs from its checksums, or an empty string.

    Unless `thorough`, a bag, a frame or the calls are read only if they have been touched since.
    """
    if (checksums := read_checksums(folder)) is None:
        return f"{CHECKSUMS} is missing or damaged"
    if not any(str(path).endswith(checksums.unit) for path in (folder, folder.resolve())):
        return f"its files are those of {checksums.unit}"
    files = _files(folder)
    store = FrameStore(folder)
    shared = {f"{FRAMES}/{digest}.jpg": digest for digest in checksums.frames if frames}
    for name, expected in (checksums.files | shared).items():
        path = str(store.path_of(expected) if name in shared else folder / name)
        try:
            status = Path(path).stat()
            if name not in shared and (thorough or not name.startswith(_RECORDS)):
                found = _sha256(path)
            elif thorough or status.st_ctime_ns > checksums.changed_ns or not status.st_size:
                found = _cached_sha256(path, status.st_ctime_ns, status.st_size)
            else:
                continue
        except FileNotFoundError:
            return f"{name} is missing"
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
