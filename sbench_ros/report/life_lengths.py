"""The lengths of life that a report's rows have. No table of lives pools two of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from sbench_ros.scoring.row import Row
from sbench_ros.scoring.statistics import suite_of

# Lives of as many days differ by less than this between houses.
_LONGER = 1.25


@dataclass(frozen=True, order=True)
class Length:
    """Lives of one suite and of about one length, with their mean number of steps."""

    steps: int
    suite: str

    def __str__(self) -> str:
        return f"{self.steps:,} steps" + (f" ({self.suite})" if self.suite else "")


def is_life(row: Row) -> bool:
    """Whether the row is of a life, which shows in that its query names an ability."""
    return row.ability is not None


class LifeLengths:
    """The lengths of these rows' lives. `all` has the shortest first."""

    def __init__(self, rows: Iterable[Row]) -> None:
        lives: dict[str, set[tuple[int, str]]] = defaultdict(set)
        for row in filter(is_life, rows):
            lives[suite_of(row)].add((row.context_steps or 0, row.episode))
        self._lengths = {
            (suite, steps): Length(round(fmean(alike)), suite)
            for suite, each in lives.items()
            for alike in _split_at_gaps(sorted(steps for steps, _ in each))
            for steps in alike
        }
        self.all = sorted(set(self._lengths.values()))

    def of(self, row: Row) -> Length | None:
        """None for a row that is not of a life."""
        return self._lengths[suite_of(row), row.context_steps or 0] if is_life(row) else None

    def split(self, rows: Iterable[Row]) -> dict[Length, list[Row]]:
        """The rows of lives by their length, the shortest first."""
        groups = defaultdict(list)
        for row in rows:
            if length := self.of(row):
                groups[length].append(row)
        return dict(sorted(groups.items()))

    def heading(self, length: Length) -> str:
        """What sets a length's lines apart in a table. Empty if it is the only one."""
        return f"Lives of {length}" if len(self.all) > 1 else ""


def _split_at_gaps(ascending: Sequence[int]) -> list[list[int]]:
    groups: list[list[int]] = []
    for steps in ascending:
        if not groups or steps > _LONGER * groups[-1][-1]:
            groups.append([])
        groups[-1].append(steps)
    return groups
