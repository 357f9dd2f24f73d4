"""The tables of paired differences."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sbench_ros.report.comparison import CEILINGS, Comparison
from sbench_ros.report.pairs import Pair
from sbench_ros.report.ranking import Ranking
from sbench_ros.report.tables import Cell, Line, Table, count, gap, p_value, rate, words
from sbench_ros.scoring.paired import LEVEL, Difference, difference, holm, scores
from sbench_ros.scoring.statistics import Rate

_COLUMNS = ("Difference", "Holm's p", "p", "Houses", "Queries")
_METHOD = (
    "In percentage points: the mean of each house's paired difference, with its 95% t-interval. "
    f"Holm's p decides, and is significant below {LEVEL}. It corrects p for the number of "
    "comparisons in its group of lines. The plain p and the intervals are not corrected."
)


def between_arms(comparison: Comparison, ranking: Ranking) -> Table:
    """Each pair with the higher arm first. The leaders' pairs come before the others."""
    leaders = {s: rank for rank, tier in enumerate(ranking.tiers) for s in tier.leaders}
    listed = [p for p in ranking.pairs if p.is_like_for_like or {p.first, p.second} & {*leaders}]

    def place(pair: Pair) -> tuple[bool, tuple[str, str], int, float]:
        rank = leaders.get(pair.first, len(leaders))
        margin = pair.margin if pair.first in leaders else 0
        return pair.group[0] == CEILINGS, pair.group, rank, margin

    lines = [
        Line(
            [words(pair.first.label), words(pair.second.label), *_cells(pair.found, pair.holm)],
            _heading(comparison, pair.group),
        )
        for pair in sorted(listed, key=place)
    ]
    note = f"The first arm minus the second. {_METHOD}"
    if unlisted := len(ranking.pairs) - len(listed):
        note += (
            " Any arm might have led, so the correction also counts the pairs that are not listed "
            f"because they differ in both arm and run ({unlisted})."
        )
    return Table("paired", "Arm against arm", ("Arm", "Minus", *_COLUMNS), lines, note)


def matched(comparison: Comparison) -> Table:
    groups: dict[tuple[str, str], list[tuple[str, Difference, Sequence[Rate]]]] = defaultdict(list)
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
            groups[series.role, series.summary.perception].append((series.label, found, rates))
    lines = []
    for group in sorted(groups, key=lambda group: (group[0] == CEILINGS, group)):
        adjusted = holm([found.p for _, found, _ in groups[group]])
        for (label, found, both_rates), p in zip(groups[group], adjusted, strict=True):
            cells = [words(label), *_cells(found, p), *map(rate, both_rates)]
            lines.append(Line(cells, _heading(comparison, group)))
    note = (
        "Online minus executed, on queries with the same rule and object, which differ only in "
        f"whether the evidence came before the query or during it. {_METHOD}"
    )
    columns = ("Arm", *_COLUMNS, "executed", "online")
    return Table("matched", "Online against executed", columns, lines, note)


def _cells(found: Difference, corrected: float | None) -> list[Cell]:
    deciding = p_value(corrected)
    if corrected is not None:
        deciding = replace(
            deciding, detail="significant" if corrected < LEVEL else "not significant"
        )
    return [gap(found), deciding, p_value(found.p), count(found.houses), count(found.queries)]


def _heading(comparison: Comparison, group: tuple[str, str]) -> str:
    role, perception = group
    apart = f"Perception: {perception}" if len(comparison.perceptions) > 1 else ""
    return ". ".join(filter(None, (role, apart)))
