"""A report's tables as plain data, which each output format writes in its own way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from sbench_ros.scoring.paired import LEVEL, Difference
from sbench_ros.scoring.statistics import Rate

NOTHING = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"


@dataclass(frozen=True)
class Bar:
    """A point with its interval, and a mark to judge it by. All are shares of the bar's length."""

    value: float
    low: float
    high: float
    mark: float | None = None


@dataclass(frozen=True)
class Cell:
    """A table's cell. CSV holds its `numbers` in place of the text, by their column's suffix."""

    text: str
    detail: str = ""
    numbers: Mapping[str, float | None] = field(default_factory=dict)
    bar: Bar | None = None
    is_number: bool = True

    def __str__(self) -> str:
        return f"{self.text} ({self.detail})" if self.detail else self.text


@dataclass(frozen=True)
class Line:
    """A table's line. `group` sets it apart from those above, as for the ceilings."""

    cells: Sequence[Cell]
    group: str = ""


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    columns: Sequence[str]
    lines: Sequence[Line]
    note: str = ""

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers."""
        count = len(self.columns)
        return [any(line.cells[i].is_number for line in self.lines) for i in range(count)]

    @property
    def barred(self) -> list[bool]:
        """For each column, whether it has bars."""
        return [any(line.cells[i].bar for line in self.lines) for i in range(len(self.columns))]

    def transposed(self) -> "Table":
        """The table with a line for each column. Its lines must be in no groups."""
        names, *rest = zip(*(line.cells for line in self.lines), strict=True)
        lines = [
            Line([words(column), *cells])
            for column, cells in zip(self.columns[1:], rest, strict=True)
        ]
        return replace(self, columns=["", *(name.text for name in names)], lines=lines)


def words(text: str) -> Cell:
    return Cell(text, is_number=False)


def count(value: int) -> Cell:
    return Cell(f"{value:,}", numbers={"": value})


def amount(value: float | None, text: str) -> Cell:
    return Cell(NOTHING if value is None else text, numbers={"": value})


def percent(value: float) -> str:
    """Format a share. Only none reads as 0%, and only all as 100%."""
    text = f"{value:.0%}"
    if text == "100%" and value < 1 - 1e-9:
        return ">99%"
    return "<1%" if text == "0%" and value > 1e-9 else text


def share(value: float | None) -> Cell:
    return amount(value, percent(value or 0))


def span(low: float, high: float) -> str:
    return f"{100 * low:.0f}{NOTHING}{high:.0%}"


def bands(edges: Sequence[int]) -> list[str]:
    """The labels of the ranges of whole numbers that begin at these edges."""
    closed = [
        f"{low:,}" if above == low + 1 else f"{low:,}{NOTHING}{above - 1:,}"
        for low, above in pairwise(edges)
    ]
    return [*closed, f"{edges[-1]:,} or more"]


def band_of(value: int | None, edges: Sequence[int]) -> str | None:
    return None if value is None else bands(edges)[sum(value >= edge for edge in edges[1:])]


def rate(found: Rate, chance: float | None = None) -> Cell:
    numbers: dict[str, float | None] = {"k": found.k, "n": found.n}
    if not found.n:
        return Cell(NOTHING, numbers=numbers | dict.fromkeys(("rate", "low", "high")))
    value, (low, high) = found.k / found.n, found.interval
    numbers |= {"rate": value, "low": low, "high": high}
    detail = f"{found.k}/{found.n}; {span(low, high)}"
    return Cell(percent(value), detail, numbers, Bar(value, low, high, chance))


def points(value: float) -> str:
    return f"{round(100 * value, 1) + 0.0:+.1f}".replace("-", MINUS)


def gap(found: Difference) -> Cell:
    """A difference in percentage points, on a bar from -100 to +100."""
    low, high = found.interval or (None, None)
    numbers = {"mean": found.mean, "low": low, "high": high}
    if found.mean is None:
        return Cell(NOTHING, numbers=numbers)
    if low is None or high is None:
        detail = "too small" if found.p is None else "equal in every house"
        low = high = found.mean
    else:
        detail = f"{points(low)} to {points(high)}"
    bar = Bar((found.mean + 1) / 2, (low + 1) / 2, (high + 1) / 2, 0.5)
    return Cell(points(found.mean), detail, numbers, bar)


def p_value(p: float | None) -> Cell:
    """A p-value, which is never rounded up to the level of significance."""
    if p is None or p < 0.001:
        return amount(p, "<0.001")
    return amount(p, f"{min(p, LEVEL - 0.001) if p < LEVEL else p:.3f}")
