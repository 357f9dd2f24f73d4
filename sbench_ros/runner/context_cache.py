"""Takes each context from the shared cache as far as it can, and stores what was missing."""

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from sbench_ros.agent.runtime.memory_manager import HEADER
from sbench_ros.episodes.unit import ContextReport, Cost, Unit
from sbench_ros.runner.context_keys import ContextKeys
from sbench_ros.runner.graph import Graph
from sbench_ros.runner.plan import Plan
from sbench_ros.storage.cached_contexts import CachedContexts
from sbench_ros.storage.memory_files import FOLDER
from sbench_ros.storage.shared_cache import VARIABLE, cache_folder
from sbench_ros.storage.unit_folder import UnitFolder

SIMULATED, PLAYED, COPIED = "simulated", "played from a recording", "taken with their memory"


class ContextCache:
    """A plan's use of the cache. `counts` says how its contexts came about."""

    def __init__(self, plan: Plan, tell: Callable[[str], None]) -> None:
        self.keys = ContextKeys(plan)
        self.counts: Counter[str] = Counter()
        self._entries = CachedContexts(cache_folder())
        self._tell, self._has_warned = tell, False

    def unrecorded_key(self, context: Unit) -> str:
        """The key of a context's recording, if that is to be made."""
        key = self.keys.recording(context)
        return "" if self._entries.has_recording(key) else key

    def fill(self, context: Unit, graph: Graph, staging: Path) -> None:
        """Fill a context's empty folder. Raises `UnitFailedError`."""
        unit, recording = UnitFolder(staging), self.keys.recording(context)
        memory = self.keys.memory(context)
        if memory and self._entries.load_memory(memory, recording, staging):
            self.counts[COPIED] += 1
            return
        is_recorded = bool(recording) and self._entries.load_recording(recording, staging)
        loaded_ns = unit.snapshot.stat().st_mtime_ns if is_recorded else None
        graph.run(context, staging, staging)
        # For a node that reads what a recording lacks, the director simulates all the same.
        self.counts[PLAYED if unit.snapshot.stat().st_mtime_ns == loaded_ns else SIMULATED] += 1
        if recording and not is_recorded and not _was_breached(unit):
            self._store(lambda: self._entries.store_recording(recording, unit))

    def keep_memory(self, context: Unit, committed: Path) -> None:
        """Store a context that this run has made, unless a larger window would change it."""
        unit, memory = UnitFolder(committed), self.keys.memory(context)
        if (
            memory
            and not unit.cache_mark.exists()
            and not (_was_breached(unit) or _overflowed(unit))
        ):
            recording = self.keys.recording(context)
            self._store(lambda: self._entries.store_memory(memory, recording, committed))

    def _store(self, store: Callable[[], None]) -> None:
        try:
            store()
        except OSError as error:
            if not self._has_warned:
                self._has_warned = True
                self._tell(
                    f"The cache in {cache_folder()} cannot be written ({error.strerror}), so "
                    f"contexts are simulated for each arm. Set {VARIABLE} to another folder."
                )


def as_cached(report: ContextReport) -> ContextReport:
    """The report of a context that another run has paid for."""
    usage = {r: used.model_copy(update={"cached": used.calls}) for r, used in report.usage.items()}
    return report.model_copy(update={"usage": usage, "cost": dict.fromkeys(usage, Cost())})


def _was_breached(context: UnitFolder) -> bool:
    """Whether an outside node could have changed the world, which other runs would not be told."""
    return bool(ContextReport.model_validate_json(context.verdict.read_bytes()).breaches)


def _overflowed(context: UnitFolder) -> bool:
    return "overflow" in json.loads((context.path / FOLDER / HEADER).read_bytes())
