"""Frames, stored once under their SHA-256, and the references to them in messages.

A reference takes the place of a JPEG in a message's `uint8[]`. Its length equals the JPEG's modulo
8, so the later fields keep their alignment, and the message still decodes.
"""

import hashlib
import re
import struct
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

FRAMES = "frames"

JPEG_START = b"\xff\xd8\xff"
_JPEG_END = b"\xff\xd9"
_LENGTH = struct.Struct("<I")
_MARK = b"\xffsha256:"  # No text in UTF-8 has its first byte.
_REFERENCE = re.compile(_MARK + rb"([0-9a-f]{64})")
_DEEPEST = 8  # Folders from a bag up to its run.


class MissingFrameError(OSError):
    """A frame that a unit refers to is absent or damaged."""

    def __init__(self, digest: str) -> None:
        super().__init__(0, f"{FRAMES}/{digest}.jpg is missing or damaged")


def digest_of(jpeg: bytes) -> str:
    return hashlib.sha256(jpeg).hexdigest()


def references_in(message: bytes) -> Iterable[str]:
    return (found.decode() for found in _REFERENCE.findall(message))


class FrameStore:
    """The frames of a folder: those in its own frames/, or in that of a folder above it.

    A unit in progress has its own. Committing it moves them to the run's.
    """

    def __init__(self, folder: Path, also: Path | None = None) -> None:
        """The frames of the folder `also` can be read too."""
        self._folders = [folder, also] if also else [folder]
        self._own = folder / FRAMES
        self._written: set[str] = set()

    @cached_property
    def _stores(self) -> list[Path]:
        starts = (folder.resolve() for folder in self._folders)
        places = (each / FRAMES for at in starts for each in (at, *at.parents)[:_DEEPEST])
        return [place for place in places if place.is_dir()]

    def path_of(self, digest: str) -> Path:
        """Where a frame is, or would be. It is not checked."""
        paths = [store / f"{digest}.jpg" for store in self._stores]
        return next(filter(Path.exists, paths), self._own / f"{digest}.jpg")

    def read(self, digest: str) -> bytes:
        """Raises `MissingFrameError`."""
        path = self.path_of(digest)
        if not path.is_file() or digest_of(jpeg := path.read_bytes()) != digest:
            raise MissingFrameError(digest)
        return jpeg

    def write(self, jpeg: bytes) -> str:
        """Add a frame to the folder's own, and return its digest."""
        if (digest := digest_of(jpeg)) not in self._written:
            if not self._written:
                self._own.mkdir(exist_ok=True)
            self._written.add(digest)
            if not (path := self._own / f"{digest}.jpg").exists():
                path.write_bytes(jpeg)
        return digest

    def take_from(self, unit: Path) -> list[str]:
        """Move a unit's own frames here, mending any damaged copy. Returns their digests."""
        paths = sorted((unit / FRAMES).glob("*.jpg"))
        for path in paths:
            self._own.mkdir(exist_ok=True)
            stored = self._own / path.name
            if stored.is_file() and stored.read_bytes() == path.read_bytes():
                path.unlink()
            else:
                path.replace(stored)
        if (unit / FRAMES).exists():
            (unit / FRAMES).rmdir()
        return [path.stem for path in paths]

    def strip(self, message: bytes) -> bytes:
        """Store the JPEGs of a message in CDR, and return it with references in their place."""
        pieces, done, at = [], 0, 0
        while (at := message.find(JPEG_START, max(at + 1, done + _LENGTH.size))) > 0:
            (size,) = _LENGTH.unpack_from(message, at - _LENGTH.size)
            if at + size <= len(message) and message.endswith(_JPEG_END, at, at + size):
                reference = _MARK + self.write(message[at : at + size]).encode() + bytes(size % 8)
                pieces += [message[done : at - _LENGTH.size], _with_length(reference)]
                done = at + size
        return b"".join([*pieces, message[done:]])

    def restore(self, message: bytes) -> bytes:
        """Undo `strip`. Raises `MissingFrameError`."""
        pieces, done = [], 0
        for found in _REFERENCE.finditer(message) if _MARK in message else ():
            length_at = found.start() - _LENGTH.size
            pieces += [message[done:length_at], _with_length(self.read(found[1].decode()))]
            done = found.start() + _LENGTH.unpack_from(message, length_at)[0]
        return b"".join([*pieces, message[done:]])


def _with_length(data: bytes) -> bytes:
    return _LENGTH.pack(len(data)) + data
