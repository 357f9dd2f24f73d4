"""Rates with intervals, and the summary of each arm."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist

from sbench_ros.scoring.row import Row

PoolKey = tuple[str, str, bool, str]  # The first four fields of a `Summary`.

FEWEST_QUERIES = 3
FEWEST_HOUSES = 2
_Z = NormalDist().inv_cdf(0.975)
_IMAGINED_VARIANCE = 0.25  # That of a house which wins or loses whole, at even odds.


@dataclass(frozen=True)
class Rate:
    """`k` successes in `n` rows.

    `houses` has the successes and rows of each house. Without it, each row counts as a house.
    `distinct` counts the rows' queries, which repeats make fewer.
    """

    k: int
    n: int
    distinct: int | None = field(default=None, compare=False)
    houses: tuple[tuple[int, int], ...] = field(default=(), compare=False)

    @classmethod
    def of(cls, outcomes: Iterable[bool | None]) -> "Rate":
        listed = list(outcomes)
        return cls(sum(map(bool, listed)), len(listed))

    @classmethod
    def among(
        cls, rows: Iterable[Row], holds: Callable[[Row], object] = lambda row: row.success
    ) -> "Rate":
        """The rate at which `holds` is true among the scored rows."""
        return cls.by_house([(row, bool(holds(row))) for row in rows if row.status == "scored"])

    @classmethod
    def by_house(cls, outcomes: Sequence[tuple[Row, bool]]) -> "Rate":
        """The rate of outcomes, each of which belongs to the house and query of its row."""
        rows = Counter(row.house for row, _ in outcomes)
        won = Counter(row.house for row, outcome in outcomes if outcome)
        houses = tuple((won[house], count) for house, count in rows.items())
        return cls(won.total(), len(outcomes), len({query_of(row) for row, _ in outcomes}), houses)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval on the effective sample size, with the house as the unit."""
        if self.n == 0:
            return 0.0, 1.0
        n = self._effective_size
        k = self.k / self.n * n
        centre = (k + _Z**2 / 2) / (n + _Z**2)
        half = _Z * math.sqrt(k * (n - k) / n + _Z**2 / 4) / (n + _Z**2)
        return max(0.0, centre - half), min(1.0, centre + half)

    @property
    def _effective_size(self) -> float:
        """How many independent queries would give the rate's cluster-robust variance.

        The variance between houses is taken as a share of the most that it can be, which is when
        each house wins or loses whole. One imagined house of that kind is added, so that a few
        houses that happen to agree, or a rate of 0% or 100%, count as about one query a house.
        """
        if len(self.houses) < 2:
            return len(self.houses) or self.n
        rate = self.k / self.n
        houses = self.n**2 / sum(n**2 for _, n in self.houses)  # Kish's: fewer if sizes differ.
        squares = sum((k - rate * n) ** 2 for k, n in self.houses) / self.n**2
        variance = squares * houses / (houses - 1)
        found, most = variance * houses**2, rate * (1 - rate) * houses
        share = min(1.0, (found + _IMAGINED_VARIANCE) / (most + _IMAGINED_VARIANCE))
        return min(houses / share, self.distinct or self.n)


@dataclass(frozen=True)
class Summary:
    """The results of one arm, never pooled across perceptions, levels of privilege or versions.

    A chance covers the same queries as its rate, and is None if any of those has no chance.
    """

    arm: str
    perception: str
    privileged: bool
    versions: str  # As `version_labels` gives it.
    success: Rate
    object_match: Rate
    procedure_match: Rate
    chance: float | None
    twins: Rate
    twin_chance: float | None
    errors: int
    houses: int

    @property
    def is_too_small(self) -> bool:
        return (self.success.distinct or 0) < FEWEST_QUERIES or self.houses < FEWEST_HOUSES


def summarise(rows: Iterable[Row]) -> list[Summary]:
    """Summarise each arm, in the order of first appearance, with privileged rows last."""
    listed = list(rows)
    groups = poolable(listed, version_labels(listed))
    summaries = (summary_of(key, group) for key, group in groups.items())
    return sorted(summaries, key=lambda summary: summary.privileged)


def version_labels(rows: Sequence[Row]) -> Callable[[Row], str]:
    """A function that names a row's scoring and suite versions, where these rows have several."""
    has_scorings = len({row.scoring for row in rows}) > 1
    versions = {(row.suite, row.suite_version) for row in rows if row.suite_version}
    suites = Counter(suite for suite, _ in versions)

    def label(row: Row) -> str:
        parts = [suite_of(row)] if suites[row.suite] > 1 else []
        return ", ".join([*parts, f"scoring {row.scoring}"] if has_scorings else parts)

    return label


def suite_of(row: Row) -> str:
    """A named suite with its version, such as `core v2`. Empty for other episodes."""
    return f"{row.suite} v{row.suite_version}" if row.suite_version else ""


def query_of(row: Row) -> Hashable:
    """What two rows must share to be results on the same query, by the same rules."""
    return row.scoring, suite_of(row), row.house, row.episode, row.query


def poolable(rows: Iterable[Row], versions: Callable[[Row], str]) -> dict[PoolKey, list[Row]]:
    """Split rows into the groups that may be pooled."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.arm, row.perception, row.privileged, versions(row)].append(row)
    return groups


def summary_of(key: PoolKey, rows: Sequence[Row]) -> Summary:
    scored = [row for row in rows if row.status == "scored"]
    pairs = twin_pairs(scored)
    chances = [(one.chance, other.chance) for one, other in pairs]
    return Summary(
        *key,
        success=Rate.among(scored),
        object_match=Rate.among(scored, lambda row: row.object_match),
        procedure_match=Rate.among(scored, lambda row: row.procedure_match),
        chance=mean_chance(scored),
        twins=Rate.by_house([(one, bool(one.success and other.success)) for one, other in pairs]),
        twin_chance=_mean([None if a is None or b is None else a * b for a, b in chances]),
        errors=len(rows) - len(scored),
        houses=len({row.house for row in scored}),
    )


def twin_pairs(rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    """Pair the rows of the same query, arm and repeat in an episode and its twin."""
    index = {(row.episode, row.query, row.arm, row.repeat): row for row in rows}
    return [
        (row, index[key])
        for row in rows
        if row.twin
        and row.episode < row.twin
        and (key := (row.twin, row.query, row.arm, row.repeat)) in index
    ]


def with_chance(rows: Iterable[Row]) -> list[Row]:
    """The scored rows whose query has a chance."""
    return [row for row in rows if row.status == "scored" and row.chance is not None]


def mean_chance(rows: Iterable[Row]) -> float | None:
    """What guessing scores on the scored rows. None unless every one of them has a chance."""
    return _mean([row.chance for row in rows if row.status == "scored"])


def _mean(chances: Sequence[float | None]) -> float | None:
    known = [chance for chance in chances if chance is not None]
    return sum(known) / len(known) if known and len(known) == len(chances) else None
