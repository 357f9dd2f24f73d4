"""The tables of success: by arm, and by each kind of query."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace

from sbench_ros.agent.baselines.external import HUMAN, INTERACTIVE
from sbench_ros.core.secrets import without_url_secrets
from sbench_ros.report.comparison import CONTROLS, RESULTS, Comparison, Series
from sbench_ros.report.tables import Cell, Line, Table, count, percent, rate, share, words
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.statistics import (
    Rate,
    mean_chance,
    query_of,
    suite_of,
    summarise,
    with_chance,
)

RATES = "Each rate has k/n and its 95% interval, which takes the house as the unit."
_CHANCE = (
    "Chance covers the same queries as the rates beside it. Where some of those have none, it is "
    "left out: see Success against chance."
)
_LEVELS: dict[str, Callable[[Row], str | None]] = {
    "suite": suite_of,
    "family": lambda row: row.family,
    "subfamily": lambda row: row.subfamily,
    "mode": lambda row: row.mode,
    "variant": lambda row: row.variant and f"{row.subfamily or row.family}: {row.variant}",
    "channel": lambda row: row.channel,
    "start": lambda row: row.start,
}


def by_arm(comparison: Comparison) -> Table:
    lines = []
    for series in comparison.series:
        found = series.summary
        cells = [
            words(series.label),
            rate(found.success, found.chance),
            share(found.chance),
            rate(found.object_match),
            rate(found.procedure_match),
            rate(found.twins, found.twin_chance),
            share(found.twin_chance),
            count(found.errors),
        ]
        lines.append(Line(cells, series.role or _heading(series, comparison)))
    columns = ("Arm", "Success", "Chance", "Object match", "Procedure match", "Twin score")
    note = (
        f"{RATES} Repeats do not narrow it. Twin score is the share of twin pairs with both "
        "right, and twin chance is what independent guessing scores on them."
    )
    if any(series.source.agent == HUMAN for series in comparison.series):
        note += " One person never gets both twins, so people may have no twin score."
    if any(_is_mixed(series.scored) for series in comparison.series):
        note += f" {_CHANCE}"
    return Table("arms", "Success by arm", (*columns, "Twin chance", "Errors"), lines, note)


def matrix(comparison: Comparison) -> Table:
    """Success with a line for each model and planner, and a column for each arm."""
    results = [
        s for s in comparison.series if s.role == RESULTS and s.source.agent not in INTERACTIVE
    ]

    def run_of(series: Series) -> tuple[str, str]:
        name = " ".join(filter(None, (comparison.names[series.source], series.summary.versions)))
        return name, _heading(series, comparison)

    cells = {(run_of(series), series.summary.arm): series.summary for series in results}
    runs = list(dict.fromkeys(run for run, _ in cells))
    arms = list(dict.fromkeys(arm for _, arm in cells))
    is_crossed = len({series.source.setup for series in results}) > 1 and len(arms) > 1
    lines = []
    if is_crossed and max(len(runs), len(arms)) < len(cells) == len(results):
        for name, heading in runs:
            found = [cells.get(((name, heading), arm)) for arm in arms]
            rates = [rate(f.success, f.chance) if f else rate(Rate(0, 0)) for f in found]
            lines.append(Line([words(name), *rates], heading))
    return Table("matrix", "Success by run and arm", ("Run", *arms), lines, RATES)


def _heading(series: Series, comparison: Comparison) -> str:
    """What sets a series' lines apart from those that it must not be compared with."""
    return f"Perception: {series.summary.perception}" if len(comparison.perceptions) > 1 else ""


def against_chance(comparison: Comparison) -> Table:
    """Each line of the other tables in which only some queries have a chance, on those alone."""
    known = [with_chance(series.scored) for series in comparison.series]
    lines = []
    if any(_is_mixed(series.scored) for series in comparison.series):
        lines.append(_line("all", [(Rate.among(rows), mean_chance(rows)) for rows in known]))
        summaries = [next(iter(summarise(rows)), None) for rows in known]
        twins = [(s.twins, s.twin_chance) if s else (Rate(0, 0), None) for s in summaries]
        if any(found.n for found, _ in twins):
            lines.append(_line("twin pairs", twins))
    for name, level in _levels(comparison).items():
        groups = [grouped(series.scored, level) for series in comparison.series]
        mixed = {key for group in groups for key, rows in group.items() if _is_mixed(rows)}
        parts = [grouped(rows, level) for rows in known]
        lines += [replace(line_of(key, parts), group=f"By {name}") for key in sorted(mixed)]
    note = (
        "Only the queries that have a chance. Those without one, such as the sibling that forbids "
        f"nothing, are in the other tables' rates and not in these. {RATES}"
    )
    return Table("chance", "Success against chance", _columns(comparison, "queries"), lines, note)


def _levels(comparison: Comparison) -> dict[str, Callable[[Row], str | None]]:
    """The ways to split the queries. A single suite would only repeat the first table."""
    has_suites = len(set(map(suite_of, comparison.rows))) > 1
    return {name: level for name, level in _LEVELS.items() if name != "suite" or has_suites}


def _is_mixed(rows: Sequence[Row]) -> bool:
    return len({row.chance is None for row in rows}) > 1


def breakdowns(comparison: Comparison) -> Iterator[Table]:
    for name, level in _levels(comparison).items():
        groups = [grouped(series.scored, level) for series in comparison.series]
        lines = [line_of(each, groups) for each in sorted({key for g in groups for key in g})]
        title = {"start": "start state", "channel": "channel of evidence"}.get(name, name)
        is_mixed = any(_is_mixed(rows) for group in groups for rows in group.values())
        note = f"{RATES} {_CHANCE}" if is_mixed else RATES
        yield Table(name, f"Success by {title}", _columns(comparison, title), lines, note)


def starts(comparison: Comparison) -> Table:
    """Success by start, on queries that come with both, so that only the start differs."""
    lines = []
    for series in comparison.series:
        if series.role == CONTROLS:
            continue
        kinds = grouped(series.scored, lambda r: f"{r.episode}/{r.mode}/{r.variant}")
        with_both = [group for group in kinds.values() if len({row.start for row in group}) > 1]
        rows = [row for group in with_both for row in group]
        if rows:
            left = [row for row in rows if row.start == "as_left"]
            cleared = Rate.among(row for row in rows if row.start == "cleared")
            cells = [rate(cleared), rate(Rate.among(left)), _floor(comparison, series, left)]
            lines.append(Line([words(series.label), *cells], series.role))
    note = (
        "Queries that come with both starts. From as_left, an agent can read the rule off the "
        "furniture, so its floor is the score of the explorer, which has no memory."
    )
    if any(not line.cells[-1].bar for line in lines):
        note += " For that floor, report with this one a run of --agent explorer on all of them."
    columns = ("Arm", "cleared", "as_left", "Explorer's floor")
    return Table("as-left", "Evidence cleared, or left in place", columns, lines, note)


def _floor(comparison: Comparison, series: Series, left: Sequence[Row]) -> Cell:
    """The success on these queries of a control that has scored every one of them."""
    queries = _queries(left)
    for other in comparison.series:
        is_alike = other.summary.perception == series.summary.perception
        if other.role == CONTROLS and is_alike and queries <= _queries(other.scored):
            return rate(Rate.among(row for row in other.scored if query_of(row) in queries))
    return rate(Rate(0, 0))


def _queries(rows: Sequence[Row]) -> set[Hashable]:
    return set(map(query_of, rows))


def grouped(rows: Sequence[Row], level: Callable[[Row], str | None]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        if key := level(row):
            groups[key].append(row)
    return dict(groups)


def _columns(comparison: Comparison, first: str) -> list[str]:
    return [first.capitalize(), "Chance", *(series.label for series in comparison.series)]


def line_of(level: str, groups: Sequence[Mapping[str, Sequence[Row]]]) -> Line:
    each = [group.get(level, []) for group in groups]
    return _line(level, [(Rate.among(rows), mean_chance(rows)) for rows in each])


def _line(label: str, rates: Sequence[tuple[Rate, float | None]]) -> Line:
    """A line of rates. Arms that scored different queries share no chance, so each has its own."""
    chances = [chance for found, chance in rates if found.n]
    shared = next(iter(chances), None)
    if shared is not None and not all(c is not None and math.isclose(c, shared) for c in chances):
        shared = None
    cells = []
    for found, chance in rates:
        cell = rate(found, chance)
        own = f"; chance {percent(chance)}" if shared is None and chance is not None else ""
        numbers = {**cell.numbers, "chance": chance}
        cells.append(replace(cell, detail=cell.detail + own, numbers=numbers))
    return Line([words(label), share(shared), *cells])


def arm_settings(comparison: Comparison) -> Table:
    """What each arm is, where its name does not say."""
    lines = []
    for source in comparison.sources:
        settings = source.run.manifest.settings
        for spec in settings.arms:
            budget = spec.budget or settings.memory_budget
            if spec.name != spec.use or spec.options or budget:
                options = ", ".join(f"{k}: {json.dumps(v)}" for k, v in spec.options.items())
                name = f"{spec.name} {comparison.names[source]}".strip()
                texts = (
                    name,
                    spec.use,
                    without_url_secrets(options),
                    f"{budget:,}" if budget else "",
                )
                lines.append(Line([words(text) for text in texts]))
    columns = ("Arm", "Code", "Options", "Budget in tokens")
    return Table(
        "arm-settings", "The arms' settings", columns, lines, "Other options are defaults."
    )
