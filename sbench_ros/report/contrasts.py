"""The tables of paired differences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from sbench_ros.report.comparison import CEILINGS, CONTROLS, FORKS, Comparison, Series
from sbench_ros.report.tables import Cell, Line, Table, count, gap, p_value, rate, words
from sbench_ros.scoring.paired import Difference, difference, holm, scores
from sbench_ros.scoring.statistics import Rate

_COLUMNS = ("Difference", "Houses", "Queries", "p", "Holm's p")
_METHOD = (
    "In percentage points: the mean of each house's paired difference, with its 95% t-interval. "
    "Holm's correction is applied to p within each group of lines, and not to the intervals."
)

_Contrast = tuple[list[Cell], Difference]


def between_arms(comparison: Comparison) -> Table:
    groups: dict[tuple[str, str], list[_Contrast]] = defaultdict(list)
    compared = [series for series in comparison.series if series.role != FORKS]
    of = {series: scores(series.scored) for series in compared}
    for earlier, later in combinations(compared, 2):
        if _are_comparable(earlier, later):
            found = difference(of[later], of[earlier])
            if found.queries:
                names = [words(later.label), words(earlier.label)]
                groups[later.role, later.summary.perception].append((names, found))
    columns = ("Arm", "Minus", *_COLUMNS)
    return Table("paired", "Arm against arm", columns, list(_lines(comparison, groups)), _METHOD)


def _are_comparable(one: Series, other: Series) -> bool:
    """Whether two series differ in their arm or in their run's model and planner, not in both."""
    if one.summary.perception != other.summary.perception:
        return False
    if one.summary.versions != other.summary.versions:
        return False
    if one.summary.arm == other.summary.arm:
        return one.source is not other.source
    if one.role == other.role == CEILINGS:
        return False
    if other.role == CONTROLS != one.role:
        return True
    # Where a run has both arms, another run's would only add whatever sets the runs apart.
    is_redundant = one.source is not other.source and any(
        own.source.has_arm(its.summary.arm) for own, its in ((one, other), (other, one))
    )
    return one.source.setup == other.source.setup and not is_redundant


def matched(comparison: Comparison) -> Table:
    groups: dict[tuple[str, str], list[_Contrast]] = defaultdict(list)
    for series in comparison.series:
        sides = [
            [row for row in series.scored if row.match and row.variant == variant]
            for variant in ("executed", "online")
        ]
        executed, online = (scores(rows, lambda row: row.match) for rows in sides)
        found = difference(online, executed)
        if found.queries:
            both = executed.keys() & online.keys()
            rates = [Rate.among(r for r in rows if (r.house, r.match) in both) for rows in sides]
            cells = [words(series.label), *map(rate, rates)]
            groups[series.role, series.summary.perception].append((cells, found))
    note = (
        "Online minus executed, on queries with the same rule and object, which differ only in "
        f"whether the evidence came before the query or during it. {_METHOD}"
    )
    columns = ("Arm", "executed", "online", *_COLUMNS)
    lines = list(_lines(comparison, groups))
    return Table("matched", "Online against executed", columns, lines, note)


def _lines(
    comparison: Comparison, groups: dict[tuple[str, str], list[_Contrast]]
) -> Iterator[Line]:
    for role, perception in sorted(groups, key=lambda key: (key[0] == CEILINGS, key)):
        contrasts: Sequence[_Contrast] = groups[role, perception]
        apart = f"Perception: {perception}" if len(comparison.perceptions) > 1 else ""
        adjusted = holm([found.p for _, found in contrasts])
        for (names, found), p in zip(contrasts, adjusted, strict=True):
            sizes = count(found.houses), count(found.queries)
            cells = [*names, gap(found), *sizes, p_value(found.p), p_value(p)]
            yield Line(cells, ". ".join(filter(None, (role, apart))))
