"""The bytes of each arm's memory at the end of a life, from the sizes of its stored files."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from sbench_ros.report.comparison import Comparison, Series
from sbench_ros.report.life_lengths import Length
from sbench_ros.report.lives import by_length
from sbench_ros.report.tables import Cell, Table, amount, rate, words
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.statistics import Rate
from sbench_ros.storage.frames import FrameStore
from sbench_ros.storage.memory_files import FOLDER, memory_frames

_HEADER = "memory.json"  # The reasoner's, and not the arm's.


@dataclass(frozen=True)
class MemorySize:
    """A memory's bytes, and how many of them are frames."""

    total: float
    frames: float


def size_of(context: Path) -> MemorySize | None:
    """The size of a context's memory, or None if some of it is missing. No frame is read."""
    with suppress(OSError):
        store = FrameStore(context)
        files = {path.name: path for path in (context / FOLDER).iterdir() if path.name != _HEADER}
        files |= {name: store.path_of(each) for name, each in memory_frames(context).items()}
        sizes = {name: path.stat().st_size for name, path in files.items()}
        frames = sum(size for name, size in sizes.items() if name.endswith(".jpg"))
        return MemorySize(sum(sizes.values()), frames)
    return None


def in_bytes(size: float) -> str:
    """Such as `94.3 kB`."""
    for unit in ("B", "kB", "MB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:,.3g} GB"


def memory_sizes(comparison: Comparison) -> Table:
    lines: list[tuple[Series, Length, Sequence[Cell]]] = []
    for series in comparison.series:
        for length, rows in comparison.lengths.split(series.scored).items():
            if size := _mean_size(series, rows):
                sizes = (amount(round(each), in_bytes(each)) for each in (size.total, size.frames))
                lines.append(
                    (series, length, [words(series.label), rate(Rate.among(rows)), *sizes])
                )
    note = (
        "The mean size of the files that the arm has saved at the end of a life, with its frames, "
        "and its success on all the queries of those lives."
    )
    columns = ("Arm", "Success", "Bytes", "Bytes of frames")
    title = "Size of memory against success"
    return Table("memory-size", title, columns, by_length(comparison, lines), note)


def _mean_size(series: Series, rows: Sequence[Row]) -> MemorySize | None:
    contexts = {(row.episode, row.repeat): row for row in rows}.values()
    sizes = [size for row in contexts if (size := size_of(series.source.run.context_folder(row)))]
    if not sizes:
        return None
    return MemorySize(fmean(size.total for size in sizes), fmean(size.frames for size in sizes))
