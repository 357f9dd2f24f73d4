"""The results of one or more runs: a table of rows, and each row's query."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from sbench_ros.api.query import Query
from sbench_ros.api.table import table_of
from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import unknown
from sbench_ros.report.bag_analysis import without_bags
from sbench_ros.report.comparison import ReportedRun
from sbench_ros.scoring.statistics import version_labels
from sbench_ros.storage.run_summary import SUMMARY_FILE
from sbench_ros.storage.second_tries import read_second_tries
from sbench_ros.storage.stored_run import StoredRun, id_of, open_runs, stored_diagnosis

_MOST_PROBLEMS_SHOWN = 5


class Results:
    """What `run` and `load` return.

    Attributes:
        rows: A table with a line for each query, arm and repeat.
        folders: The folders that were read, as absolute paths.
        warnings: Sentences on whatever makes a mean over the rows misleading.
    """

    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = [folder.resolve() for folder in folders]
        self._runs, notes = open_runs(self.folders)
        sources = [_source(run) for run in self._runs]
        self.rows: pd.DataFrame = table_of(sources)
        self.warnings = [*notes, *_warnings(sources)]

    @property
    def folder(self) -> Path:
        """The folder, if only one was read."""
        if len(self.folders) > 1:
            raise AttributeError("these results come from several folders; see `folders`")
        return self.folders[0]

    def query(self, row: Any) -> Query:
        """A query's prompts, memory and frames, by a row of `rows`, or by its `id`.

        Raises `InputError` if there is no such query, or if several runs have that id.
        """
        name, folder = _id_and_run(row)
        runs = [run for run in self._runs if folder in (None, str(run.path))]
        found = [Query(run, each) for run in runs for each in run.rows if id_of(each) == name]
        if not found:
            raise InputError(unknown("query", name, (id_of(r) for run in runs for r in run.rows)))
        if len(found) > 1:
            raise InputError(f"{len(found)} runs have {name}; pass its row in place of its id")
        return found[0]

    def __repr__(self) -> str:
        folders = ", ".join(map(str, self.folders))
        return f"<Results of {folders}: {len(self.rows)} rows in .rows>"


def _id_and_run(row: Any) -> tuple[str, str | None]:
    if isinstance(row, str):
        return row, None
    if isinstance(row, pd.DataFrame):
        if len(row) != 1:
            raise InputError(f"query: expected one row, and not {len(row)}; try .iloc[0]")
        row = row.iloc[0]
    fields = row._asdict() if hasattr(row, "_asdict") else row  # From `itertuples`.
    if not (isinstance(fields, Mapping | pd.Series) and "id" in fields and "run" in fields):
        raise InputError("query: expected EPISODE/ARM/REPEAT/QUERY, or a row with `id` and `run`")
    return fields["id"], fields["run"]


def _source(run: StoredRun) -> ReportedRun:
    """A run with its lengths of context, and with the causes that `sbench diagnose` has found."""
    try:
        tries = read_second_tries(run.path)
        causes = {id_of(row): tries.settle(row, stored_diagnosis(row)) for row in run.rows}
        return replace(without_bags(run), diagnosis=lambda row: causes[id_of(row)])
    except InputError as error:  # The rows are sound without these files.
        return ReportedRun(run, problems=[str(error)])


def _warnings(sources: Sequence[ReportedRun]) -> Iterator[str]:
    for source in sources:
        run = source.run
        problems = [*source.problems, *run.problems]
        yield from problems[:_MOST_PROBLEMS_SHOWN]
        if more := problems[_MOST_PROBLEMS_SHOWN:]:
            yield f"{run.path} has {len(more)} more damaged rows, which were left out."
        if source.missing:
            yield f"{run.path} is unfinished. Queries that have yet to run: {source.missing}."
        elif run.manifest.format > 2 and not (run.is_fork or (run.path / SUMMARY_FILE).exists()):
            yield f"{run.path} is still running, or was killed, so it may lack rows."
        if errors := sum(row.status == "error" for row in run.rows):
            yield f"{run.path} has {errors} error rows. Their `success` is null, and in no mean."
        if run.is_fork:
            yield f"{run.path} is a fork, and no result. See the column `fork`."
    rows = [row for source in sources for row in source.run.rows]
    if labels := sorted({*map(version_labels(rows), rows)} - {""}):
        yield f"The rows are of versions that must not be pooled: {'; '.join(labels)}."
