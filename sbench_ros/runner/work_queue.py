"""Hands the missing units to workers: a context before its queries, and a house to one worker."""

import threading
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from sbench_ros.episodes.unit import Unit
from sbench_ros.storage.planned_run import Job


@dataclass(frozen=True, eq=False)
class WorkItem:
    """A unit to run. `records` is the key of the recording that a context has yet to get."""

    job: Job
    unit: Unit
    records: str = ""
    is_slow: bool = False  # Other arms simulate their context, rather than wait for this one.

    @property
    def group(self) -> Hashable:
        """Units that suit one graph: twins share a compiled house, arms a context's frames."""
        meta = self.unit.meta
        return self.unit.privileged, min(meta.episode, meta.twin or meta.episode)


class WorkQueue:
    """A thread-safe queue of units. A single worker gets them in the order given."""

    def __init__(self, items: Iterable[WorkItem]) -> None:
        self._groups: dict[Hashable, list[WorkItem]] = {}
        self._unplayed: set[str] = set()
        for work in items:
            self._groups.setdefault(work.group, []).append(work)
            if work.unit.query is None:
                self._unplayed.add(work.unit.path)
        self._recording: set[str] = set()
        self._recorded = {""}
        self._held: dict[int, Hashable] = {}
        self._changed = threading.Condition()

    def take(self, worker: int) -> WorkItem | None:
        """Take the next unit. Waits while all that are left need a context that is running."""
        with self._changed:
            while self._groups:
                if work := self._next_for(worker):
                    self._groups[work.group].remove(work)
                    if not self._groups[work.group]:
                        del self._groups[work.group]
                    self._held[worker] = work.group
                    if work.records not in self._recorded and not work.is_slow:
                        self._recording.add(work.records)
                    return work
                self._changed.wait()
            return None

    def finish(self, work: WorkItem) -> None:
        with self._changed:
            self._unplayed.discard(work.unit.path)
            self._recorded.add(work.records)
            self._recording.discard(work.records)
            self._changed.notify_all()

    def close(self) -> None:
        """Hand out no more."""
        with self._changed:
            self._groups.clear()
            self._changed.notify_all()

    def _next_for(self, worker: int) -> WorkItem | None:
        """Choose from the worker's own group, else an unclaimed one, else another's."""
        own, taken = self._held.get(worker), set(self._held.values())
        for group in sorted(self._groups, key=lambda group: (group != own, group in taken)):
            for work in self._groups[group]:
                is_waiting = work.unit.query and work.unit.context_path in self._unplayed
                if not is_waiting and work.records not in self._recording:
                    return work
        return None
