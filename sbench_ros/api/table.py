"""A run's rows as a flat, typed pandas table. docs/python.md explains the columns."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from sbench_ros.agent.baselines.external import INTERACTIVE
from sbench_ros.config.settings import WITHOUT_MODEL
from sbench_ros.episodes.unit import Usage
from sbench_ros.report.ceilings import lacks_evidence
from sbench_ros.report.comparison import ReportedRun
from sbench_ros.scoring.cost import Costs, total_usd
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.statistics import twin_pairs
from sbench_ros.storage.stored_run import id_of

_TEXT, _TRUTH, _COUNT, _AMOUNT = "string", "boolean", "Int64", "Float64"
_ROLES = ("planner", "writer", "judge")
_COUNTS = ("calls", "prompt_tokens", "completion_tokens")

# These types all have a null, which sums and means skip.
COLUMNS = {
    **dict.fromkeys(("suite", "model", "planner", "arm", "episode", "query"), _TEXT),
    "repeat": _COUNT,
    **dict.fromkeys(("success", "pair_won", "object_match", "procedure_match"), _TRUTH),
    "chance": _AMOUNT,
    **dict.fromkeys(("status", "cause", "outcome", "shortfall", "faults", "error"), _TEXT),
    **dict.fromkeys(("privileged", "lacks_evidence", "fork", "anchor", "text_only"), _TRUTH),
    **dict.fromkeys(("breaches", "agent", "perception", "twin", "house", "family"), _TEXT),
    **dict.fromkeys(("subfamily", "mode", "variant", "start", "match", "channel"), _TEXT),
    "ability": _TEXT,
    "recalled": _TRUTH,
    **dict.fromkeys(("context_length", "context_steps", "age", "rivals"), _COUNT),
    **dict.fromkeys(("skills", "budget", "invalid_replies"), _COUNT),
    **{f"{role}_{count}": _COUNT for role in (*_ROLES, "context") for count in _COUNTS},
    **dict.fromkeys(("seconds", "usd", "context_usd"), _AMOUNT),
    **dict.fromkeys(("scoring", "suite_version"), _COUNT),
    **dict.fromkeys(("run", "id"), _TEXT),
}


def table_of(sources: Sequence[ReportedRun]) -> pd.DataFrame:
    records = [record for source in sources for record in _records(source)]
    columns = {
        name: pd.Series([record.get(name) for record in records], dtype=dtype)
        for name, dtype in COLUMNS.items()
    }
    return pd.DataFrame(columns)


def _records(source: ReportedRun) -> Iterator[dict[str, Any]]:
    run = source.run
    of_run = {"run": str(run.path), "fork": run.is_fork}
    pairs = twin_pairs([row for row in run.rows if row.status == "scored"])
    won = {id_of(row): all(each.success for each in pair) for pair in pairs for row in pair}
    for row in run.rows:
        yield (
            vars(row)
            | of_run
            | {
                "id": id_of(row),
                "pair_won": won.get(id_of(row)),
                "cause": source.cause_of(row) or None,
                "faults": "; ".join(row.faults) or None,
                "breaches": "; ".join(row.breaches) or None,
                "lacks_evidence": lacks_evidence(row),
                "context_length": source.context_steps.get(row.episode),
                # A context's first query bears its cost, so the others have usage and no cost.
                "context_usd": _usd(row, row.context_cost, {} if row.cost else row.context_usage),
            }
            | (_usage(row) if row.status == "scored" else {"success": None})
        )


def _usage(row: Row) -> dict[str, Any]:
    """A scored row's calls, tokens and cost."""
    by_name = {role: [row.usage[role]] if role in row.usage else [] for role in _ROLES}
    by_name["context"] = list(row.context_usage.values())
    return {
        **{
            f"{name}_{count}": sum(getattr(used, count) for used in usages)
            for name, usages in by_name.items()
            for count in _COUNTS
        },
        "invalid_replies": sum(used.invalid for used in row.usage.values()),
        "seconds": sum(used.seconds for used in row.usage.values()),
        "usd": _usd(row, row.cost, row.usage),
    }


def _usd(row: Row, cost: Costs, usage: Mapping[str, Usage]) -> float | None:
    """None for a player, for a model without a price, and if the row's release stored no cost."""
    is_unknown = usage and not cost and row.agent not in WITHOUT_MODEL
    return None if is_unknown or row.agent in INTERACTIVE else total_usd(cost.values())
