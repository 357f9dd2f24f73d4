"""Hands the missing units to workers: a context before its queries, and a house to one worker."""

import threading
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from sbench_ros.episodes.unit import Unit
from sbench_ros.storage.planned_run import Job


@dataclass(frozen=True, eq=False)
class WorkItem:
    job: Job
    unit: Unit

    @property
    def lot(self) -> Hashable:
        """Twins share a compiled house, and arms the frames of a context, on one graph."""
        meta = self.unit.meta
        return self.unit.privileged, min(meta.episode, meta.twin or meta.episode)


class WorkQueue:
    """One worker gets the units in the order given. For any thread."""

    def __init__(self, works: Iterable[WorkItem]) -> None:
        self._lots: dict[Hashable, list[WorkItem]] = {}
        self._unplayed: set[str] = set()
        for work in works:
            self._lots.setdefault(work.lot, []).append(work)
            if work.unit.query is None:
                self._unplayed.add(work.unit.path)
        self._held: dict[int, Hashable] = {}
        self._changed = threading.Condition()

    def take(self, worker: int) -> WorkItem | None:
        """Waits while all that is left needs a context that another is playing."""
        with self._changed:
            while self._lots:
                if work := self._next_for(worker):
                    self._lots[work.lot].remove(work)
                    if not self._lots[work.lot]:
                        del self._lots[work.lot]
                    self._held[worker] = work.lot
                    return work
                self._changed.wait()
            return None

    def finish(self, work: WorkItem) -> None:
        with self._changed:
            self._unplayed.discard(work.unit.path)
            self._changed.notify_all()

    def close(self) -> None:
        """Hand out no more."""
        with self._changed:
            self._lots.clear()
            self._changed.notify_all()

    def _next_for(self, worker: int) -> WorkItem | None:
        """From its own lot, else from one that nobody has, else from another's."""
        own, taken = self._held.get(worker), set(self._held.values())
        for lot in sorted(self._lots, key=lambda lot: (lot != own, lot in taken)):
            for work in self._lots[lot]:
                if work.unit.query is None or work.unit.context_path not in self._unplayed:
                    return work
        return None
