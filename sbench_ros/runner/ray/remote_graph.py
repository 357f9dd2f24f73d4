"""The runner's side of a Ray worker."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sbench_ros.agent.llm.cache import ReplyStore
from sbench_ros.agent.llm.cache_proxy import CacheProxy, SharedReplyCache
from sbench_ros.episodes.unit import Unit
from sbench_ros.protocol.failures import UnitFailedError
from sbench_ros.runner.graph import Graph
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.ray._file_chunks import Chunks, FileChunks, unpack
from sbench_ros.runner.ray._rate_limits import RateLimitRelay
from sbench_ros.runner.ray.cluster import Cluster, NodeLostError, WorkerHandle
from sbench_ros.runner.ray.worker_actor import WorkerUpdate
from sbench_ros.storage.checksums import CHECKSUMS
from sbench_ros.storage.frames import FRAMES, FrameStore
from sbench_ros.storage.memory_files import FRAME_INDEX, memory_frames
from sbench_ros.storage.run_folder import RunFolder
from sbench_ros.storage.step_count import write_step_count

_CONTEXT = ("snapshot.json", "memory", "memory/*", FRAME_INDEX, CHECKSUMS)


class RemoteGraph:
    """A `Graph` that runs units on a worker actor, acquired at first use and after a loss."""

    def __init__(
        self, cluster: Cluster, folder: RunFolder, worker: int, replies: SharedReplyCache
    ) -> None:
        self._cluster = cluster
        self._folder = folder
        self._logs = folder.logs_of(worker)
        self._replies = replies
        self._handle: WorkerHandle | None = None
        self._proxy, self._pauses = CacheProxy(replies), RateLimitRelay(folder.pauses)

    def run(self, unit: Unit, folder: Path, context: Path) -> None:
        check = self._folder.spending.check
        if self._handle is None:
            self._handle = self._cluster.acquire(check)
            self._proxy = CacheProxy(self._replies)
            self._pauses = RateLimitRelay(self._folder.pauses)
        try:
            self._handle.call(check, "clear")
            # A context's own folder holds its recording, if there is one.
            start = _start_of_query(context) if unit.query else FileChunks(folder).batches("**/*")
            for chunks in start:
                self._handle.call(check, "put", "context" if unit.query else "unit", chunks)
            self._handle.call(check, "begin", unit.model_dump_json())
            update = self._poll(self._handle, folder, check)
        except NodeLostError as error:
            self._cluster.release(self._handle)
            self._handle = None
            raise UnitFailedError(str(error)) from None
        finally:
            self._proxy.release()
        if update.failure:
            raise UnitFailedError(*update.failure)

    def _poll(self, handle: WorkerHandle, folder: Path, check: Callable[[], None]) -> WorkerUpdate:
        while True:
            answers, pauses = self._proxy.answers(), self._pauses.news()
            update: WorkerUpdate = handle.call(check, "exchange", answers, pauses)
            self._proxy.hear(update.requests)
            self._pauses.extend(update.pauses)
            self._folder.require_space()
            unpack(update.logs, self._logs)
            unpack(update.files, folder)
            write_step_count(folder, update.steps)
            if update.is_over:
                return update
            check()  # Before the worker is allowed another model call.


def _start_of_query(context: Path) -> Iterator[Chunks]:
    """A context's world and memory, with the memory's frames."""
    store = FrameStore(context)
    frames = {f"{FRAMES}/{d}.jpg": store.path_of(d) for d in memory_frames(context).values()}
    return FileChunks(context).batches(*_CONTEXT, others=frames)


@contextmanager
def remote_graphs(cluster: Cluster, plan: Plan, folder: RunFolder) -> Iterator[Sequence[Graph]]:
    own = Path(plan.graph.reasoner(privileged=False).cache)
    replies = SharedReplyCache(ReplyStore(own, plan.graph.shared_replies))
    try:
        yield [RemoteGraph(cluster, folder, n, replies) for n in range(plan.settings.jobs)]
    finally:
        cluster.release_all()
