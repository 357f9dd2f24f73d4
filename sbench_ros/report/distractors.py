"""Success against distractors. Episodes do not mark them, so a context's length stands in."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from sbench_ros.report.comparison import (
    FORKS,
    Comparison,
    ReportedRun,
    Series,
    differ_only_in_episodes,
)
from sbench_ros.report.life_lengths import is_life
from sbench_ros.report.scores import grouped, line_of
from sbench_ros.report.tables import NOTHING, Table, band_of
from sbench_ros.scoring.row import Row

UNKNOWN = "unknown"
_BANDS = (0, 10, 25, 50, 100, 200, 400, 800)
_STANDS_IN = "An episode does not mark its distractors, so the length of its context stands in."


@dataclass(frozen=True)
class Curve:
    """A column of the table: its rows, by the name of their line."""

    label: str
    role: str
    rows: Mapping[str, Sequence[Row]]


def distractors(comparison: Comparison) -> Table:
    if found := _by_suite(comparison):
        title, first = "Success against distractors", "Mean steps of context"
        levels = list(_suites(comparison).values())
        note = (
            f"{_STANDS_IN} Each line is one suite. The lines show the effect of distractors only "
            "if the suites were generated alike, but for --distractors."
        )
    else:
        title, first = "Success against length of context", "Steps of context"
        found = curves(comparison)
        levels = sorted({level for curve in found for level in curve.rows}, key=_first_number)
        note = (
            f"{_STANDS_IN} The lines also differ in their kinds of query, so they do not show the "
            "effect of distractors. For that, report runs of suites that differ only in sbench "
            "generate --distractors."
        )
    if UNKNOWN in levels:
        note += " The length is unknown where closing.json and a context's bag are both missing."
    lines = [line_of(level, [curve.rows for curve in found]) for level in levels]
    return Table("distractors", title, [first, "Chance", *(c.label for c in found)], lines, note)


def curves(comparison: Comparison) -> list[Curve]:
    return _by_suite(comparison) or [Curve(s.label, s.role, _by_band(s)) for s in comparison.series]


def _by_suite(comparison: Comparison) -> list[Curve]:
    """Each arm's curve over suites. Empty unless each cell would be one series of alike runs."""
    suites = {} if comparison.lengths.all else _suites(comparison)
    columns: dict[tuple[str, str], dict[str, Sequence[Row]]] = defaultdict(dict)
    firsts: dict[tuple[str, str], ReportedRun] = {}
    for series in comparison.series:
        if level := series.role != FORKS and suites.get(series.source.run.manifest.suite_hash):
            column = columns[key := (comparison.label_across_runs(series), series.role)]
            first = firsts.setdefault(key, series.source)
            if level in column or not differ_only_in_episodes(first, series.source):
                return []
            column[level] = series.scored
    if all(len(column) < 2 for column in columns.values()):
        return []
    return [Curve(*key, column) for key, column in columns.items()]


def _suites(comparison: Comparison) -> dict[str, str]:
    """Each suite's line by its hash, the shortest first. Empty if a length is unknown."""
    steps: dict[str, dict[str, int]] = defaultdict(dict)
    names: dict[str, str] = {}
    for source in (source for source in comparison.sources if not source.run.is_fork):
        if any(row.episode not in source.context_steps for row in source.run.rows):
            return {}
        steps[suite := source.run.manifest.suite_hash] |= source.context_steps
        names.setdefault(suite, source.run.path.resolve().name)
    if len(set(names.values())) < len(names):
        names = {suite: suite[:8] for suite in names}
    means = sorted((fmean(each.values()), suite) for suite, each in steps.items())
    return {suite: f"{mean:.1f} ({names[suite]})" for mean, suite in means}


def _by_band(series: Series) -> dict[str, list[Row]]:
    def band(row: Row) -> str:
        return band_of(series.source.context_steps.get(row.episode), _BANDS) or UNKNOWN

    rows = [row for row in series.scored if not is_life(row)]  # Lives have tables of their own.
    bands = grouped(rows, band)
    if UNKNOWN in bands and series.source.run.manifest.settings.bags == "failed":
        # Only episodes with a failure have a known length, so their bands would score too low.
        return {UNKNOWN: rows}
    return bands


def _first_number(band: str) -> float:
    return math.inf if band == UNKNOWN else int(band.replace(NOTHING, " ").split()[0])
