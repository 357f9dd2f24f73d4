"""The table of arms that closes a run."""

from collections import Counter
from collections.abc import Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from sbench_ros.core.escaping import visible_line
from sbench_ros.report.ceilings import ceiling_notes, lacks_evidence
from sbench_ros.report.tables import percent
from sbench_ros.scoring.agreement import Agreement
from sbench_ros.scoring.answerers import answerer_names, changes_of_answerer
from sbench_ros.scoring.cost import Costs, added, dollars, total_usd
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.statistics import (
    PoolKey,
    Rate,
    Summary,
    poolable,
    summarise,
    summary_of,
    version_labels,
    with_chance,
)

_MOST_ERRORS_SHOWN = 3
_WITH_CHANCE = "with chance"


def closing_table(rows: Sequence[Row]) -> tuple[Table, list[str]]:
    """The table, and the notes that belong under it."""
    shown = [row for row in rows if not lacks_evidence(row)]
    summaries = summarise(shown)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 0, 0, 1), show_edge=False)
    table.add_column("arm", overflow="fold")
    headings = ("success", "95%\ninterval", "chance", "object\nmatch", "procedure\nmatch")
    for heading in (*headings, "twin\npairs", "twin\nchance"):
        table.add_column(heading, justify="right", overflow="fold")
    groups = poolable(with_chance(shown), version_labels(shown))
    partial = {key: summary_of(key, group) for key, group in groups.items()}
    notes = []
    for summary in summaries:
        label = visible_line(summary.arm) + ("*" if summary.privileged else "")
        label = f"{label} {visible_line(summary.versions)}".rstrip()
        table.add_row(Text(label), *_cells(summary))
        if summary.chance is None and _group(summary) in partial:
            table.add_row(f"  {_WITH_CHANCE}", *_cells(partial[_group(summary)]), style="dim")
            notes = [f"{_WITH_CHANCE.capitalize()}: the line above, on the queries that have one."]
    return table, notes + _notes(summaries, rows)


def _group(summary: Summary) -> PoolKey:
    return summary.arm, summary.perception, summary.privileged, summary.versions


def _cells(summary: Summary) -> list[str]:
    return [
        _count(summary.success),
        _interval(summary.success),
        _percent(summary.chance),
        _count(summary.object_match),
        _count(summary.procedure_match),
        _count(summary.twins),
        _percent(summary.twin_chance),
    ]


def _count(rate: Rate) -> str:
    return f"{rate.k}/{rate.n}" if rate.n else "-"


def _interval(rate: Rate) -> str:
    low, high = rate.interval
    return f"{100 * low:.0f}-{high:.0%}" if rate.n else "-"


def _percent(share: float | None) -> str:
    return "-" if share is None else percent(share)


def _reply_notes(rows: Sequence[Row]) -> list[str]:
    """Notes on invalid replies, so that a score they cause does not pass for one of memory."""
    notes = []
    for arm in dict.fromkeys(row.arm for row in rows):
        own = [row for row in rows if row.arm == arm]
        if failed := sum(row.cause == "protocol" for row in own):
            notes.append(f"{arm}: {failed} of {len(own)} rows failed by invalid replies.")
        contexts = {(r.episode, r.repeat): r.context_usage for r in own if r.context_usage}
        usages = [*contexts.values(), *(row.usage for row in own)]
        writes = [usage["writer"] for usage in usages if "writer" in usage]
        if invalid := sum(usage.invalid for usage in writes):
            calls = sum(usage.calls for usage in writes)
            notes.append(f"{arm}: {invalid} of {calls} replies to write memory were invalid.")
    return notes


def cost_line(cost: Costs) -> str:
    """The cost of each role, and then the sum if there are several."""
    amounts = {
        role: "unknown (no token counts)" if c.usd is None and c.unmetered else dollars(c.usd)
        for role, c in cost.items()
    }
    roles = ", ".join(f"{role} {amount}" for role, amount in amounts.items())
    total = total_usd(cost.values())
    return f"{roles}; {dollars(total)} in all" if len(cost) > 1 and total is not None else roles


def _arm_notes(rows: Sequence[Row]) -> list[str]:
    costs, overflows = [], []
    for arm in dict.fromkeys(row.arm for row in rows):
        own = [row for row in rows if row.arm == arm]
        if cost := added(part for row in own for part in (row.cost, row.context_cost)):
            costs.append(f"Cost of {arm}: {cost_line(cost)}.")
        if failed := sum(row.status == "scored" and row.cause == "overflow" for row in own):
            overflows.append(
                f"{arm}: {failed} of {len(own)} rows failed by overflow: the memory did not fit "
                "the model's window. Nothing was cut to fit."
            )
    return costs + overflows


def _verdict_notes(rows: Sequence[Row]) -> list[str]:
    notes = []
    for privileged, whose in ((False, "The agent's verdicts"), (True, "Privileged verdicts")):
        own = (row for row in rows if row.privileged == privileged)
        found = Agreement.total(row.verdicts for row in own if row.verdicts)
        right = found.true_accepts + found.true_rejects
        if total := right + found.false_accepts + found.false_rejects:
            notes.append(
                f"{whose} agree with physics in {right}/{total}: "
                f"{found.false_accepts} false accepts, {found.false_rejects} false rejects."
            )
    return notes


def _notes(summaries: Sequence[Summary], rows: Sequence[Row]) -> list[str]:
    notes = [f"Perception: {', '.join(sorted({row.perception for row in rows}))}."]
    if names := answerer_names(rows):
        notes.append(f"Answered by: {', '.join(names)}.")
    notes += changes_of_answerer(rows)
    if any(summary.privileged for summary in summaries):
        notes.append("* Privileged: it read the oracle. A ceiling, and not a result to report.")
    notes += ceiling_notes(rows)
    notes += [f"Firewall breach: {b}." for b in sorted({b for row in rows for b in row.breaches})]
    if any(summary.is_too_small for summary in summaries):
        notes.append("Too small to compare arms: under 3 queries an arm, or under 2 houses.")
    for summary in summaries:
        if summary.errors:
            k, total = summary.success.k, summary.success.n + summary.errors
            notes.append(
                f"{summary.arm}: {summary.errors} of {total} rows ended in error and are not "
                f"scored; success over all lies from {k}/{total} to {k + summary.errors}/{total}."
            )
    notes += [*_reply_notes(rows), *_verdict_notes(rows), *_arm_notes(rows)]
    if undecided := sum(row.success is False and not row.cause for row in rows):
        notes.append(f"Failures with no cause in their rows: {undecided}. See `sbench diagnose`.")
    errors = Counter(row.error for row in rows if row.error)
    return notes + [f"Error ({n} rows): {e}" for e, n in errors.most_common(_MOST_ERRORS_SHOWN)]
