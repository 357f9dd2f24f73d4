"""Carries files between machines, in pieces that a small object store can hold."""

from collections.abc import Iterable, Mapping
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

    def pack(
        self, *patterns: str, others: Mapping[str, Path] | None = None, room: int = _BATCH_BYTES
    ) -> Chunks:
        """Return up to `room` bytes that are new. `others` are further files, by name."""
        chunks: Chunks = []
        found = sorted(path for pattern in patterns for path in self._folder.glob(pattern))
        files = {str(path.relative_to(self._folder)): path for path in found}
        for name, path in (files | dict(others or {})).items():
            sent = self._sent.get(path)
            if path.is_dir():
                chunks += [(name, None)] if sent is None else []
                self._sent[path] = 0
            elif room and ((left := path.stat().st_size - (sent or 0)) > 0 or sent is None):
                with path.open("rb") as file:
                    file.seek(sent or 0)
                    chunks.append((name, data := file.read(min(room, left))))
                    self._sent[path] = file.tell()
                room -= len(data)
        return chunks


def unpack(chunks: Iterable[tuple[str, bytes | None]], folder: Path) -> None:
    for name, data in chunks:
        path = folder / name
        (path if data is None else path.parent).mkdir(parents=True, exist_ok=True)
        if data is not None:
            with path.open("ab") as file:
                file.write(data)
