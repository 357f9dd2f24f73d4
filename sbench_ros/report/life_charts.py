"""The charts of lives. Each is drawn from its table, so that the two cannot disagree."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from sbench_ros.report.charts import COLORS, Chart, ChartLine, ChartPoint, over_lines
from sbench_ros.report.comparison import RESULTS, Comparison
from sbench_ros.report.lives import life_columns
from sbench_ros.report.memory_size import in_bytes
from sbench_ros.report.tables import NOTHING, Table

_MOST_TICKS = 8
_LETTERS_OF_TICKS = 36


def life_charts(comparison: Comparison, tables: Mapping[str, Table]) -> dict[str, list[Chart]]:
    """The charts of each table, by its name."""
    columns = [(column.label, column.role) for column in life_columns(comparison)]
    charts = {
        name: _for_each_length(tables[name], columns)
        for name in ("length", "age", "rivals")
        if name in tables
    }
    if table := tables.get("memory-size"):
        charts[table.name] = _against_bytes(comparison, table)
    return charts


def _for_each_length(table: Table, columns: Sequence[tuple[str, str]]) -> list[Chart]:
    charts = []
    for heading, members in groupby(table.lines, lambda line: line.group):
        if len(lines := list(members)) > 1:
            chart = over_lines(replace(table, lines=lines), columns)
            charts.append(replace(chart, ticks=_short(chart.ticks), title=heading))
    return charts


def _short(ticks: Sequence[tuple[float, str]]) -> list[tuple[float, str]]:
    """Ticks without a length's suite, and if they would still meet, without a band's upper end."""
    ticks = [(x, text.partition(" (")[0].replace(" or more", "+")) for x, text in ticks]
    is_tight = len(ticks) * max(len(text) for _, text in ticks) > _LETTERS_OF_TICKS
    return [(x, re.sub(f"{NOTHING}.*", "+", text) if is_tight else text) for x, text in ticks]


def _against_bytes(comparison: Comparison, table: Table) -> list[Chart]:
    """Success against bytes, by powers of ten. An empty memory has a tick of its own."""
    sizes = [line.cells[2].numbers[""] or 0 for line in table.lines]
    if len(sizes) < 2 or not any(sizes):
        return []
    low = math.floor(math.log10(min(filter(None, sizes))))
    high = max(low + 1, math.ceil(math.log10(max(sizes))))
    step = math.ceil((high - low + (0 in sizes)) / (_MOST_TICKS - 1))
    powers = range(low, high + step, step)
    left = low - step if 0 in sizes else low

    def place(size: float) -> float:
        return (math.log10(size) - left) / (powers[-1] - left) if size else 0.0

    # An arm keeps the colour that it has in the other charts of lives.
    columns = life_columns(comparison)
    labels = [column.label for column in columns]
    column_of = {
        series.label: series.label
        if series.label in labels
        else comparison.label_across_runs(series)
        for series in comparison.series
    }
    marks: dict[str, list[ChartPoint]] = {label: [] for label in labels}
    for line, size in zip(table.lines, sizes, strict=True):
        arm, success, text = line.cells[:3]
        if bar := success.bar:
            mark = ChartPoint(place(size), bar.value, bar.low, bar.high, f"{success} at {text}")
            marks[column_of[arm.text]].append(mark)
    traces = [
        ChartLine(column.label, index % COLORS, column.role == RESULTS, marks[column.label])
        for index, column in enumerate(columns)
    ]
    ticks = [(place(10**power), in_bytes(10**power)) for power in powers]
    title = "A line joins an arm's lengths of life" if len(comparison.lengths.all) > 1 else ""
    axis = "Size of memory, on a logarithmic scale"
    return [Chart(axis, [(0.0, "empty")] * (0 in sizes) + ticks, traces, title)]
