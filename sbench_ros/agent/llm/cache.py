"""The cache of a model's replies, by which no run pays for one twice."""

import fcntl
import gzip
import hashlib
import json
import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, NonNegativeFloat, NonNegativeInt

from sbench_ros.core.files import replacing
from sbench_ros.core.model import Model, ModelReply, ModelRequest, Part, ReplyDetails


def request_json(request: ModelRequest) -> str:
    """The request as canonical, ASCII-only JSON. A picture stands as its caption and SHA-256."""
    fields: dict[str, Any] = {
        "role": request.role,
        "system": request.system,
        "parts": [_part(part) for part in request.parts],
        "tools": [
            {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
            for tool in request.tools
        ],
    }
    if request.library_fields is not None:
        fields["library_fields"] = request.library_fields
    return json.dumps(fields, sort_keys=True, separators=(",", ":"), default=dict)


def _part(part: Part) -> str | dict[str, str]:
    if isinstance(part, str):
        return part
    return {"caption": part.caption, "sha256": _picture_digest(part.jpeg)}


@lru_cache(maxsize=256)  # Most of a prompt's pictures were in the last one.
def _picture_digest(jpeg: bytes) -> str:
    return hashlib.sha256(jpeg).hexdigest()


class _CacheEntry(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    format: Literal[1]
    message: dict[Any, Any]
    prompt_tokens: NonNegativeInt
    completion_tokens: NonNegativeInt
    seconds: NonNegativeFloat
    details: ReplyDetails = ReplyDetails()


@dataclass(frozen=True)
class ReplyKey:
    """A reply's names: in its run, and in the cache that runs share, if it may be there."""

    own: str
    shared: str = ""


@dataclass(frozen=True)
class ReplyStore:
    """A run's own replies, and behind them those that runs share."""

    own: Path
    shared: Path | None = None

    def load(self, key: ReplyKey) -> ModelReply | None:
        reply = load_reply(reply_path(self.own, key.own))
        if reply is None and (path := self._shared_path(key)):
            # Unlike plain JSON, a compressed entry shows any damage.
            with suppress(OSError, ValueError, EOFError, zlib.error):
                reply = reply_from_entry(json.loads(gzip.decompress(path.read_bytes())))
                os.utime(path)
            if reply:
                _write(reply_path(self.own, key.own), _encoded(reply))
        return reply

    def store(self, key: ReplyKey, reply: ModelReply) -> None:
        _write(reply_path(self.own, key.own), data := _encoded(reply))
        if path := self._shared_path(key):
            with suppress(OSError):  # The run has its own copy.
                _write(path, gzip.compress(data, 1))

    def _shared_path(self, key: ReplyKey) -> Path | None:
        return self.shared / f"{key.shared}.json.gz" if self.shared and key.shared else None


class CachedModel:
    """A model whose replies are stored before they are used. Build one for each unit of work.

    `identify` gives the names of a role's model. A request that recurs within a unit is asked
    again and stored apart. Otherwise a model that gave one bad reply would be held to it for as
    long as its prompt stayed the same.
    """

    def __init__(
        self, model: Model, store: ReplyStore, identify: Callable[[str], ReplyKey], repeat: int
    ) -> None:
        self._model = model
        self._store = store
        self._identify = identify
        self._repeat = repeat
        self._answered: Counter[str] = Counter()

    def complete(self, request: ModelRequest) -> ModelReply:
        """Return the stored reply, or ask the model and store what it says."""
        question, model = _digest(request_json(request)), self._identify(request.role)
        own = _digest(model.own, question, self._repeat, self._answered[question])
        reply = self._reply_to(request, ReplyKey(own, model.shared and _digest(model.shared, own)))
        self._answered[question] += 1
        return reply

    def _reply_to(self, request: ModelRequest, key: ReplyKey) -> ModelReply:
        with _locked(reply_path(self._store.own, key.own)):
            if (reply := self._store.load(key)) is None:
                reply = self._model.complete(request)
                self._store.store(key, reply)
        return reply


def reply_path(cache: Path, key: str) -> Path:
    return cache / key[:2] / f"{key}.json"


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Lock an entry, so that workers with one request, as twins have, pay once for one reply."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = path.with_suffix(".lock")
    while True:
        with lock.open("wb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            # A lock file that its last holder has unlinked excludes nobody.
            if not os.fstat(file.fileno()).st_nlink:
                continue
            try:
                yield
            finally:
                lock.unlink(missing_ok=True)
            return


def _digest(*fields: str | int) -> str:
    return hashlib.sha256(json.dumps(fields).encode()).hexdigest()


def reply_from_entry(data: object) -> ModelReply:
    """The reply in a cache entry's JSON data. Raises `ValueError`."""
    entry = _CacheEntry.model_validate(data)
    counts = (entry.prompt_tokens, entry.completion_tokens, entry.seconds)
    return ModelReply(entry.message, *counts, cached=True, details=entry.details)


def entry_of(reply: ModelReply) -> dict[str, Any]:
    """The JSON data of a reply's cache entry."""
    return {
        "format": 1,
        "message": reply.message,
        "prompt_tokens": reply.prompt_tokens,
        "completion_tokens": reply.completion_tokens,
        "seconds": reply.seconds,
        "details": reply.details.model_dump(exclude_defaults=True),
    }


def load_reply(path: Path) -> ModelReply | None:
    try:
        # The standard library parses, because pydantic's JSON reader refuses lone surrogates.
        return reply_from_entry(json.loads(path.read_bytes()))
    except (OSError, ValueError, RecursionError):
        return None


def _encoded(reply: ModelReply) -> bytes:
    return json.dumps(entry_of(reply), default=dict).encode()


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(data)
