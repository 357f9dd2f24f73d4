"""Rates with intervals, and the summary of each arm."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist

from sbench_ros.scoring.row import Row

FEWEST_QUERIES = 3
FEWEST_HOUSES = 2
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Rate:
    """`k` successes in `n` rows. `distinct` counts their queries, which repeats make fewer."""

    k: int
    n: int
    distinct: int | None = field(default=None, compare=False)

    @classmethod
    def of(cls, outcomes: Iterable[bool | None]) -> "Rate":
        listed = list(outcomes)
        return cls(sum(map(bool, listed)), len(listed))

    @classmethod
    def among(
        cls, rows: Iterable[Row], holds: Callable[[Row], object] = lambda row: row.success
    ) -> "Rate":
        """The rate at which `holds` is true among the scored rows."""
        scored = [row for row in rows if row.status == "scored"]
        return cls(sum(bool(holds(row)) for row in scored), len(scored), _queries(scored))

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval. A repeat may only copy a result, so it adds no weight."""
        if self.n == 0:
            return 0.0, 1.0
        n = self.distinct or self.n
        k = self.k * n / self.n
        centre = (k + _Z**2 / 2) / (n + _Z**2)
        half = _Z * math.sqrt(k * (n - k) / n + _Z**2 / 4) / (n + _Z**2)
        return max(0.0, centre - half), min(1.0, centre + half)


@dataclass(frozen=True)
class Summary:
    """The results of one arm, never pooled across perceptions or levels of privilege.

    A chance covers the same queries as its rate, and is None if any of those has no chance.
    """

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

    @property
    def is_too_small(self) -> bool:
        return (self.success.distinct or 0) < FEWEST_QUERIES or self.houses < FEWEST_HOUSES


def summarise(rows: Iterable[Row]) -> list[Summary]:
    """Summarise each arm, in the order of first appearance, with privileged rows last."""
    groups: dict[tuple[str, str, bool], list[Row]] = defaultdict(list)
    for row in rows:
        groups[row.arm, row.perception, row.privileged].append(row)
    summaries = (_summary(key, group) for key, group in groups.items())
    return sorted(summaries, key=lambda summary: summary.privileged)


def _summary(key: tuple[str, str, bool], rows: Sequence[Row]) -> Summary:
    scored = [row for row in rows if row.status == "scored"]
    pairs = twin_pairs(scored)
    both_won = sum(bool(one.success and other.success) for one, other in pairs)
    chances = [(one.chance, other.chance) for one, other in pairs]
    return Summary(
        *key,
        success=Rate.among(scored),
        object_match=Rate.among(scored, lambda row: row.object_match),
        procedure_match=Rate.among(scored, lambda row: row.procedure_match),
        chance=mean_chance(scored),
        twins=Rate(both_won, len(pairs), _queries(one for one, _ in pairs)),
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


def _queries(rows: Iterable[Row]) -> int:
    return len({(row.episode, row.query) for row in rows})


def with_chance(rows: Iterable[Row]) -> list[Row]:
    """The scored rows whose query has a chance."""
    return [row for row in rows if row.status == "scored" and row.chance is not None]


def mean_chance(rows: Iterable[Row]) -> float | None:
    """What guessing scores on the scored rows. None unless every one of them has a chance."""
    return _mean([row.chance for row in rows if row.status == "scored"])


def _mean(chances: Sequence[float | None]) -> float | None:
    known = [chance for chance in chances if chance is not None]
    return sum(known) / len(known) if known and len(known) == len(chances) else None
