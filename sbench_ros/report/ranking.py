"""Which results lead. Ceilings, controls and forks are never ranked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sbench_ros.agent.baselines.external import HUMAN
from sbench_ros.report.comparison import RESULTS, Comparison, Series
from sbench_ros.report.pairs import Pair, pairs_of


@dataclass(frozen=True)
class Tier:
    """Results on much the same queries. Each of the `leaders` leads each of the `others`."""

    leaders: Sequence[Series]
    others: Sequence[Series]

    @property
    def members(self) -> list[Series]:
        return [*self.leaders, *self.others]


class Ranking:
    """A report's pairs, and its results in tiers, of which the first has the most queries."""

    def __init__(self, comparison: Comparison) -> None:
        self.pairs = pairs_of(comparison)
        both_ways = (each for pair in self.pairs for each in (pair, pair.reversed()))
        self._pairs = {(pair.first, pair.second): pair for pair in both_ways}
        results = [s for s in comparison.series if s.role == RESULTS and s.scored]
        self.tiers = [self._ranked(members) for members in _alike(results)]

    def pair(self, first: Series, second: Series) -> Pair:
        """`first` minus `second`, which must be comparable, as any two of one tier are."""
        return self._pairs[first, second]

    def can_compare(self, first: Series, second: Series) -> bool:
        return (first, second) in self._pairs

    def _ranked(self, members: Sequence[Series]) -> Tier:
        """Find the fewest members of which each leads all the rest: the Smith set."""
        led = {a: {b for b in members if a is not b and self.pair(a, b).is_lead} for a in members}
        order = sorted(members, key=lambda series: -len(led[series]))
        size = next(
            size
            for size in range(1, len(order) + 1)
            if all(led[series].issuperset(order[size:]) for series in order[:size])
        )
        return Tier(order[:size], order[size:])


def _alike(results: Sequence[Series]) -> Iterator[list[Series]]:
    """Group the results that scored over half the queries of the largest, and then the rest.

    So any two of a group share a query, and a few answers never decide a large run's order.
    People are a yardstick, and are kept apart.
    """

    def kind(series: Series) -> tuple[bool, str, str]:
        return series.source.agent == HUMAN, series.summary.perception, series.summary.versions

    while results:
        largest = min(results, key=lambda s: (s.source.agent == HUMAN, -len(s.outcomes)))
        queries = largest.outcomes.keys()
        group = [
            series
            for series in results
            if kind(series) == kind(largest)
            and 2 * len(queries & series.outcomes.keys()) > len(queries)
        ]
        yield group
        results = [series for series in results if series not in group]
