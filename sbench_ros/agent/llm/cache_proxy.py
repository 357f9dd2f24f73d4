"""The cache of replies, for a reasoner on another machine than the run's folder.

Each call has a line of its own. The reasoner sends a key, and gets the stored reply or leave to
ask the model. It then sends what the model said, and uses that once it is stored.
"""

import json
import threading
from collections.abc import Iterable
from multiprocessing.connection import Client
from pathlib import Path

from sbench_ros.agent.llm.cache import (
    CachedModel,
    entry_of,
    load_reply,
    reply_from_entry,
    reply_path,
    store_reply,
)
from sbench_ros.core.model import ModelReply, ModelRequest

ProxyMessage = tuple[
    int, bytes
]  # A line's number, and its message. An empty one says that it has closed.


class ProxiedModel(CachedModel):
    """Its `cache` is a socket that leads to a `CacheProxy`."""

    def _reply_to(self, request: ModelRequest, key: str) -> ModelReply:
        with Client(str(self._cache)) as line:
            line.send_bytes(_encode({"key": key}))
            if stored := json.loads(line.recv_bytes()):
                return reply_from_entry(stored)
            reply = self._model.complete(request)
            line.send_bytes(_encode({"key": key, "reply": entry_of(reply)}))
            line.recv_bytes()
        return reply


class SharedReplyCache:
    """A run's cache, and who is asking the model for what it lacks. For any thread."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.askers: dict[str, tuple[CacheProxy, int]] = {}
        self.lock = threading.Lock()

    def load(self, key: str) -> ModelReply | None:
        return load_reply(reply_path(self._folder, key))

    def store(self, key: str, reply: ModelReply) -> None:
        if self.load(key) is None:
            path = reply_path(self._folder, key)
            path.parent.mkdir(parents=True, exist_ok=True)
            store_reply(path, reply)


class CacheProxy:
    """Serves the lines of one worker, and never blocks on another."""

    def __init__(self, replies: SharedReplyCache) -> None:
        self._replies = replies
        self._waiting: dict[int, str] = {}
        self._receipts: list[ProxyMessage] = []

    def hear(self, messages: Iterable[ProxyMessage]) -> None:
        for line, message in messages:
            if not message:
                self._waiting.pop(line, None)
                self.release(line)
            elif "reply" in (said := json.loads(message)):
                self._replies.store(said["key"], reply_from_entry(said["reply"]))
                self._receipts.append((line, _encode(None)))
            else:
                self._waiting[line] = said["key"]

    def answers(self) -> list[ProxyMessage]:
        """A line gets none while another is asking the model the same."""
        answers, self._receipts = self._receipts, []
        for line, key in list(self._waiting.items()):
            with self._replies.lock:
                if (reply := self._replies.load(key)) is None:
                    if key in self._replies.askers:
                        continue
                    self._replies.askers[key] = self, line
            answers.append((line, _encode(reply and entry_of(reply))))
            del self._waiting[line]
        return answers

    def release(self, line: int | None = None) -> None:
        """Let others ask what one line, or any of this desk's, had leave to ask."""
        with self._replies.lock:
            for key, (desk, held) in list(self._replies.askers.items()):
                if desk is self and line in (None, held):
                    del self._replies.askers[key]


def _encode(value: object) -> bytes:
    return json.dumps(value, default=dict).encode()
