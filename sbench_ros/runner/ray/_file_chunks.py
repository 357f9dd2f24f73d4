"""Carries files between machines, in pieces that a small object store can hold."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

_BATCH_BYTES = 4 << 20

Chunks = list[tuple[str, bytes | None]]  # By relative path: bytes to append, or None for a folder.


class FileChunks:
    """Reads the growing files under a folder, a piece at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sent: dict[Path, int] = {}

    def skip(self) -> None:
        """Take all that the folder holds as sent."""
        self._sent = {path: path.stat().st_size for path in self._folder.rglob("*")}

    def pack(self, *patterns: str, room: int = _BATCH_BYTES) -> Chunks:
        """Return up to `room` bytes that have not been packed yet. Empty if there are none."""
        return next(self.batches(*patterns, room=room), [])

    def batches(
        self, *patterns: str, others: Mapping[str, Path] | None = None, room: int = _BATCH_BYTES
    ) -> Iterator[Chunks]:
        """All that has not been packed yet, `room` bytes at a time. `others` are more, by name."""
        found = sorted(path for pattern in patterns for path in self._folder.glob(pattern))
        files = {str(path.relative_to(self._folder)): path for path in found}
        chunks: Chunks = []
        left = room
        for name, path in (files | dict(others or {})).items():
            if path.is_dir():
                chunks += [] if path in self._sent else [(name, None)]
                self._sent[path] = 0
                continue
            while path.stat().st_size > self._sent.get(path, -1):
                with path.open("rb") as file:
                    file.seek(self._sent.get(path, 0))
                    chunks.append((name, data := file.read(left)))
                    self._sent[path] = file.tell()
                if not (left := left - len(data)):
                    yield chunks
                    chunks, left = [], room
        if chunks:
            yield chunks


def unpack(chunks: Iterable[tuple[str, bytes | None]], folder: Path) -> None:
    for name, data in chunks:
        path = folder / name
        (path if data is None else path.parent).mkdir(parents=True, exist_ok=True)
        if data is not None:
            with path.open("ab") as file:
                file.write(data)
