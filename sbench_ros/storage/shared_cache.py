"""The cache that runs share: where it is, how large, and how it is pruned.

Each entry is one file, named by the hash of all that it depends on. It appears by a rename, and has
a checksum. Its mtime is its last use.
"""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sbench_ros.core.files import DRAFTS

VARIABLE = "SBENCH_CACHE_DIR"
RECORDINGS, MEMORIES, REPLIES = "recordings", "memories", "replies"
KINDS = (RECORDINGS, MEMORIES, REPLIES)

_KEY = "[0-9a-f]" * 64
_PATTERNS = {RECORDINGS: f"{_KEY}.zip", MEMORIES: f"{_KEY}.zip", REPLIES: f"{_KEY}.json.gz"}
_OLDEST_DRAFT_S = 3600


@dataclass(frozen=True)
class CacheEntry:
    kind: str
    path: Path
    size: int  # On the disk.
    used_s: float


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.environ.get(VARIABLE) or f"{base}/sbench_ros").expanduser().absolute()


def cache_entries(folder: Path) -> list[CacheEntry]:
    """The entries, and what killed runs have left of others. No file of another name counts."""
    found = []
    for kind, pattern in _PATTERNS.items():
        for path in (*(folder / kind).glob(pattern), *(folder / kind).glob(DRAFTS)):
            with suppress(FileNotFoundError):  # A run may be renaming it.
                status = path.stat()
                found.append(CacheEntry(kind, path, status.st_blocks * 512, status.st_mtime))
    return found


def to_prune(entries: Iterable[CacheEntry], unused_s: float, most_bytes: float) -> list[CacheEntry]:
    """Those unused for so long, and then more until the rest fit. Replies go last: they cost."""
    now, doomed, kept_bytes = time.time(), [], 0
    for entry in sorted(entries, key=lambda entry: (entry.kind != REPLIES, -entry.used_s)):
        if entry.path.match(DRAFTS):
            doomed += [entry] if now - entry.used_s > _OLDEST_DRAFT_S else []
        elif now - entry.used_s >= unused_s or (kept_bytes := kept_bytes + entry.size) > most_bytes:
            doomed.append(entry)
    return doomed
