"""Where the marks of each chart go. templates/charts.html.j2 draws them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sbench_ros.agent.baselines.external import INTERACTIVE
from sbench_ros.report.comparison import RESULTS, Comparison
from sbench_ros.report.distractors import UNKNOWN, curves
from sbench_ros.report.failures import MEANINGS, tally
from sbench_ros.report.spending import QueryCost, outlay
from sbench_ros.report.tables import Table, rate
from sbench_ros.scoring.cost import dollars

COLORS = 7
_DODGE = 0.018
_HIDDEN = 0.008


@dataclass(frozen=True)
class ChartPoint:
    """A point with its interval, in shares of the axes."""

    x: float
    y: float
    low: float
    high: float
    text: str


@dataclass(frozen=True)
class ChartLine:
    label: str
    color: int
    is_result: bool
    marks: Sequence[ChartPoint]


@dataclass(frozen=True)
class Chart:
    """A plot of success against the quantity that `axis` names."""

    axis: str
    ticks: Sequence[tuple[float, str]]
    traces: Sequence[ChartLine]
    title: str = ""

    @property
    def is_numbered(self) -> bool:
        """Whether the traces need numbers, since their colours repeat."""
        return len(self.traces) > COLORS

    def radius(self, index: int, mark: ChartPoint) -> int:
        """A mark's radius. One that later traces would hide is drawn as a ring around them."""
        if self.is_numbered:
            return 4
        later = (other for trace in self.traces[index + 1 :] for other in trace.marks)
        return 4 + 3 * sum(math.dist((mark.x, mark.y), (o.x, o.y)) < _HIDDEN for o in later)


@dataclass(frozen=True)
class StackedBar:
    """One series' failures. Each part is a cause, its count, its start and its width."""

    label: str
    parts: Sequence[tuple[str, int, float, float]]


def against_length(comparison: Comparison, table: Table) -> Chart | None:
    """Plot success against context length, from the last columns of the table of distractors."""
    if len(table.lines) < 2 or table.lines[-1].cells[0].text == UNKNOWN:
        return None
    return over_lines(table, [(curve.label, curve.role) for curve in curves(comparison)])


def over_lines(table: Table, columns: Sequence[tuple[str, str]]) -> Chart:
    """Plot a table's last columns, given by label and role, with a tick for each of its lines."""
    places = [(index + 0.5) / len(table.lines) for index in range(len(table.lines))]
    traces, count = [], len(columns)
    for index, (label, role) in enumerate(columns):
        shift = (index - (count - 1) / 2) * min(_DODGE, 0.6 / len(places) / count)
        cells = [line.cells[index - count] for line in table.lines]
        marks = [
            ChartPoint(x + shift, bar.value, bar.low, bar.high, str(cell))
            for x, cell in zip(places, cells, strict=True)
            if (bar := cell.bar)
        ]
        traces.append(ChartLine(label, index % COLORS, role == RESULTS, marks))
    ticks = [(x, line.cells[0].text) for x, line in zip(places, table.lines, strict=True)]
    return Chart(table.columns[0], ticks, traces)


def against_cost(comparison: Comparison) -> Chart | None:
    """Plot success against the first of dollars, tokens and calls that every series has.

    People and Gymnasium agents report none of these, and are left out.
    """
    metered = (s for s in comparison.series if s.scored and s.source.agent not in INTERACTIVE)
    spent = {series: outlay(series) for series in metered}
    measures: tuple[tuple[str, Callable[[QueryCost], float], Callable[[float], str]], ...] = (
        (
            "USD a query, uncached",
            lambda o: o.uncached_usd or 0,
            lambda usd: f"${usd:.3g}" if usd else dollars(0),
        ),
        ("Tokens a query", lambda o: o.tokens, "{:,.0f}".format),
        ("Calls a query", lambda o: o.calls, "{:g}".format),
    )
    usable = [m for m in measures if all(m[1](each) > 0 for each in spent.values())]
    if len(spent) < 2 or not usable:
        return None
    axis, measure, text = usable[0]
    step = _round_up(1.05 * max(map(measure, spent.values())) / 4)
    traces = []
    for index, series in enumerate(comparison.series):
        cell = rate(series.summary.success)
        if series in spent and (bar := cell.bar):
            x = measure(spent[series]) / (4 * step)
            mark = ChartPoint(x, bar.value, bar.low, bar.high, str(cell))
            traces.append(ChartLine(series.label, index % COLORS, series.role == RESULTS, [mark]))
    return Chart(axis, [(index / 4, text(index * step)) for index in range(5)], traces)


def _round_up(value: float) -> float:
    power = 10.0 ** math.floor(math.log10(value))
    return next(f * power for f in (1, 2, 3, 4, 5, 6, 8, 10, 20) if f * power >= value)


def cause_stacks(comparison: Comparison) -> list[StackedBar]:
    """A bar of failures by cause for each series. Its full width is all of the scored rows."""
    stacks = []
    for series, found in tally(comparison).items():
        parts, start = [], 0.0
        for cause in filter(found.get, MEANINGS):
            width = found[cause] / len(series.scored)
            parts.append((cause, found[cause], start, width))
            start += width
        stacks.append(StackedBar(series.label, parts))
    return stacks if any(stack.parts for stack in stacks) else []
