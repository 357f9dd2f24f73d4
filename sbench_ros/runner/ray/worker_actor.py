"""A worker's end on a node: a warm graph in a scratch folder, which the runner polls."""

import fcntl
import itertools
import os
import shutil
import socket
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path

from sbench_ros.agent.llm.cache_proxy import ProxyMessage
from sbench_ros.agent.llm.rate_limit import FOLDER_VARIABLE
from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.config.settings import Settings
from sbench_ros.episodes.unit import Unit
from sbench_ros.protocol.failures import UnitFailedError
from sbench_ros.runner.domain import claim_domain
from sbench_ros.runner.ray._file_chunks import Chunks, FileChunks, unpack
from sbench_ros.runner.ray._rate_limits import RateLimitRelay
from sbench_ros.runner.supervisor import Supervisor

_POLL_S = 0.2
_PREFIX = "sbench-ray-"
_YOUNGEST_S = 10  # A scratch folder is made a moment before it is locked.


@dataclass(frozen=True)
class WorkerUpdate:
    said: list[ProxyMessage]
    pauses: dict[str, float]
    logs: Chunks
    files: Chunks
    is_over: bool  # The unit has ended, and this is the last of it.
    failure: tuple[str, str] | None  # The arguments of a `UnitFailedError`.


class WorkerActor:
    """Has its process to itself, and is called from one thread."""

    def __init__(self, settings: Settings) -> None:
        _remove_deserted()
        self._scratch = scratch = Path(tempfile.mkdtemp(prefix=_PREFIX))
        fcntl.flock(os.open(scratch, os.O_RDONLY), fcntl.LOCK_EX)
        self._domain = domain = claim_domain(fall_back=True)
        # A domain is claimed on one machine only, so no graph may look beyond its own.
        os.environ.update(domain.environment("localhost"))
        os.environ[FOLDER_VARIABLE] = str(scratch / "pauses")
        config = GraphConfig(settings, scratch, relayed=True)
        self._graph = Supervisor(config, scratch / "logs", domain.id, self._check)
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(config.reasoner(privileged=False).cache)
        self._listener.listen()
        self._lines: dict[int, Connection] = {}
        self._numbers = itertools.count()
        self._pauses = RateLimitRelay(scratch / "pauses")
        self._logs, self._files = FileChunks(scratch / "logs"), FileChunks(scratch / "unit")
        # One lasting thread, since the graph's processes end with the thread that started them.
        self._thread = ThreadPoolExecutor(1)
        self._running: Future[None] = Future()
        self._bell, self._ring = socket.socketpair()
        self._is_stopping = False

    def ready(self) -> None:
        """Returns once it is built."""

    def begin(self, unit_json: str, context: Chunks) -> None:
        folders = self._scratch / "unit", self._scratch / "context"
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        unpack(context, folders[1])
        self._files = FileChunks(folders[0])
        unit = Unit.model_validate_json(unit_json)
        self._running = self._thread.submit(self._graph.run, unit, *folders)
        self._running.add_done_callback(lambda _: self._ring.send(b"."))

    def exchange(
        self, answers: Sequence[ProxyMessage], pauses: Mapping[str, float]
    ) -> WorkerUpdate:
        """Waits a moment for the reasoner to speak, or the unit to end."""
        self._pauses.extend(pauses)
        for number, answer in answers:
            with suppress(KeyError, OSError):
                self._lines[number].send_bytes(answer)
        said = self._listen(0 if self._running.done() else _POLL_S)
        has_ended = self._running.done()
        error = self._running.exception() if has_ended else None
        # The runner counts what is spent from calls.jsonl as it grows.
        files = self._files.pack("**/*" if has_ended and not error else "calls.jsonl")
        logs = self._logs.pack("*.log")
        is_over = has_ended and not (files or logs)
        return WorkerUpdate(said, self._pauses.news(), logs, files, is_over, _failure(error))

    def stop(self) -> None:
        self._is_stopping = True
        self._thread.submit(self._graph.stop).result()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _check(self) -> None:
        if self._is_stopping:
            raise UnitFailedError("the run is ending")

    def _listen(self, seconds: float) -> list[ProxyMessage]:
        ready = wait([self._bell, self._listener, *self._lines.values()], seconds)
        if self._bell in ready:
            self._bell.recv(1)
        if self._listener in ready:
            self._lines[next(self._numbers)] = Connection(self._listener.accept()[0].detach())
        said = []
        for number, line in list(self._lines.items()):
            try:
                said += [(number, line.recv_bytes())] if line.poll() else []
            except (EOFError, OSError):
                said.append((number, b""))
                self._lines.pop(number).close()
        return said


def _failure(error: BaseException | None) -> tuple[str, str] | None:
    if isinstance(error, UnitFailedError):
        return str(error), error.outcome
    return (f"on its node: {error!r}", "") if error else None


def _remove_deserted() -> None:
    """The scratch folders of stations that were killed."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _YOUNGEST_S:
                lock = os.open(folder, os.O_RDONLY)
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
                finally:
                    os.close(lock)
