"""The tables of what went wrong."""

from collections import Counter
from collections.abc import Callable

from sbench_ros.core.secrets import without_url_secrets
from sbench_ros.report.comparison import Comparison, Series
from sbench_ros.report.tables import NOTHING, Cell, Line, Table, count, percent, rate, words
from sbench_ros.scoring.diagnosis import UNDECIDED, Diagnosis
from sbench_ros.scoring.statistics import Rate, twin_pairs

MEANINGS = {
    "write": "the evidence is not in memory",
    "read": "it is in memory, and was not applied",
    "stale": "an outdated record was followed",
    "conduct": "memory was not at fault, and it broke a house rule",
    "control": "the decision was right, and its execution failed",
    "protocol": "two replies in a row were invalid",
    "overflow": "the memory did not fit the model's window",
    UNDECIDED: "the record does not settle it",
}
DIAGNOSE_HINT = (
    "To settle undecided causes by asking again with the evidence, run sbench diagnose RUN."
)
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


def evidence(comparison: Comparison) -> Table:
    lines = _findings(comparison, lambda found: found.has_evidence)
    note = (
        "Routine queries that need a rule. The evidence is what was heard, done or seen that shows "
        "the rule, whether or not memory draws the rule from it. Undecided rows are in no rate."
    )
    columns = ("Arm", "In memory", "Success when in memory", "Success when not", "Undecided")
    return Table("evidence", "Routine: is the evidence in memory?", columns, lines, note)


def induction(comparison: Comparison) -> Table:
    lines = _findings(comparison, lambda found: found.induced, counts_judged=True)
    note = (
        "Routine queries that need a rule. A bare list of events does not state it. Undecided rows "
        "are in no rate: --judge-model settles free text, and its verdicts are model-labelled."
    )
    columns = ("Arm", "Stated", "Success when stated", "Success when not", "Undecided")
    title = "Routine: is the rule stated?"
    return Table("induction", title, (*columns, "Model-labelled"), lines, note)


def _findings(
    comparison: Comparison,
    finding: Callable[[Diagnosis], bool | None],
    *,
    counts_judged: bool = False,
) -> list[Line]:
    """For each series, how often a finding holds of its Routine rows, and what then happens."""
    lines = []
    for series in comparison.series:
        of = series.source.diagnosis
        rows = [row for row in series.scored if of(row).needs_rule]
        decided = [(row, found) for row in rows if (found := finding(of(row))) is not None]
        cells = [
            words(series.label),
            rate(Rate.by_house(decided)),
            rate(Rate.among(row for row, holds in decided if holds)),
            rate(Rate.among(row for row, holds in decided if not holds)),
            count(len(rows) - len(decided)),
        ]
        if counts_judged:
            cells.append(count(sum(of(row).model_labelled for row in rows)))
        if rows:
            lines.append(Line(cells, series.role))
    return lines


def tally(comparison: Comparison) -> dict[Series, Counter[str]]:
    """Each series' failures, by cause."""
    return {s: Counter(filter(None, map(s.source.cause_of, s.scored))) for s in comparison.series}


def causes(comparison: Comparison) -> Table:
    lines = []
    for series, found in tally(comparison).items():
        of = series.source.diagnosis
        failures = [of(row) for row in series.scored if not row.success]
        again = sum(each.asked_again for each in failures)
        labelled = sum(each.model_labelled for each in failures)
        counts = found.total(), *(found[name] for name in MEANINGS), again, labelled
        lines.append(Line([words(series.label), *map(count, counts)], series.role))
    columns = ("Arm", "Failures", *MEANINGS, "Asked again", "Model-labelled")
    note = "; ".join(f"{name}: {meaning}" for name, meaning in MEANINGS.items()) + "."
    if any(source.count_to_ask_again for source in comparison.sources):
        note += f" {DIAGNOSE_HINT}"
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
