"""How a unit stores an agent's memory.

A context has its files in memory/, but for JPEGs, which memory-frames.json names in the frame
store. A committed query has only memory-changes.zst: its memory, compressed against its context's.
"""

import json
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

import msgpack
import zstandard
from pydantic import BaseModel, Field, ValidationError

from sbench_ros.core.dialogue import MemoryFile
from sbench_ros.core.files import is_stray
from sbench_ros.storage.checksums import Digest, read_checksums
from sbench_ros.storage.frames import JPEG_START, FrameStore, digest_of

FOLDER = "memory"
FRAME_INDEX = "memory-frames.json"
CHANGES = "memory-changes.zst"

_FORMAT = 1
_LARGEST_WINDOW_LOG = 30
_LARGEST_HASH_LOG = 24

Entries = dict[str, bytes | str]  # By name: a file's bytes, or a frame's digest.


class _FrameIndex(BaseModel):
    format: Literal[1] = 1
    frames: dict[str, Digest] = Field(default_factory=dict)


def write_memory(unit: Path, files: Iterable[MemoryFile], context: Path | None) -> None:
    """Raises `ValueError` for a name that is no file's."""
    (unit / FOLDER).mkdir()
    store, frames = FrameStore(unit), {}
    stored = set(memory_frames(context).values()) if context else set()
    for file in files:
        if file.name in ("", "..") or Path(file.name).name != file.name:
            raise ValueError(f"a memory file needs a plain name, not {file.name!r}")
        if file.data.startswith(JPEG_START):
            frames[file.name] = digest_of(file.data)
            if frames[file.name] not in stored:
                store.write(file.data)
        else:
            (unit / FOLDER / file.name).write_bytes(file.data)
    if frames:
        (unit / FRAME_INDEX).write_text(json.dumps(vars(_FrameIndex(frames=frames))) + "\n")


def read_memory(unit: Path, frames: FrameStore | None = None) -> Iterator[MemoryFile]:
    """Raises `OSError`."""
    store = frames or FrameStore(unit)
    for name, entry in read_entries(unit).items():
        yield MemoryFile(name, store.read(entry) if isinstance(entry, str) else entry)


def memory_frames(unit: Path) -> dict[str, str]:
    """The digest of each JPEG in a unit's memory, by its name. Raises `OSError`."""
    if (unit / CHANGES).exists():
        return {name: entry for name, entry in read_entries(unit).items() if isinstance(entry, str)}
    if not (index := unit / FRAME_INDEX).exists():
        return {}
    try:
        return _FrameIndex.model_validate_json(index.read_bytes()).frames
    except ValidationError:
        raise OSError(0, f"{index} is damaged, or of a newer release") from None


def read_entries(unit: Path) -> Entries:
    """A memory in the order of its names, without what a file manager or editor has left."""
    if (unit / CHANGES).exists():
        return _changed_entries(unit)
    paths = sorted((unit / FOLDER).iterdir())
    if strays := [path for path in paths if is_stray(path.name)]:
        saved = checksums.files if (checksums := read_checksums(unit)) else {}
        paths = [p for p in paths if p not in strays or f"{FOLDER}/{p.name}" in saved]
    entries: Entries = {path.name: path.read_bytes() for path in paths}
    return dict(sorted((entries | memory_frames(unit)).items()))


def keep_only_changes(query: Path, context: Path) -> None:
    """Replace a query's memory by how it differs from its context's."""
    own = {path.name: path.read_bytes() for path in (query / FOLDER).iterdir()}
    packed = _packed(dict(sorted((own | memory_frames(query)).items())))
    base = _packed(read_entries(context))
    # The tables must reach over the whole base, or only its end would be found again.
    window_log = min(max((len(base) + len(packed)).bit_length(), 10), _LARGEST_WINDOW_LOG)
    table_log = min(window_log, _LARGEST_HASH_LOG)
    parameters = zstandard.ZstdCompressionParameters.from_level(
        3, window_log=window_log, hash_log=table_log, chain_log=table_log, write_checksum=True
    )
    compressor = zstandard.ZstdCompressor(dict_data=_raw(base), compression_params=parameters)
    (query / CHANGES).write_bytes(compressor.compress(packed))
    shutil.rmtree(query / FOLDER)
    (query / FRAME_INDEX).unlink(missing_ok=True)


def _changed_entries(query: Path) -> Entries:
    base = _packed(read_entries(query.resolve().parents[1] / "context"))
    decompressor = zstandard.ZstdDecompressor(_raw(base), max_window_size=1 << _LARGEST_WINDOW_LOG)
    try:
        found, entries = msgpack.unpackb(decompressor.decompress((query / CHANGES).read_bytes()))
    except (zstandard.ZstdError, ValueError, MemoryError):
        raise OSError(0, f"{query / CHANGES} is damaged, or its context has changed") from None
    if found != _FORMAT:
        raise OSError(0, f"{query / CHANGES}: this release reads format {_FORMAT}, not {found}")
    return dict(entries)


def _packed(entries: Entries) -> bytes:
    return bytes(msgpack.packb([_FORMAT, entries]))


def _raw(base: bytes) -> zstandard.ZstdCompressionDict:
    return zstandard.ZstdCompressionDict(base, dict_type=zstandard.DICT_TYPE_RAWCONTENT)
