"""A worker's end on the runner: a `Graph` whose units run at a station."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sbench_ros.agent.llm.cache_proxy import Desk, Replies
from sbench_ros.episodes.unit import Unit
from sbench_ros.runner.graph import Graph, UnitFailedError
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.ray._file_chunks import Packer, unpack
from sbench_ros.runner.ray._rate_limits import Pauses
from sbench_ros.runner.ray.cluster import Cluster, Hand, NodeLostError
from sbench_ros.runner.ray.worker_actor import News
from sbench_ros.storage.checksums import CHECKSUMS
from sbench_ros.storage.run_folder import RunFolder

_CONTEXT = ("snapshot.json", "memory", "memory/*", CHECKSUMS)  # All that a query starts from.


class RemoteGraph:
    """Takes a station with its first unit, and another when that is lost."""

    def __init__(self, cluster: Cluster, folder: RunFolder, worker: int, replies: Replies) -> None:
        self._cluster = cluster
        self._folder = folder
        self._logs = folder.logs_of(worker)
        self._replies = replies
        self._hand: Hand | None = None
        self._desk, self._pauses = Desk(replies), Pauses(folder.pauses)

    def run(self, unit: Unit, folder: Path, context: Path) -> None:
        check = self._folder.spending.check
        if self._hand is None:
            self._hand = self._cluster.hire(check)
            self._desk, self._pauses = Desk(self._replies), Pauses(self._folder.pauses)
        try:
            start = Packer(context).pack(*_CONTEXT, room=sys.maxsize) if unit.task else []
            self._hand.call(check, "begin", unit.model_dump_json(), start)
            news = self._follow(self._hand, folder, check)
        except NodeLostError as error:
            self._cluster.dismiss(self._hand)
            self._hand = None
            raise UnitFailedError(str(error)) from None
        finally:
            self._desk.release()
        if news.failure:
            raise UnitFailedError(*news.failure)

    def _follow(self, hand: Hand, folder: Path, check: Callable[[], None]) -> News:
        while True:
            news: News = hand.call(check, "exchange", self._desk.answers(), self._pauses.news())
            self._desk.hear(news.said)
            self._pauses.extend(news.pauses)
            self._folder.require_space()
            unpack(news.logs, self._logs)
            unpack(news.files, folder)
            if news.is_over:
                return news
            check()  # Before any leave to ask the model.


@contextmanager
def remote_graphs(cluster: Cluster, plan: Plan, folder: RunFolder) -> Iterator[Sequence[Graph]]:
    replies = Replies(Path(plan.reasoner(privileged=False).cache))
    try:
        yield [RemoteGraph(cluster, folder, n, replies) for n in range(plan.settings.jobs)]
    finally:
        cluster.dismiss_all()
