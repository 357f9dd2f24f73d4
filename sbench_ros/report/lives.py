"""The tables of lives: success by ability, against age, rivals and length, and evidence recall."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from sbench_ros.report.comparison import Comparison, ReportedRun, Series, differ_only_in_episodes
from sbench_ros.report.life_lengths import Length
from sbench_ros.report.scores import RATES, grouped, line_of
from sbench_ros.report.tables import Cell, Line, Table, band_of, bands, count, rate, words
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.statistics import Rate

_AGES = (0, 30, 100, 300, 1000, 3000, 10_000, 30_000)
_RIVALS = (0, 1, 3, 6, 11, 21, 51)
_CONFOUNDED = "The lines also differ in their abilities, and queries with no evidence are left out."


@dataclass(frozen=True)
class LifeColumn:
    """One arm, model and planner, with its scored rows at each length."""

    label: str
    role: str
    rows: Mapping[Length, Sequence[Row]]


def life_columns(comparison: Comparison) -> list[LifeColumn]:
    """Each arm's series are one column if they were run alike, each on other lengths."""
    alike: dict[tuple[str, str], list[tuple[Series, dict[Length, list[Row]]]]] = {}
    for series in comparison.series:
        if rows := comparison.lengths.split(series.scored):
            key = comparison.label_across_runs(series), series.role
            alike.setdefault(key, []).append((series, rows))
    columns = []
    for (label, role), members in alike.items():
        joined = {length: rows for _, each in members for length, rows in each.items()}
        is_disjoint = len(joined) == sum(len(each) for _, each in members)
        if is_disjoint and _are_alike([series.source for series, _ in members]):
            columns.append(LifeColumn(label, role, dict(sorted(joined.items()))))
        else:
            columns += [LifeColumn(series.label, role, rows) for series, rows in members]
    return columns


def _are_alike(runs: Sequence[ReportedRun]) -> bool:
    return all(differ_only_in_episodes(runs[0], other) for other in runs[1:])


def life_tables(comparison: Comparison) -> Iterator[Table]:
    columns = life_columns(comparison)

    def table(name: str, title: str, first: str, lines: Iterable[Line], note: str) -> Table:
        heads = [first, "Chance", *(column.label for column in columns)]
        return Table(name, title, heads, list(lines), f"{note} {RATES}".strip())

    def by(level: Callable[[Row], str | None], order: Sequence[str] = ()) -> Iterator[Line]:
        for length in comparison.lengths.all:
            groups = [grouped(column.rows.get(length, ()), level) for column in columns]
            found = sorted({key for group in groups for key in group})
            for key in sorted(found, key=order.index) if order else found:
                yield replace(line_of(key, groups), group=comparison.lengths.heading(length))

    yield table("ability", "Success by ability", "Ability", by(lambda row: row.ability), "")
    lines, note = _anchors(comparison, columns)
    yield table("length", "Success against length of life", "Mean length", lines, note)
    yield table(
        "age",
        "Success against the age of the evidence",
        "Age in steps",
        by(lambda row: band_of(row.age, _AGES), bands(_AGES)),
        f"Age is the number of steps after a query's last evidence. {_CONFOUNDED}",
    )
    yield table(
        "rivals",
        "Success against rivals",
        "Rival steps",
        by(lambda row: band_of(row.rivals, _RIVALS), bands(_RIVALS)),
        f"A rival is a step that supports another answer. {_CONFOUNDED}",
    )
    yield _recall(comparison)


def _anchors(comparison: Comparison, columns: Sequence[LifeColumn]) -> tuple[list[Line], str]:
    """A line for each length, of the anchors that every length has in the same house."""
    asked = comparison.lengths.split(row for row in comparison.rows if row.anchor)
    each = [{(row.house, row.query) for row in rows} for rows in asked.values()]
    shared = set.intersection(*each) if each else set()
    groups = [
        {
            str(length): [row for row in rows if row.anchor and (row.house, row.query) in shared]
            for length, rows in column.rows.items()
        }
        for column in columns
    ]
    note = (
        "Only the anchor queries, which are the same at each length and have their evidence in the "
        "first day. "
    )
    if len(asked) > 1:
        houses = len({house for house, _ in shared})
        note += f"Only the houses that every length has ({houses}), so only the length differs."
    else:
        note += "For more lengths, report runs of life-day, life-week and life-month together."
    return [line_of(str(length), groups) for length in asked if shared], note


def _recall(comparison: Comparison) -> Table:
    lines = []
    for series in comparison.series:
        budget = _budget(series)
        gives_stamps = any(row.recalled is not None for row in series.scored)
        for length, rows in comparison.lengths.split(series.scored).items():
            judged = [row for row in rows if row.evidence and budget and gives_stamps]
            rates = (
                Rate.among(judged, lambda row: row.recalled),
                Rate.among(row for row in judged if row.recalled),
                Rate.among(row for row in judged if not row.recalled),
            )
            tokens = count(budget) if budget else Cell("none", numbers={"": None})
            lines.append((series, length, [words(series.label), tokens, *map(rate, rates)]))
    note = (
        "The share of queries whose evidence was all shown at the first decision, within the "
        "arm's budget. Queries with no evidence are left out. An arm with no budget gets no "
        "figure, since showing everything would win: give --memory-budget. Nor does an arm that "
        f"never gives stamps, but one that does has failed wherever it gave none. {RATES}"
    )
    columns = (
        "Arm",
        "Budget in tokens",
        "Evidence recall",
        "Success if recalled",
        "Success if not",
    )
    return Table("recall", "Evidence recall", columns, by_length(comparison, lines), note)


def by_length(
    comparison: Comparison, lines: Sequence[tuple[Series, Length, Sequence[Cell]]]
) -> list[Line]:
    """Lines of one series and length each, grouped by the series' role and then by length."""
    roles = [series.role for series in comparison.series]
    return [
        Line(cells, ". ".join(filter(None, (series.role, comparison.lengths.heading(length)))))
        for series, length, cells in sorted(lines, key=lambda x: (roles.index(x[0].role), x[1]))
    ]


def _budget(series: Series) -> int | None:
    """The tokens of memory that the arm may show. Nothing holds an external agent to any."""
    settings = series.source.run.manifest.settings
    own = next((spec.budget for spec in settings.arms if spec.name == series.summary.arm), None)
    return None if settings.is_external else own or settings.memory_budget
