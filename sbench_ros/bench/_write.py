"""How long it takes to add one entry to a large MEMORY.md, and to store the file."""

import itertools
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from sbench_ros.agent.baselines.openral.package import load, why_absent
from sbench_ros.bench._reasoners import PEER, memory_of
from sbench_ros.bench.figure import BenchOptions, Figure, Side, median_ms
from sbench_ros.memory.arms.sectioned.store import MemoryStore

_ENTRIES = 10_000
_SECTION = "lessons"
_TIME = "2026-01-01T00:00:00+00:00"


def measure(options: BenchOptions) -> Iterator[Figure]:
    memory = memory_of(_ENTRIES)
    with tempfile.TemporaryDirectory() as folder:
        writers = [_ours(memory, Path(folder, "ours.md"))]
        if not why_absent():
            writers.append(_theirs(memory, Path(folder, "theirs.md")))
        times = median_ms([_with_new_facts(write) for write in writers], options.rounds)
    method = (
        f"Add an entry to {_ENTRIES:,}, consolidate, and write the file in "
        f"{tempfile.gettempdir()}. Ours renames a draft into place and syncs file and folder; "
        f"OpenRAL's is rewritten in place, unsynced. Median of {options.rounds}, in turns."
    )
    yield Figure("write", "ms", method, *times, peer=PEER, target=1.0, absent=why_absent())


def _with_new_facts(write: Callable[[str], None]) -> Side:
    numbers = itertools.count()
    return lambda: partial(write, f"Lesson {next(numbers)}")


def _ours(memory: str, path: Path) -> Callable[[str], None]:
    store = MemoryStore.parse(memory)

    def write(content: str) -> None:
        store.apply("add", _SECTION, content, timestamp=_TIME)
        store.write(path)

    return write


def _theirs(memory: str, path: Path) -> Callable[[str], None]:
    """OpenRAL's writer: the steps that its ROS node takes for `memory_write`."""
    load()
    from openral_reasoner import MemoryStore as OpenRALStore

    store = OpenRALStore.from_markdown(memory)

    def write(content: str) -> None:
        store.apply(
            op="add", section=_SECTION, content=content, importance=0.5, target=None, now=_TIME
        )
        store.consolidate()
        path.write_text(store.to_markdown(), encoding="utf-8")

    return write
