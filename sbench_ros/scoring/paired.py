"""Paired differences. Queries of one house share a layout and memories, so a house counts once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr, stdtrit

from sbench_ros.scoring.row import Row
from sbench_ros.scoring.statistics import FEWEST_HOUSES, FEWEST_QUERIES, query_of

Floats = NDArray[np.float64]
Scores = Mapping[tuple[str, Hashable], float]
"""By house and query: the mean success over its repeats."""

LEVEL = 0.05  # A corrected p below this is significant.
_NO_SPREAD = 1e-12


@dataclass(frozen=True)
class Difference:
    """A mean difference over houses. Too small a sample has no `p`; no spread, no interval."""

    queries: int
    houses: int
    mean: float | None = None
    interval: tuple[float, float] | None = None
    p: float | None = None

    def reversed(self) -> "Difference":
        """The same difference, with its sides exchanged."""
        interval = self.interval and (-self.interval[1], -self.interval[0])
        return replace(self, mean=self.mean and -self.mean, interval=interval)


def scores(rows: Iterable[Row], key: Callable[[Row], Hashable] = query_of) -> Scores:
    outcomes = defaultdict(list)
    for row in rows:
        if row.status == "scored":
            outcomes[row.house, key(row)].append(bool(row.success))
    return {query: sum(each) / len(each) for query, each in outcomes.items()}


def difference(first: Scores, second: Scores) -> Difference:
    """`first` minus `second`, on the queries that both have."""
    by_house = defaultdict(list)
    for (house, query), score in first.items():
        if (house, query) in second:
            by_house[house].append(score - second[house, query])
    queries, houses = sum(map(len, by_house.values())), len(by_house)
    means = [fmean(each) for each in by_house.values()]
    if queries < FEWEST_QUERIES or houses < FEWEST_HOUSES:
        return Difference(queries, houses, fmean(means) if means else None)
    if max(means) - min(means) < _NO_SPREAD:
        # The sign test: a t-test would claim certainty from two houses that happen to agree.
        p = 1.0 if abs(means[0]) < _NO_SPREAD else 2 * 0.5**houses
        return Difference(queries, houses, fmean(means), None, p)
    mean, low, high, p = map(float, t_interval(means))
    return Difference(queries, houses, mean, (max(low, -1.0), min(high, 1.0)), p)


def t_interval(differences: ArrayLike) -> tuple[Floats, Floats, Floats, Floats]:
    """Along the last axis: the mean, the ends of its 95% interval, and the two-sided p."""
    values = np.asarray(differences, dtype=np.float64)
    count = values.shape[-1]
    mean = values.mean(axis=-1)
    error = values.std(axis=-1, ddof=1) / np.sqrt(count)
    half = stdtrit(count - 1, 0.975) * error
    with np.errstate(divide="ignore", invalid="ignore"):
        return mean, mean - half, mean + half, 2 * stdtr(count - 1, -np.abs(mean / error))


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Holm's adjusted p-values. None stands for a test that was not made."""
    ranked = sorted((p, index) for index, p in enumerate(ps) if p is not None)
    adjusted: list[float | None] = [None] * len(ps)
    highest = 0.0
    for rank, (p, index) in enumerate(ranked):
        adjusted[index] = highest = max(highest, min(1.0, p * (len(ranked) - rank)))
    return adjusted
