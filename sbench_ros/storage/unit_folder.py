"""The files of one unit."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import zstandard

from sbench_ros.core.dialogue import MemoryFile, ModelCall
from sbench_ros.storage import memory_files
from sbench_ros.storage.frames import FrameStore

CALLS = "calls.jsonl"

_LONG_WINDOW = zstandard.ZstdCompressionParameters.from_level(3, window_log=25, write_checksum=True)


@dataclass(frozen=True)
class UnitFolder:
    """A unit's folder: one in progress, one that is committed, or one of an earlier format."""

    path: Path

    @property
    def bag(self) -> Path:
        return self.path / "bag"

    @property
    def verdict(self) -> Path:
        return self.path / "verdict.json"

    @property
    def snapshot(self) -> Path:
        return self.path / "snapshot.json"

    @property
    def recording(self) -> Path:
        """In a context in progress: the recording to play, or the one that it has made."""
        return self.path / "recording.zst"

    @property
    def cache_mark(self) -> Path:
        """An empty file that says that another run made this context, and paid for it."""
        return self.path / "from-cache"

    def write_verdict(self, text: str) -> None:
        self.verdict.write_text(text + "\n", "utf-8")

    def write_snapshot(self, text: str) -> None:
        self.snapshot.write_text(text + "\n", "utf-8")

    def read_snapshot(self) -> str:
        return self.snapshot.read_text("utf-8")

    def write_memory(self, files: Iterable[MemoryFile], context: Path | None = None) -> None:
        """Store the agent's files. Frames that a query's context has are not written again."""
        memory_files.write_memory(self.path, files, context)

    def read_memory(self) -> list[MemoryFile]:
        """The files that the agent saved. Raises `OSError`."""
        return list(memory_files.read_memory(self.path))

    def append_call(self, call: ModelCall, frames: FrameStore) -> None:
        """Add a line to calls.jsonl, and store its pictures."""
        for frame in call.frames:
            frames.write(frame.jpeg)
        line = {"request": json.loads(call.request_json), "reply": json.loads(call.reply_json)}
        line |= {k: v for k, v in vars(call).items() if k != "frames" and not k.endswith("_json")}
        # A reply can hold half a surrogate pair, which stays as its JSON escape.
        with (self.path / CALLS).open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(json.dumps(line, ensure_ascii=False) + "\n")

    def call_lines(self) -> Iterator[bytes]:
        """The lines of calls.jsonl, whether or not it has been compressed."""
        if (plain := self.path / CALLS).exists():
            with plain.open("rb") as lines:
                yield from lines
        elif (compressed := self.path / f"{CALLS}.zst").exists():
            with zstandard.open(compressed, "rt", encoding="utf-8", newline="\n") as text:
                yield from map(str.encode, text)

    def read_calls(self) -> Iterator[dict[str, Any]]:
        return map(json.loads, self.call_lines())

    def pictures(self) -> set[str]:
        """The digests of the pictures in its prompts."""
        parts = (part for call in self.read_calls() for part in parts_of(call["request"]))
        return {
            str(part["sha256"]) for part in parts if isinstance(part, dict) and "sha256" in part
        }

    def compress_calls(self) -> None:
        """Compress calls.jsonl, so that what prompts repeat is stored once."""
        if (plain := self.path / CALLS).exists():
            compressor = zstandard.ZstdCompressor(compression_params=_LONG_WINDOW)
            with plain.open("rb") as lines, (self.path / f"{CALLS}.zst").open("wb") as file:
                compressor.copy_stream(lines, file, size=plain.stat().st_size)
            plain.unlink()


def parts_of(request: object) -> list[object]:
    """A request's parts. An external agent's request may have any shape."""
    parts = request.get("parts") if isinstance(request, dict) else None
    return parts if isinstance(parts, list) else []


def show_progress(folder: Path) -> None:
    """Touch a unit's folder for its watchdog."""
    os.utime(folder)
