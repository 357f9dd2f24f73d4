"""Which queries get a page, where there are too many for all."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from fnmatch import fnmatchcase
from itertools import zip_longest

from sbench_ros.report.comparison import Comparison, Series
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.statistics import query_of
from sbench_ros.storage.stored_run import id_of, result_of

SeriesRow = tuple[Series, Row]


def choose(comparison: Comparison, most: int | None, patterns: Sequence[str]) -> list[SeriesRow]:
    """The matches, and `most` others: failures, their run's other arms, and then the rest.

    Where the failures alone are too many, each brings its other arms, so that a page has links.
    """
    named: list[SeriesRow] = []
    others: list[SeriesRow] = []
    for series in comparison.series:
        for row in series.listed:
            is_named = any(matches(row, pattern) for pattern in patterns)
            (named if is_named else others).append((series, row))
    arms: dict[Hashable, list[SeriesRow]] = defaultdict(list)
    for query in others:
        arms[_across_arms(query)].append(query)
    failures = _evenly([query for query in others if result_of(query[1]) == "failure"])
    with_arms = [each for query in failures for each in (query, *arms[_across_arms(query)])]
    do_all_fit = most is None or len(failures) <= most
    order = [*(failures if do_all_fit else ()), *with_arms, *_evenly(others)]
    distinct = {(series, id_of(row)): (series, row) for series, row in order}
    return named + list(distinct.values())[:most]


def matches(row: Row, pattern: str) -> bool:
    return id_of(row) == pattern or fnmatchcase(id_of(row), pattern)


def _across_arms(query: SeriesRow) -> Hashable:
    series, row = query
    return series.source, query_of(row), row.repeat


def _evenly(queries: Sequence[SeriesRow]) -> list[SeriesRow]:
    """The queries in turn from each arm, cause and family."""
    queues = defaultdict(list)
    for series, row in queries:
        queues[series, series.source.cause_of(row), row.family].append((series, row))
    return [query for turn in zip_longest(*queues.values()) for query in turn if query]
