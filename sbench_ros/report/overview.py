"""The main page: every table in its section, and the list of queries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sbench_ros.core.escaping import visible_line
from sbench_ros.core.secrets import without_url_secrets
from sbench_ros.report import charts, contrasts, distractors, failures, scores, spending
from sbench_ros.report.comparison import Comparison, ReportedRun, Series
from sbench_ros.report.html import render
from sbench_ros.report.tables import Table
from sbench_ros.scoring.answerers import answerer_names
from sbench_ros.scoring.row import Row
from sbench_ros.storage.stored_run import id_of, result_of

Links = Mapping[tuple[ReportedRun, str], str]
"""The file of each query that has a page, by its run and id."""


@dataclass(frozen=True)
class Section:
    """`if_empty` is said where no table has a line."""

    name: str
    title: str
    tables: Sequence[Table]
    if_empty: str = "There are no scored rows."


def sections(comparison: Comparison) -> list[Section]:
    failure_tables = (
        failures.shortfalls,
        failures.induction,
        failures.causes,
        failures.wrong_places,
    )
    found = [
        Section(
            "results", "Results", [scores.headline(comparison), scores.against_chance(comparison)]
        ),
        Section(
            "kinds", "Kinds of query", [*scores.breakdowns(comparison), scores.starts(comparison)]
        ),
        Section(
            "differences",
            "Differences",
            [contrasts.between_arms(comparison), contrasts.matched(comparison)],
            "There are no two arms with queries in common, and no matched queries.",
        ),
        Section("failures", "Failures", [table(comparison) for table in failure_tables]),
        Section("difficulty", "Distractors", [distractors.distractors(comparison)]),
        Section("spending", "Cost", [spending.cost(comparison), spending.roles(comparison)]),
        Section(
            "faults",
            "Errors",
            [failures.errors(comparison), failures.error_messages(comparison)],
            "No row ended in error.",
        ),
    ]

    def complete(table: Table) -> Table:
        return replace(table, note=f"{table.note} {comparison.legend}".strip())

    found = [replace(s, tables=[complete(t) for t in s.tables if t.lines]) for s in found]
    return [*found, Section("repeat", "Repeat", [spending.commands(comparison)])]


def main_page(
    comparison: Comparison,
    parts: Sequence[Section],
    links: Links | None,
    problems: Sequence[str],
    again: str,
) -> str:
    """`links` is None where the page stands alone. `again` is the command that makes the report."""
    tables = {table.name: table for section in parts for table in section.tables}
    lengths = tables.get("distractors")
    return render(
        "report",
        title=", ".join(source.run.path.resolve().name for source in comparison.sources),
        facts=_facts(comparison),
        verdict=scores.verdict(comparison),
        warnings=comparison.warnings,
        problems=[without_url_secrets(problem) for problem in problems],
        sections=parts,
        plots={
            "distractors": lengths and charts.against_length(comparison, lengths),
            "cost": charts.against_cost(comparison),
        },
        stacks=charts.cause_stacks(comparison),
        queries=[_entry(s, row, links or {}) for s in comparison.series for row in s.rows],
        pages=None if links is None else len(links),
        again=again,
    )


def _entry(series: Series, row: Row, links: Links) -> list[str]:
    """In the order that templates/list.js.j2 reads. JSON would carry control characters to it."""
    source = series.source
    texts = [
        id_of(row),
        series.label,
        row.family,
        result_of(row),
        source.cause_of(row),
        without_url_secrets(row.error or "; ".join(row.faults))[:160],
        links.get((source, id_of(row)), ""),
    ]
    return [visible_line(text) for text in texts]


def _facts(comparison: Comparison) -> dict[str, str]:
    rows = [row for series in comparison.series for row in series.rows]
    settings = [source.run.manifest.settings for source in comparison.sources]
    listed = {
        "Agent": [each.agent for each in settings],
        "Model": [each.model.name for each in settings],
        "Answered by": answerer_names(rows),
        "Planner": [each.planner for each in settings],
        "Executor": [each.executor for each in settings],
        "Policy": [each.policy.title for each in settings if each.executor == "vla"],
        "Subset": [str(source.run.manifest.subset or "") for source in comparison.sources],
        "Perception": comparison.perceptions,
    }
    counts = {
        "Houses": len({row.house for row in rows}),
        "Queries": len({(row.episode, row.query) for row in rows}),
        "Repeats": len({row.repeat for row in rows}),
        "Rows": len(rows),
    }
    facts = {key: ", ".join(dict.fromkeys(filter(None, each))) for key, each in listed.items()}
    return {k: v for k, v in facts.items() if v} | {k: f"{n:,}" for k, n in counts.items()}
