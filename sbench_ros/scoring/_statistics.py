"""Rates with intervals, and the summary of each arm."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

from sbench_ros.scoring._row import Row

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Rate:
    k: int
    n: int

    @classmethod
    def of(cls, outcomes: Iterable[bool | None]) -> "Rate":
        listed = list(outcomes)
        return cls(sum(map(bool, listed)), len(listed))

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        if self.n == 0:
            return 0.0, 1.0
        centre = (self.k + _Z**2 / 2) / (self.n + _Z**2)
        half = _Z * math.sqrt(self.k * (self.n - self.k) / self.n + _Z**2 / 4) / (self.n + _Z**2)
        return max(0.0, centre - half), min(1.0, centre + half)


@dataclass(frozen=True)
class Summary:
    """One arm. Rows of another perception, or of other privilege, are never pooled with it."""

    arm: str
    perception: str
    privileged: bool
    success: Rate
    object_match: Rate
    procedure_match: Rate
    chance: float | None
    twins: Rate
    twin_chance: float | None
    errors: int
    houses: int


def summarise(rows: Iterable[Row]) -> list[Summary]:
    """In the order of first appearance, with privileged rows last."""
    groups: dict[tuple[str, str, bool], list[Row]] = defaultdict(list)
    for row in rows:
        groups[row.arm, row.perception, row.privileged].append(row)
    summaries = []
    for key, group in groups.items():
        scored = [row for row in group if row.status == "scored"]
        pairs = twin_pairs(scored)
        summaries.append(
            Summary(
                *key,
                success=Rate.of(row.success for row in scored),
                object_match=Rate.of(row.object_match for row in scored),
                procedure_match=Rate.of(row.procedure_match for row in scored),
                chance=_mean([row.chance for row in scored]),
                twins=Rate.of(one.success and other.success for one, other in pairs),
                twin_chance=_mean(
                    [a.chance and b.chance and a.chance * b.chance for a, b in pairs]
                ),
                errors=len(group) - len(scored),
                houses=len({row.house for row in scored}),
            )
        )
    return sorted(summaries, key=lambda summary: summary.privileged)


def twin_pairs(rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    """The same query, arm and repeat in an episode and its twin."""
    index = {(row.episode, row.query, row.arm, row.repeat): row for row in rows}
    return [
        (row, index[key])
        for row in rows
        if row.twin
        and row.episode < row.twin
        and (key := (row.twin, row.query, row.arm, row.repeat)) in index
    ]


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None
