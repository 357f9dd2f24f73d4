"""The files of one unit."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sbench_ros.core.dialogue import MemoryFile, ModelCall
from sbench_ros.core.files import is_stray
from sbench_ros.storage.checksums import read_checksums


@dataclass(frozen=True)
class UnitFolder:
    path: Path

    @property
    def bag(self) -> Path:
        return self.path / "bag"

    @property
    def verdict(self) -> Path:
        return self.path / "verdict.json"

    def write_verdict(self, text: str) -> None:
        self.verdict.write_text(text + "\n", "utf-8")

    def write_snapshot(self, text: str) -> None:
        (self.path / "snapshot.json").write_text(text + "\n", "utf-8")

    def read_snapshot(self) -> str:
        return (self.path / "snapshot.json").read_text("utf-8")

    def write_memory(self, files: Iterable[MemoryFile]) -> None:
        folder = self.path / "memory"
        folder.mkdir()
        for file in files:
            if file.name in ("", "..") or Path(file.name).name != file.name:
                raise ValueError(f"a memory file needs a plain name, not {file.name!r}")
            (folder / file.name).write_bytes(file.data)

    def read_memory(self) -> list[MemoryFile]:
        """The files that the agent saved, without any that a file manager or editor has left."""
        checksums = read_checksums(self.path)
        saved = checksums.files if checksums else {}
        paths = sorted((self.path / "memory").iterdir())
        kept = (p for p in paths if f"memory/{p.name}" in saved or not is_stray(p.name))
        return [MemoryFile(path.name, path.read_bytes()) for path in kept]

    def append_call(self, call: ModelCall) -> None:
        """Add a line to calls.jsonl, and each picture to images/, named by its SHA-256."""
        for frame in call.frames:
            (self.path / "images").mkdir(exist_ok=True)
            name = f"{hashlib.sha256(frame.jpeg).hexdigest()}.jpg"
            (self.path / "images" / name).write_bytes(frame.jpeg)
        line = {"request": json.loads(call.request_json), "reply": json.loads(call.reply_json)}
        line |= {k: v for k, v in vars(call).items() if k != "frames" and not k.endswith("_json")}
        calls = self.path / "calls.jsonl"
        # A reply can hold half a surrogate pair, which stays as its JSON escape.
        with calls.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(json.dumps(line, ensure_ascii=False) + "\n")


def show_progress(folder: Path) -> None:
    """Touch a unit's folder for its watchdog. In real time the bag grows even when stuck."""
    os.utime(folder)
