"""The results of every arm and repeat on one query, for the top of its page."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from urllib.parse import urlencode

from sbench_ros.report.comparison import Comparison, Series
from sbench_ros.report.query_list import Links
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.statistics import query_of
from sbench_ros.storage.stored_run import id_of, result_of


@dataclass(frozen=True)
class ArmResult:
    """One row. `address` is its page, or else its line in the list of queries."""

    repeat: int
    result: str
    cause: str
    address: str
    has_page: bool
    is_current: bool


class OtherArms:
    """Finds a query's rows in all runs. `back` is the main page's address, from a query's."""

    def __init__(self, comparison: Comparison, links: Links, back: str) -> None:
        self._links, self._back = links, back
        self._rows: dict[Hashable, dict[Series, list[Row]]] = defaultdict(dict)
        for series in comparison.series:
            for row in sorted(series.listed, key=lambda row: row.repeat):
                self._rows[query_of(row)].setdefault(series, []).append(row)

    def of(self, current: Row) -> dict[str, list[ArmResult]]:
        """The results by each series' label. Empty if the query has only this row."""
        found = {
            series.label: [self._result(series, row, current) for row in rows]
            for series, rows in self._rows[query_of(current)].items()
        }
        return found if sum(map(len, found.values())) > 1 else {}

    def _result(self, series: Series, row: Row, current: Row) -> ArmResult:
        page = self._links.get((series.source, id_of(row)))
        filters = {"arm": series.label, "text": f'"{id_of(row)}"'}
        address = page or f"{self._back}?{urlencode(filters, errors='replace')}#queries"
        cause = series.source.cause_of(row)
        return ArmResult(row.repeat, result_of(row), cause, address, bool(page), row is current)
