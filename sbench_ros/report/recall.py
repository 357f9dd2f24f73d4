"""The tables and the figure of `sbench recall`."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from sbench_ros.report.formats import markdown
from sbench_ros.report.html import encoded, render
from sbench_ros.report.tables import Line, Table, count, rate, words
from sbench_ros.scoring.evidence_recall import RecallRow
from sbench_ros.scoring.statistics import Rate

_NOTE = (
    "The share of queries whose evidence was all shown at the first decision, with k/n and its 95% "
    "interval by house. Queries with no answer have no evidence, and are left out. A dash marks an "
    "arm that says no stamps."
)


def recall_tables(rows: Sequence[RecallRow]) -> list[Table]:
    """By suite, and over all the suites by ability."""
    rates, suites = _rates(rows, lambda row: row.suite), [*dict.fromkeys(r.suite for r in rows)]
    series = [*dict.fromkeys((row.arm, row.budget) for row in rows)]
    lines = [
        Line([words(arm), count(budget), *(rate(rates[arm, budget, suite]) for suite in suites)])
        for arm, budget in series
    ]
    tables = [Table("recall", "Evidence recall", ["Arm", "Tokens", *suites], lines, _NOTE)]
    if abilities := sorted({row.ability for row in rows if row.ability}):
        rates = _rates(rows, lambda row: row.ability)
        columns = ["Ability", *(f"{arm}, {budget:,}" for arm, budget in series)]
        lines = [Line([words(a), *(rate(rates[*each, a]) for each in series)]) for a in abilities]
        tables.append(Table("recall-by-ability", "Evidence recall by ability", columns, lines))
    return tables


def write_recall(rows: Sequence[RecallRow], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps({"format": 1, **asdict(row)}) + "\n" for row in rows)
    (out / "recall.jsonl").write_text("".join(lines), "utf-8")
    (out / "recall.md").write_bytes(encoded(markdown(recall_tables(rows), [], "sbench recall")))
    arms, budgets, suites = (
        [*dict.fromkeys(getattr(row, name) for row in rows)] for name in ("arm", "budget", "suite")
    )
    rates = _rates(rows, lambda row: row.suite)
    figure = render("recall", arms=arms, budgets=budgets, suites=suites, rates=rates)
    (out / "recall.svg").write_bytes(encoded(figure))


def _rates(
    rows: Sequence[RecallRow], level: Callable[[RecallRow], str | None]
) -> dict[tuple[str, int, str | None], Rate]:
    """An arm that gives stamps has failed where it shows nothing."""
    stamping = {row.arm for row in rows if row.recalled is not None}
    groups = defaultdict(list)
    for row in (row for row in rows if row.arm in stamping):
        groups[row.arm, row.budget, level(row)].append(row)
    return defaultdict(lambda: Rate(0, 0), {key: _rate(group) for key, group in groups.items()})


def _rate(rows: Sequence[RecallRow]) -> Rate:
    won = Counter(row.house for row in rows if row.recalled)
    houses = tuple((won[house], n) for house, n in Counter(row.house for row in rows).items())
    return Rate(won.total(), len(rows), houses=houses)
