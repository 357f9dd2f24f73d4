"""The table and the lines that `sbench validate` prints."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich import box
from rich.table import Table

from sbench_ros.core.escaping import visible_line
from sbench_ros.scoring.statistics import Rate
from sbench_ros.validation._case import Defect, SuiteQuery
from sbench_ros.validation._control_scores import WHOLE_SUITE, ControlScore, Outcomes, is_tested
from sbench_ros.validation._shortcuts import SHORTCUTS
from sbench_ros.validation.runs import ORACLE
from sbench_ros.validation.validator import Validator

_COLUMNS = (ORACLE, "blind", "explorer", *SHORTCUTS)
_UNTESTED = "not tested*"
_MOST_NAMED = 4


def score_table(verdict: Validator) -> Table:
    """For each family: successes beside what chance gives on the same queries, and twin pairs."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("", no_wrap=True)
    for heading in ("chance", *_COLUMNS):
        table.add_column(heading.replace(" ", "\n").replace("-", "-\n"), justify="right")
    for label, queries in _parts(verdict.queries).items():
        tallies = [ControlScore.of(queries, verdict.outcomes.get(name, {})) for name in _COLUMNS]
        shown = "-" if label == _UNTESTED else _chance(queries)
        table.add_row(label, shown, *(_cell(tally.successes) for tally in tallies))
        own = [_own_chance(queries, verdict.outcomes.get(name, {})) for name in _COLUMNS]
        if label != _UNTESTED and any(own):
            table.add_row("  their chance", "", *own, style="dim")
        if any(tally.pairs.n for tally in tallies):
            table.add_row("  twin pairs", "", *(_cell(t.pairs) for t in tallies), style="dim")
    if not all(map(is_tested, verdict.queries)):
        table.caption = "* Against chance: Routine's as_left queries, and those with no chance."
        table.caption_justify = "left"
    return table


def finding_lines(findings: Sequence[Defect], queries: int) -> Iterator[str]:
    """Warnings by check, then every defect, then the conclusion."""
    warned: dict[str, list[Defect]] = defaultdict(list)
    for finding in (finding for finding in findings if finding.is_warning):
        warned[finding.check].append(finding)
    if warned:
        yield "Warnings, on Routine queries that start as_left:"
    for check, group in warned.items():
        names = list(dict.fromkeys(finding.subject for finding in group))
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        first = visible_line(group[0].cause)
        yield f"  {check}: {', '.join(names[:_MOST_NAMED])}{more}. In the first, {first}."
    defects = [finding for finding in findings if not finding.is_warning]
    yield from [""] * bool(warned)
    yield from (visible_line(f"{d.subject}: {d.check}: {d.cause}") for d in defects)
    yield from [""] * bool(defects)
    unsound = {defect.subject for defect in defects if "/" in defect.subject}
    if defects:
        yield f"Unsound. Defects: {len(defects)}. Queries with one: {len(unsound)} of {queries}."
    else:
        yield f"Sound. Queries checked: {queries}."


def _parts(queries: Sequence[SuiteQuery]) -> dict[str, list[SuiteQuery]]:
    parts: dict[str, list[SuiteQuery]] = defaultdict(list)
    tested = list(filter(is_tested, queries))
    for query in tested:
        parts[query.family].append(query)
    if len(parts) > 1:
        parts[WHOLE_SUITE] = tested
    if untested := [query for query in queries if not is_tested(query)]:
        parts[_UNTESTED] = untested
    return parts


def _chance(queries: Sequence[SuiteQuery]) -> str:
    return f"{sum(query.query.chance or 0.0 for query in queries):.1f}"


def _own_chance(queries: Sequence[SuiteQuery], outcomes: Outcomes) -> str:
    """For a column that covers only some of the line's queries, what chance gives on those."""
    scored = [query for query in queries if query.key in outcomes]
    return _chance(scored) if 0 < len(scored) < len(queries) else ""


def _cell(rate: Rate) -> str:
    return f"{rate.k}/{rate.n}" if rate.n else "-"
