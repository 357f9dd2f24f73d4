"""rclpy's single-threaded executor, without most of its cost for each message.

rclpy builds a wait set anew for every wait, and wakes itself twice for every callback. This keeps
the wait set while the entities are the same, and waits only when no coroutine can go on.

It also steps the coroutines itself. rclpy's scheduling of tasks changes within a distribution, and
from Jazzy's 7.1.9 it can lose what a task raises after it has awaited a future.
"""

import inspect
import threading
import time
from collections import deque
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.event_handler import EventHandler
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.task import Future
from rclpy.waitable import NumberOfEntities

# A node's attribute, and rclpy's name for one of them, in the order in which rclpy serves them.
_KINDS = (
    ("timers", "timer"),
    ("subscriptions", "subscription"),
    ("guards", "guard_condition"),
    ("clients", "client"),
    ("services", "service"),
)
_Entities = list[tuple[str, list[Any]]]
_Coroutine = Coroutine[Any, None, None]


class _WaitSet:
    def __init__(self, context: Any, entities: _Entities, guards: list[Any]) -> None:
        self.entities = entities
        flat = [(kind, entity) for kind, some in entities for entity in some]
        self._waitables = [entity for kind, entity in flat if kind == "waitable"]
        plain = [(kind, entity) for kind, entity in flat if kind != "waitable"]
        self._clients = [entity for kind, entity in plain if kind == "client"]
        handles = [(kind, entity.handle) for kind, entity in plain]
        handles += [("guard_condition", guard.handle) for guard in guards]
        kinds = [kind for kind, _ in handles]
        order = ("subscription", "guard_condition", "timer", "client", "service")
        size = NumberOfEntities(*map(kinds.count, order))
        for waitable in self._waitables:
            size += waitable.get_num_entities()
        sizes = [getattr(size, f"num_{kind}s") for kind in (*order, "event")]
        self._set = rclpy_implementation.WaitSet(*sizes, context.handle)
        self._adds = [(getattr(self._set, f"add_{k}"), h) for k, h in handles if k != "client"]
        self._kinds = set(kinds)
        self._ranked = {e.handle.pointer: (rank, kind, e) for rank, (kind, e) in enumerate(plain)}

    def wait(self) -> list[tuple[str, Any]]:
        """The entities that have something, each with its kind."""
        wait_set = self._set
        wait_set.clear_entities()
        for add, handle in self._adds:
            add(handle)
        for client in self._clients:
            if client._pending_requests:
                wait_set.add_client(client.handle)
        for waitable in self._waitables:
            waitable.add_to_wait_set(wait_set)
        wait_set.wait(-1)
        pointers = [p for kind in self._kinds for p in wait_set.get_ready_entities(kind)]
        ranked = sorted(self._ranked[p] for p in pointers if p in self._ranked)
        ready = [("waitable", each) for each in self._waitables if each.is_ready(wait_set)]
        return ready + [(k, e) for _, k, e in ranked if k != "timer" or e.is_ready()]

    def has_fired(self, guard: Any) -> bool:
        """Whether a guard condition ended the last wait."""
        return guard.handle.pointer in self._set.get_ready_entities("guard_condition")


class FastExecutor(SingleThreadedExecutor):  # type: ignore[misc]
    """The executor of the graph's processes.

    Add the nodes before spinning, and make and destroy entities on the thread that spins.
    """

    def __init__(self) -> None:
        super().__init__()
        self._thread: int | None = None
        self._needs_round = False
        self._may_have_changed = True  # A node wakes its executor when its entities change.
        self._from_other_threads: deque[_Coroutine] = deque()
        # Each with the future that it awaits, in those releases of rclpy that say which.
        self._suspended: list[tuple[_Coroutine, Any]] = []

    def spin(self) -> None:
        self._thread = threading.get_ident()
        wait_set = None
        while self.context.ok():
            self._resume()
            if not self.context.ok():
                return
            if wait_set is None or self._may_have_changed:
                self._may_have_changed, entities = False, self._entities()
                if wait_set is None or wait_set.entities != entities:
                    wait_set = _WaitSet(self.context, entities, [self._guard, self._sigint_gc])
            ready = wait_set.wait()
            # At a signal, rclpy wakes us first and shuts down after. Another wait would never end.
            while wait_set.has_fired(self._sigint_gc) and self.context.ok():
                time.sleep(0.001)
            for kind, entity in ready if self.context.ok() else ():
                if entity.callback_group.beginning_execution(entity):
                    self._advance(self._serve(kind, entity))

    def create_task(self, callback: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        future = Future(executor=self)
        coroutine = _fulfil(future, partial(callback, *args, **kwargs))
        if threading.get_ident() == self._thread:
            self._suspended.append((coroutine, None))
            self._needs_round = True
        else:
            self._from_other_threads.append(coroutine)
            super().wake()
        return future

    def wake(self) -> None:
        """Wake the spin. It must not call `ok`, whose lock Jazzy holds here at shutdown."""
        self._may_have_changed = True
        if threading.get_ident() == self._thread:
            self._needs_round = True
        else:
            super().wake()

    def _entities(self) -> _Entities:
        return [
            (kind, [entity for entity in getattr(node, name) if _is_awaited(entity)])
            for node in self.get_nodes()
            for name, kind in (*_KINDS, ("waitables", "waitable"))
        ]

    async def _serve(self, kind: str, entity: Any) -> None:
        is_exclusive = not isinstance(entity.callback_group, ReentrantCallbackGroup)
        self._may_have_changed |= is_exclusive
        try:
            if execute := getattr(self, f"_take_{kind}")(entity):
                await execute()
        finally:
            entity.callback_group.ending_execution(entity)
            self._may_have_changed |= is_exclusive

    def _resume(self) -> None:
        """Give each suspended coroutine a turn, until a round has changed nothing."""
        while self._from_other_threads:
            self._suspended.append((self._from_other_threads.popleft(), None))
        self._needs_round = True
        while self._needs_round:
            due, self._suspended, self._needs_round = self._suspended, [], False
            for coroutine, awaited in due:
                if awaited is None or awaited.done() or awaited.cancelled():
                    self._advance(coroutine)
                else:
                    self._suspended.append((coroutine, awaited))

    def _advance(self, coroutine: _Coroutine) -> None:
        try:
            awaited = coroutine.send(None)
        except StopIteration:
            self._needs_round = True
        else:
            self._suspended.append((coroutine, awaited))


def _is_awaited(entity: Any) -> bool:
    """Whether to wait on an entity. The only QoS events are rclpy's own, which log a warning."""
    return not isinstance(entity, EventHandler) and entity.callback_group.can_execute(entity)


async def _fulfil(future: Any, call: Callable[[], Any]) -> None:
    """Run a call and set its future. What the call raises ends the spin."""
    result = call()
    future.set_result(await result if inspect.iscoroutine(result) else result)
