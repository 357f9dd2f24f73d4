"""The list of queries on the main page, as data for templates/list.js.j2."""

from collections.abc import Mapping

from sbench_ros.core.dialogue import Outcome
from sbench_ros.core.escaping import visible_line
from sbench_ros.core.secrets import without_url_secrets
from sbench_ros.report.comparison import Comparison, ReportedRun, Series
from sbench_ros.scoring.row import Row
from sbench_ros.storage.stored_run import id_of, result_of

Links = Mapping[tuple[ReportedRun, str], str]
"""The file of each query that has a page, by its run and id."""

_LONGEST_REMARK = 300


def query_list(comparison: Comparison, links: Links) -> list[list[str]]:
    return [_entry(series, row, links) for series in comparison.series for row in series.listed]


def _entry(series: Series, row: Row, links: Links) -> list[str]:
    """A query's fields, in the script's order, without control characters."""
    source = series.source
    start = row.start if row.start == "as_left" else None
    labels = row.subfamily, row.variant, row.ability, row.mode, row.channel, start
    remark = without_url_secrets(row.error or "; ".join(row.faults))
    if row.success and row.outcome == Outcome.ABORT:
        remark = "gave up, which was allowed"
    texts = [
        id_of(row),
        series.label,
        row.family,
        ", ".join(dict.fromkeys(filter(None, labels))),
        result_of(row),
        source.cause_of(row),
        remark if len(remark) <= _LONGEST_REMARK else f"{remark[:_LONGEST_REMARK]} [...]",
        links.get((source, id_of(row)), ""),
    ]
    return [visible_line(text) for text in texts]
