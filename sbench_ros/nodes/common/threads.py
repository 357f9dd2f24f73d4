"""Work on another thread, so that a node stays alive while a model or a planner takes its time."""

import concurrent.futures
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from sbench_ros.nodes.common.node import GraphNode

Result = TypeVar("Result")


class BackgroundJob(Generic[Result]):
    """Work on a daemon thread, which starts at once and which a coroutine can await."""

    def __init__(
        self, node: GraphNode, work: Callable[[], Result], is_canceled: Callable[[], bool] = bool
    ) -> None:
        self._node, self._is_canceled = node, is_canceled
        self._outcome: concurrent.futures.Future[Result] = concurrent.futures.Future()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    async def wait(self, *, or_canceled: bool = False) -> bool:
        is_done = self._outcome.done
        await self._node.until(lambda: is_done() or (or_canceled and self._is_canceled()))
        return is_done()

    def result(self) -> Result:
        return self._outcome.result()

    def _run(self, work: Callable[[], Result]) -> None:
        try:
            self._outcome.set_result(work())
        except Exception as error:
            self._outcome.set_exception(error)
        self._node.recheck_soon()


async def run_in_thread(node: GraphNode, work: Callable[[], Result]) -> Result:
    job = BackgroundJob(node, work)
    await job.wait()
    return job.result()
