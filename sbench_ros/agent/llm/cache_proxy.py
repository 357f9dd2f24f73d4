"""The cache of replies, for a reasoner on another machine than the run's folder.

Each call has its own connection. The reasoner sends a key, and gets the stored reply or permission
to ask the model. It then sends what the model said, and uses that once it is stored.
"""

import json
import threading
from collections.abc import Iterable
from multiprocessing.connection import Client

from sbench_ros.agent.llm.cache import CachedModel, ReplyKey, ReplyStore, entry_of, reply_from_entry
from sbench_ros.core.model import ModelReply, ModelRequest

# A connection's number, and its message. An empty message says that it has closed.
ProxyMessage = tuple[int, bytes]


class ProxiedModel(CachedModel):
    """A cached model whose own store is a socket that leads to a `CacheProxy`."""

    def _reply_to(self, request: ModelRequest, key: ReplyKey) -> ModelReply:
        with Client(str(self._store.own)) as connection:
            connection.send_bytes(_encode({"key": vars(key)}))
            if stored := json.loads(connection.recv_bytes()):
                return reply_from_entry(stored)
            reply = self._model.complete(request)
            connection.send_bytes(_encode({"key": vars(key), "reply": entry_of(reply)}))
            connection.recv_bytes()
        return reply


class SharedReplyCache:
    """A run's cache, and who is asking the model for each missing key. For any thread."""

    def __init__(self, store: ReplyStore) -> None:
        self._store = store
        self.askers: dict[ReplyKey, tuple[CacheProxy, int]] = {}
        self.lock = threading.Lock()

    def load(self, key: ReplyKey) -> ModelReply | None:
        return self._store.load(key)

    def store(self, key: ReplyKey, reply: ModelReply) -> None:
        if self.load(key) is None:
            self._store.store(key, reply)


class CacheProxy:
    """Serves the connections of one worker, and never blocks on another."""

    def __init__(self, replies: SharedReplyCache) -> None:
        self._replies = replies
        self._waiting: dict[int, ReplyKey] = {}
        self._receipts: list[ProxyMessage] = []

    def hear(self, messages: Iterable[ProxyMessage]) -> None:
        for connection, message in messages:
            if not message:
                self._waiting.pop(connection, None)
                self.release(connection)
            elif "reply" in (said := json.loads(message)):
                self._replies.store(ReplyKey(**said["key"]), reply_from_entry(said["reply"]))
                self._receipts.append((connection, _encode(None)))
            else:
                self._waiting[connection] = ReplyKey(**said["key"])

    def answers(self) -> list[ProxyMessage]:
        """The messages to send. A connection waits while another asks the model the same."""
        answers, self._receipts = self._receipts, []
        for connection, key in list(self._waiting.items()):
            with self._replies.lock:
                if (reply := self._replies.load(key)) is None:
                    if key in self._replies.askers:
                        continue
                    self._replies.askers[key] = self, connection
            answers.append((connection, _encode(reply and entry_of(reply))))
            del self._waiting[connection]
        return answers

    def release(self, connection: int | None = None) -> None:
        """Let others ask for the keys that one connection, or all of this proxy's, held."""
        with self._replies.lock:
            for key, (proxy, held) in list(self._replies.askers.items()):
                if proxy is self and connection in (None, held):
                    del self._replies.askers[key]


def _encode(value: object) -> bytes:
    return json.dumps(value, default=dict).encode()
