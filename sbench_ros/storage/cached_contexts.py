"""Recordings and memories in the shared cache. Each is a zip file, whose CRCs show damage.

A recording has the bridge's messages, their frames and the world's last state. A memory is a whole
committed context, less the frames that its recording has.
"""

import json
import os
import shutil
import zipfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from sbench_ros.core.files import replacing
from sbench_ros.storage.checksums import read_checksums
from sbench_ros.storage.frames import FRAMES, FrameStore, references_in
from sbench_ros.storage.message_log import read_log
from sbench_ros.storage.run_folder import NO_ROOM
from sbench_ros.storage.shared_cache import MEMORIES, RECORDINGS
from sbench_ros.storage.unit_folder import UnitFolder

_INDEX = "entry.json"
_FORMAT = 1


class CachedContexts:
    """Fills a context's empty folder from the cache, and stores finished ones.

    A load returns whether it had a sound entry. A store raises `OSError`.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def has_recording(self, key: str) -> bool:
        return os.access(self._path(RECORDINGS, key), os.R_OK)

    def load_recording(self, key: str, unit: Path) -> bool:
        return self._unpack(RECORDINGS, key, unit) is not None

    def store_recording(self, key: str, unit: UnitFolder) -> None:
        digests = {each for _, _, data in read_log(unit.recording) for each in references_in(data)}
        names = [unit.recording.name, unit.snapshot.name, *map(_frame_name, sorted(digests))]
        self._pack(RECORDINGS, key, {name: unit.path / name for name in names})

    def load_memory(self, key: str, recording: str, unit: Path) -> bool:
        if (borrowed := self._unpack(MEMORIES, key, unit)) is None:
            return False
        if self._unpack(RECORDINGS, recording, unit, only=borrowed) is None:
            return False
        UnitFolder(unit).cache_mark.touch()
        return True

    def store_memory(self, key: str, recording: str, unit: Path) -> None:
        if not (checksums := read_checksums(unit)):
            return
        try:
            with zipfile.ZipFile(self._path(RECORDINGS, recording)) as archive:
                recorded = set(archive.namelist())
        except (FileNotFoundError, zipfile.BadZipFile):  # It was pruned or damaged just now.
            return
        store, frames = FrameStore(unit), {_frame_name(each): each for each in checksums.frames}
        files = {name: unit / name for name in checksums.files}
        files |= {name: store.path_of(frames[name]) for name in frames.keys() - recorded}
        self._pack(MEMORIES, key, files, borrowed=frames.keys() & recorded)

    def _path(self, kind: str, key: str) -> Path:
        return self._folder / kind / f"{key}.zip"

    def _pack(
        self, kind: str, key: str, files: Mapping[str, Path], borrowed: Collection[str] = ()
    ) -> None:
        path = self._path(kind, key)
        path.parent.mkdir(parents=True, exist_ok=True)
        index = {"format": _FORMAT, "key": key, "files": [*files], "borrowed": sorted(borrowed)}
        with (
            replacing(path) as file,
            zipfile.ZipFile(file, "w", strict_timestamps=False) as archive,
        ):
            archive.writestr(_INDEX, json.dumps(index))
            for name, source in files.items():
                archive.write(source, name)

    def _unpack(
        self, kind: str, key: str, unit: Path, only: Collection[str] | None = None
    ) -> list[str] | None:
        """Returns the names of the frames that the entry borrows. A failure empties the folder."""
        path = self._path(kind, key)
        try:
            with zipfile.ZipFile(path) as archive:
                index = json.loads(archive.read(_INDEX))
                if (index["format"], index["key"]) != (_FORMAT, key):
                    raise ValueError("another entry")
                archive.extractall(unit, index["files"] if only is None else only)
            with suppress(OSError):  # Another user's cache can still be read.
                os.utime(path)
            return list(index["borrowed"])
        except Exception as error:  # zipfile meets bad bytes with errors of many kinds.
            if isinstance(error, OSError) and error.errno in NO_ROOM:
                raise
            shutil.rmtree(unit)
            unit.mkdir()
            return None


def _frame_name(digest: str) -> str:
    return f"{FRAMES}/{digest}.jpg"
