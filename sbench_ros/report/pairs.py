"""Every pair of series that can be compared, with its difference and its corrected p."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from sbench_ros.agent.baselines.external import HUMAN, INTERACTIVE
from sbench_ros.report.comparison import CEILINGS, CONTROLS, FORKS, RESULTS, Comparison, Series
from sbench_ros.scoring.paired import LEVEL, Difference, difference, holm, scores

_PEOPLE = "Against people"  # A group apart, so that adding people changes no other p.
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Pair:
    """`first` minus `second`, on the queries that both scored.

    `group` is a role and a perception, and `holm` is p corrected for the group's `tests`.
    """

    first: Series
    second: Series
    found: Difference
    group: tuple[str, str]
    is_like_for_like: bool
    holm: float | None = None
    tests: int = 0

    @property
    def margin(self) -> float:
        """The mean of the houses' differences."""
        return self.found.mean or 0.0

    @cached_property
    def rates(self) -> tuple[float, float]:
        """Each side's share of successes, on the queries that both scored."""
        shared = self.first.outcomes.keys() & self.second.outcomes.keys()

        def rate(series: Series) -> float:
            found = [won for query in shared for won in series.outcomes[query]]
            return sum(found) / len(found)

        return rate(self.first), rate(self.second)

    @property
    def is_lead(self) -> bool:
        """Whether `first` is ahead, both when houses and when rows count equally."""
        return self.margin > _ROUNDING and self.rates[0] > self.rates[1]

    @property
    def is_significant(self) -> bool:
        return self.holm is not None and self.holm < LEVEL

    def reversed(self) -> "Pair":
        return replace(self, first=self.second, second=self.first, found=self.found.reversed())


def pairs_of(comparison: Comparison) -> list[Pair]:
    """The pairs that have queries in common, each with the higher series first.

    A leader is picked after the fact, so every pair of results is in the correction.
    """
    groups: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    of = {series: scores(series.scored) for series in comparison.series if series.role != FORKS}
    for earlier, later in combinations(of, 2):
        one, other = earlier.summary, later.summary
        if (one.perception, one.versions) != (other.perception, other.versions):
            continue
        is_alike = _is_like_for_like(earlier, later)
        if is_alike or earlier.role == later.role == RESULTS:
            has_people = HUMAN in (earlier.source.agent, later.source.agent)
            group = later.role or (_PEOPLE if has_people else RESULTS), other.perception
            found = difference(of[later], of[earlier])
            if found.queries:
                pair = Pair(later, earlier, found, group, is_alike)
                groups[group].append(pair.reversed() if pair.margin < 0 else pair)
    return [pair for group in groups.values() for pair in _corrected(group)]


def _corrected(pairs: Sequence[Pair]) -> list[Pair]:
    adjusted = holm([pair.found.p for pair in pairs])
    tests = sum(p is not None for p in adjusted)
    return [replace(pair, holm=p, tests=tests) for pair, p in zip(pairs, adjusted, strict=True)]


def _is_like_for_like(one: Series, other: Series) -> bool:
    """Whether two series differ in their arm or in their run's model and planner, not in both."""
    if one.summary.arm == other.summary.arm:
        return one.source is not other.source
    if one.role == other.role == CEILINGS:
        return False
    if other.role == CONTROLS != one.role or {one.source.agent, other.source.agent} & {
        *INTERACTIVE
    }:
        return True
    # Where a run has both arms, another run's would only add whatever sets the runs apart.
    is_redundant = one.source is not other.source and any(
        its.summary.arm in own.source.arms for own, its in ((one, other), (other, one))
    )
    return one.source.setup == other.source.setup and not is_redundant
