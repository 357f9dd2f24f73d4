"""The main page: every table in its section, and the list of queries."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from sbench_ros.core.escaping import visible_line
from sbench_ros.core.secrets import without_url_secrets
from sbench_ros.report import charts, contrasts, distractors, failures, scores, spending
from sbench_ros.report.comparison import Comparison, ReportedRun, Series
from sbench_ros.report.html import render
from sbench_ros.report.life_charts import life_charts
from sbench_ros.report.life_lengths import is_life
from sbench_ros.report.lives import life_tables
from sbench_ros.report.memory_size import memory_sizes
from sbench_ros.report.tables import Table
from sbench_ros.scoring.answerers import answerer_names
from sbench_ros.scoring.row import Row
from sbench_ros.storage.stored_run import id_of, result_of

Links = Mapping[tuple[ReportedRun, str], str]
"""The file of each query that has a page, by its run and id."""

_NO_ROWS = "There are no scored rows."
_NO_PAIRS = "There are no two arms with queries in common, and no matched queries."


@dataclass(frozen=True)
class Section:
    """A titled group of tables. `if_empty` is shown where no table has a line."""

    name: str
    title: str
    tables: Sequence[Table]
    if_empty: str = _NO_ROWS


def sections(comparison: Comparison) -> list[Section]:
    def section(name: str, title: str, tables: Iterable[Table], empty: str = _NO_ROWS) -> Section:
        kept = [replace(t, note=f"{t.note} {comparison.legend}".strip()) for t in tables if t.lines]
        return Section(name, title, kept, empty)

    results = (
        scores.headline(comparison),
        scores.arm_settings(comparison),
        scores.against_chance(comparison),
    )
    kinds = *scores.breakdowns(comparison), scores.starts(comparison)
    differences = contrasts.between_arms(comparison), contrasts.matched(comparison)
    findings = failures.evidence, failures.induction
    causes = failures.causes, *findings, failures.shortfalls, failures.wrong_places
    errors = failures.errors(comparison), failures.error_messages(comparison)
    costs = spending.cost(comparison), memory_sizes(comparison), spending.roles(comparison)
    has_lives = bool(comparison.lengths.all)
    parts = [
        section("results", "Results", results),
        section("lives", "Lives", life_tables(comparison)) if has_lives else None,
        section("kinds", "Kinds of query", kinds),
        section("differences", "Differences", differences, _NO_PAIRS),
        section("failures", "Failures", [table(comparison) for table in causes]),
        None
        if has_lives and all(map(is_life, comparison.rows))
        else section("difficulty", "Distractors", [distractors.distractors(comparison)]),
        section("spending", "Cost", costs),
        section("faults", "Errors", errors, "No row ended in error."),
        Section("repeat", "Repeat", [spending.commands(comparison)]),
    ]
    return [part for part in parts if part]


def main_page(
    comparison: Comparison,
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
        title=", ".join(source.run.path.resolve().name for source in comparison.sources),
        facts=_facts(comparison),
        verdict=scores.verdict(comparison),
        warnings=comparison.warnings,
        problems=[without_url_secrets(problem) for problem in problems],
        sections=parts,
        plots={name: [p] for name, p in plots.items() if p} | life_charts(comparison, tables),
        stacks=charts.cause_stacks(comparison),
        queries=[_entry(s, row, links or {}) for s in comparison.series for row in s.listed],
        pages=None if links is None else len(links),
        again=again,
    )


def _entry(series: Series, row: Row, links: Links) -> list[str]:
    """A query's fields for templates/list.js.j2, in its order, without control characters."""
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
    rows = comparison.rows
    settings = [source.run.manifest.settings for source in comparison.sources]
    listed = {
        "Suite": comparison.suites,
        "Scoring version": [str(scoring) for scoring in comparison.scorings],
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
