"""The main page: every table in its section, and the list of queries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from os.path import commonpath
from pathlib import Path

from sbench_ros.core.secrets import without_url_secrets
from sbench_ros.report import charts, contrasts, distractors, failures, scores, spending
from sbench_ros.report.comparison import Comparison
from sbench_ros.report.headline import Finding
from sbench_ros.report.html import render
from sbench_ros.report.life_charts import life_charts
from sbench_ros.report.life_lengths import is_life
from sbench_ros.report.lives import life_tables
from sbench_ros.report.memory_size import memory_sizes
from sbench_ros.report.query_list import Links, query_list
from sbench_ros.report.ranking import Ranking
from sbench_ros.report.run_names import planner_of
from sbench_ros.report.tables import Table
from sbench_ros.scoring.answerers import answerer_names

_MOST_COLUMNS = 6
_MOST_IN_TITLE = 3
_NO_ROWS = "There are no scored rows."
_NO_PAIRS = "There are no two arms with queries in common, and no matched queries."


@dataclass(frozen=True)
class Section:
    """A titled group of tables. `if_empty` is shown where no table has a line."""

    name: str
    title: str
    tables: Sequence[Table]
    if_empty: str = _NO_ROWS


def sections(comparison: Comparison, ranking: Ranking) -> list[Section]:
    def section(name: str, title: str, tables: Iterable[Table], empty: str = _NO_ROWS) -> Section:
        kept = [replace(t, note=f"{t.note} {comparison.legend}".strip()) for t in tables if t.lines]
        return Section(name, title, kept, empty)

    results = (
        scores.matrix(comparison),
        scores.by_arm(comparison),
        scores.arm_settings(comparison),
        scores.against_chance(comparison),
    )
    kinds = *scores.breakdowns(comparison), scores.starts(comparison)
    differences = contrasts.between_arms(comparison, ranking), contrasts.matched(comparison)
    findings = failures.evidence, failures.induction
    causes = failures.causes, *findings, failures.shortfalls, failures.wrong_places
    errors = failures.errors(comparison), failures.error_messages(comparison)
    costs = spending.cost(comparison), memory_sizes(comparison), spending.roles(comparison)
    has_lives = bool(comparison.lengths.all)
    parts = [
        section("results", "Results", results),
        section("differences", "Differences", differences, _NO_PAIRS),
        section("lives", "Lives", life_tables(comparison)) if has_lives else None,
        section("kinds", "Kinds of query", kinds),
        section("failures", "Failures", [table(comparison) for table in causes]),
        None
        if has_lives and all(map(is_life, comparison.rows))
        else section("difficulty", "Distractors", [distractors.distractors(comparison)]),
        section("spending", "Cost", costs, "No costs were recorded."),
        section("faults", "Errors", errors, "No row ended in error."),
        Section("repeat", "Repeat", [spending.commands(comparison)]),
    ]
    return [part for part in parts if part]


def main_page(
    comparison: Comparison,
    findings: Sequence[Finding],
    parts: Sequence[Section],
    links: Links | None,
    problems: Sequence[str],
    again: str,
) -> str:
    """Render report.html. `links` is None where it stands alone; the command `again` remakes it."""
    tables = {table.name: table for section in parts for table in section.tables}
    lengths = tables.get("distractors")
    plots = {
        "distractors": charts.against_length(comparison, lengths) if lengths else None,
        "cost": charts.against_cost(comparison),
    }
    return render(
        "report",
        title=_title(comparison),
        facts=_facts(comparison),
        findings=findings,
        warnings=comparison.warnings,
        problems=[without_url_secrets(problem) for problem in problems],
        sections=parts,
        shown={name: _as_shown(table, comparison) for name, table in tables.items()},
        plots={name: [p] for name, p in plots.items() if p} | life_charts(comparison, tables),
        stacks=charts.cause_stacks(comparison),
        queries=query_list(comparison, links or {}),
        pages=None if links is None else len(links),
        again=again,
    )


def _title(comparison: Comparison) -> str:
    """The runs' folders, or their number and the folder that holds them."""
    paths = [source.run.path.resolve() for source in comparison.sources]
    if len(paths) <= _MOST_IN_TITLE:
        return ", ".join(path.name for path in paths)
    parent = Path(commonpath(paths)).name
    return f"{len(paths)} runs in {parent}" if parent else f"{len(paths)} runs"


def _as_shown(table: Table, comparison: Comparison) -> Table:
    """A table with a column for each of many arms is turned, so that it fits the page."""
    is_by_arm = list(table.columns[2:]) == [series.label for series in comparison.series]
    is_wide = len(comparison.series) > max(_MOST_COLUMNS, len(table.lines))
    has_groups = any(line.group for line in table.lines)
    return table.transposed() if is_by_arm and is_wide and not has_groups else table


def _facts(comparison: Comparison) -> dict[str, str]:
    rows = comparison.rows
    settings = [source.run.manifest.settings for source in comparison.sources]
    listed = {
        "Suite": comparison.suites,
        "Scoring version": [str(scoring) for scoring in comparison.scorings],
        "Agent": [each.agent for each in settings],
        "Model": [each.model.name for each in settings],
        "Answered by": answerer_names(rows),
        "Planner": [planner_of(each) for each in settings],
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
