"""The tables of what went wrong."""

from collections import Counter

from sbench_ros.core.secrets import without_url_secrets
from sbench_ros.report.comparison import Comparison, Series
from sbench_ros.report.tables import NOTHING, Cell, Line, Table, count, percent, rate, words
from sbench_ros.scoring.diagnosis import UNDECIDED
from sbench_ros.scoring.statistics import Rate, twin_pairs

MEANINGS = {
    "write": "the fact or rule is not in memory",
    "read": "it is in memory, and was not applied",
    "stale": "an outdated record was followed",
    "control": "the decision was right, and its execution failed",
    "protocol": "two replies in a row were invalid",
    "overflow": "the memory did not fit the model's window",
    UNDECIDED: "the record does not settle it",
}
_MOST_MESSAGES = 20
_LONGEST_MESSAGE = 400


def shortfalls(comparison: Comparison) -> Table:
    lines = []
    for series in comparison.series:
        # The sibling that forbids nothing has no chance, and nothing to violate.
        rows = [
            row
            for row in series.scored
            if row.shortfall or (row.subfamily == "prohibition" and row.chance is not None)
        ]
        if rows:
            violated = Rate.among(rows, lambda row: row.shortfall == "violation")
            incomplete = Rate.among(rows, lambda r: not r.success and r.shortfall != "violation")
            cells = map(rate, (Rate.among(rows), violated, incomplete))
            lines.append(Line([words(series.label), *cells], series.role))
    note = (
        "Queries with a forbidden place. A violation puts something there; an incomplete fails "
        "in any other way."
    )
    columns = ("Arm", "Success", "Violation", "Incomplete")
    return Table("violations", "Violations and incompletes", columns, lines, note)


def induction(comparison: Comparison) -> Table:
    lines = [line for series in comparison.series if (line := _induction(series))]
    note = (
        "Routine queries that need a rule. It is induced if memory states it, and applied if the "
        "query then succeeds; a bare list of events is not a rule. Undecided rows are in no rate: "
        "--judge-model settles free text, and its verdicts are model-labelled."
    )
    columns = ("Arm", "Induced", "Applied when induced", "Success when not induced")
    columns_all = (*columns, "Undecided", "Model-labelled")
    return Table("induction", "Rule induction against application", columns_all, lines, note)


def _induction(series: Series) -> Line | None:
    of = series.source.diagnosis
    rows = [row for row in series.scored if of(row).needs_rule]
    decided = [row for row in rows if of(row).induced is not None]
    cells = [
        words(series.label),
        rate(Rate.among(decided, lambda row: of(row).induced)),
        rate(Rate.among(row for row in decided if of(row).induced)),
        rate(Rate.among(row for row in decided if not of(row).induced)),
        count(len(rows) - len(decided)),
        count(sum(of(row).model_labelled for row in rows)),
    ]
    return Line(cells, series.role) if rows else None


def tally(comparison: Comparison) -> dict[Series, Counter[str]]:
    """Each series' failures, by cause."""
    return {s: Counter(filter(None, map(s.source.cause_of, s.scored))) for s in comparison.series}


def causes(comparison: Comparison) -> Table:
    lines = []
    for series, found in tally(comparison).items():
        of = series.source.diagnosis
        labelled = sum(of(row).model_labelled for row in series.scored if not row.success)
        counts = found.total(), *(found[name] for name in MEANINGS), labelled
        lines.append(Line([words(series.label), *map(count, counts)], series.role))
    columns = ("Arm", "Failures", *MEANINGS, "Model-labelled")
    note = "; ".join(f"{name}: {meaning}" for name, meaning in MEANINGS.items()) + "."
    return Table("causes", "Causes of failure", columns, lines, note)


def wrong_places(comparison: Comparison) -> Table:
    lines = []
    for series in comparison.series:
        failures = (row for row in series.scored if not row.success)
        found = Counter(series.source.diagnosis(row).misplaced for row in failures)
        counts = found["other_rule"], found["unrelated"]
        if any(counts):
            lines.append(Line([words(series.label), *map(count, counts)], series.role))
    columns = ("Arm", "Another rule's destination", "An unrelated place")
    note = "Where the first wrong placement of a Routine query went."
    return Table("wrong-places", "Wrong places", columns, lines, note)


def errors(comparison: Comparison) -> Table:
    lines = []
    for series in comparison.series:
        found = series.summary
        if found.errors:
            rates = found.success, found.object_match, found.procedure_match
            cells = [_bounds(each.k, found.errors, len(series.rows)) for each in rates]
            pairs = twin_pairs(series.rows)
            open_pairs = sum(all(r.success or r.status == "error" for r in pair) for pair in pairs)
            cells.append(_bounds(found.twins.k, open_pairs - found.twins.k, len(pairs)))
            counts = count(found.errors), count(len(series.rows))
            lines.append(Line([words(series.label), *counts, *cells], series.role))
    note = (
        "An error, such as a dead server, is neither a success nor a failure. Each range runs "
        "from all errors failing to all succeeding."
    )
    columns = ("Arm", "Errors", "Rows", "Success", "Object match", "Procedure match", "Twin score")
    title = "Errors, and the bounds that they put on each rate"
    return Table("errors", title, columns, lines, note)


def _bounds(known: int, unknown: int, total: int) -> Cell:
    if not total:
        return Cell(NOTHING)
    low, high = known / total, (known + unknown) / total
    detail = f"{known}/{total} to {known + unknown}/{total}"
    return Cell(f"{percent(low)} to {percent(high)}", detail, {"low": low, "high": high})


def error_messages(comparison: Comparison) -> Table:
    found = Counter(
        (series.label, without_url_secrets(row.error or "no message"))
        for series in comparison.series
        for row in series.rows
        if row.status == "error"
    )
    lines = [
        Line([words(label), count(rows), words(_shortened(message))])
        for (label, message), rows in found.most_common(_MOST_MESSAGES)
    ]
    note = (
        f"The {_MOST_MESSAGES} most common of {len(found)}." if len(found) > _MOST_MESSAGES else ""
    )
    return Table("error-messages", "Error messages", ("Arm", "Rows", "Message"), lines, note)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE] + " [...]"
