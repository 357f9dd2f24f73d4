"""The node's side of a Ray worker: a warm graph in a scratch folder, which the runner polls."""

import fcntl
import itertools
import os
import shutil
import socket
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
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
from sbench_ros.storage.step_count import StepCount, read_step_count

_POLL_S = 0.2
_PREFIX = "sbench-ray-"
_YOUNGEST_S = 10  # A scratch folder is made a moment before it is locked.


@dataclass(frozen=True)
class WorkerUpdate:
    """What has happened on a worker since the last poll."""

    requests: list[ProxyMessage]
    pauses: dict[str, float]
    logs: Chunks
    files: Chunks
    is_over: bool  # The unit has ended, and this is the last of it.
    failure: tuple[str, str] | None  # The arguments of a `UnitFailedError`.
    steps: StepCount | None = None  # Of a context that is still running.


class WorkerActor:
    """The Ray actor of one worker. It has its own process, and is called from one thread."""

    def __init__(self, settings: Settings) -> None:
        _remove_stale_folders()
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
        self._connections: dict[int, Connection] = {}
        self._numbers = itertools.count()
        self._pauses = RateLimitRelay(scratch / "pauses")
        self._logs, self._files = FileChunks(scratch / "logs"), FileChunks(scratch / "unit")
        # One lasting thread, since the graph's processes end with the thread that started them.
        self._thread = ThreadPoolExecutor(1)
        self._running: Future[None] = Future()
        self._wake_reader, self._wake_writer = socket.socketpair()
        self._is_stopping = False

    def ready(self) -> None:
        """Return once the actor is built."""

    def clear(self) -> None:
        for folder in (self._scratch / "unit", self._scratch / "context"):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()

    def put(self, folder: str, chunks: Chunks) -> None:
        """Add to the next unit's own folder, or to its context's."""
        unpack(chunks, self._scratch / folder)

    def begin(self, unit_json: str) -> None:
        output, start = self._scratch / "unit", self._scratch / "context"
        self._files = FileChunks(output)
        self._files.skip()
        self._all_files = self._files.batches("**/*")  # They are listed when first asked for.
        unit = Unit.model_validate_json(unit_json)
        self._running = self._thread.submit(self._graph.run, unit, output, start)
        self._running.add_done_callback(lambda _: self._wake_writer.send(b"."))

    def exchange(
        self, answers: Sequence[ProxyMessage], pauses: Mapping[str, float]
    ) -> WorkerUpdate:
        """Deliver the runner's answers, and wait briefly for a request or the unit's end."""
        self._pauses.extend(pauses)
        for number, answer in answers:
            with suppress(KeyError, OSError):
                self._connections[number].send_bytes(answer)
        requests = self._receive(0 if self._running.done() else _POLL_S)
        has_ended = self._running.done()
        error = self._running.exception() if has_ended else None
        # The runner counts what is spent from calls.jsonl as it grows.
        is_whole = has_ended and not error
        files = next(self._all_files, []) if is_whole else self._files.pack("calls.jsonl")
        logs = self._logs.pack("*.log")
        is_over = has_ended and not (files or logs)
        steps = None if has_ended else read_step_count(self._scratch / "unit")
        pauses = self._pauses.news()
        return WorkerUpdate(requests, pauses, logs, files, is_over, _failure(error), steps)

    def stop(self) -> None:
        self._is_stopping = True
        self._thread.submit(self._graph.stop).result()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _check(self) -> None:
        if self._is_stopping:
            raise UnitFailedError("the run is ending")

    def _receive(self, seconds: float) -> list[ProxyMessage]:
        ready = wait([self._wake_reader, self._listener, *self._connections.values()], seconds)
        if self._wake_reader in ready:
            self._wake_reader.recv(1)
        if self._listener in ready:
            self._connections[next(self._numbers)] = Connection(self._listener.accept()[0].detach())
        requests = []
        for number, connection in list(self._connections.items()):
            try:
                requests += [(number, connection.recv_bytes())] if connection.poll() else []
            except (EOFError, OSError):
                requests.append((number, b""))
                self._connections.pop(number).close()
        return requests


def _failure(error: BaseException | None) -> tuple[str, str] | None:
    if isinstance(error, UnitFailedError):
        return str(error), error.outcome
    return (f"on its node: {error!r}", "") if error else None


def _remove_stale_folders() -> None:
    """Remove the scratch folders of workers that were killed."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError), ExitStack() as stack:
            if time.time() - folder.stat().st_mtime > _YOUNGEST_S:
                lock = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, lock)
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(folder)
