"""What `sbench run --dry-run` says of calls and cost."""

from rich import box
from rich.console import Console
from rich.table import Table

from sbench_ros.cli.terminal import printable
from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.core.errors import InputError
from sbench_ros.core.model import ModelError
from sbench_ros.core.tokens import BYTES_A_TOKEN, TOKENS_A_PICTURE
from sbench_ros.report.closing_table import cost_line
from sbench_ros.runner.estimate import (
    MOST_SAMPLED,
    Estimate,
    estimate,
)
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.sweep import Sweep
from sbench_ros.scoring.cost import dollars, total_usd
from sbench_ros.storage.run_folder import RunFolder

METHOD = (
    f"Method: the reference agent's rules answered this run's prompts for up to {MOST_SAMPLED} "
    f"episodes an arm, without physics. A token is a digit or {BYTES_A_TOKEN} other bytes, and a "
    f"picture is {TOKENS_A_PICTURE} tokens. A model that thinks, retries or writes longer notes "
    "costs more."
)


def show_estimate(plan: Plan) -> None:
    if found := show_missing_cost(plan):
        spent = total_usd(RunFolder(plan).spending.cost.values())
        print(*_notes(plan, found, spent), sep="\n")


def show_missing_cost(plan: Plan) -> Estimate | None:
    """Print and return the estimate for the rows that are missing, or say why there is none."""
    if plan.graph.prices is None:
        print(f"The {plan.settings.agent} agent makes no model calls, and costs nothing.")
        return None
    folder = RunFolder(plan)
    if spent := folder.spending.cost:
        print(f"Spent in this folder so far: {cost_line(spent)}.")
    if not (missing := Sweep(plan.jobs, folder).missing):
        print("No row is missing, so nothing would be spent.")
        return None
    if plan.graph.is_external:
        print("An external agent's model calls cannot be estimated.")
        return None
    try:
        found = estimate(plan)
    except ModelError as error:
        raise InputError(str(error)) from None
    print(f"\nEstimate for the {missing} missing rows:")
    show_costs(plan.graph, found)
    return found


def show_costs(graph: GraphConfig, found: Estimate) -> None:
    """Print an estimate by arm and role, and its totals."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 0, 0, 1), show_edge=False)
    for heading in (*["arm"] * bool(found.by_arm), "role", "model"):
        table.add_column(heading, overflow="fold")
    for heading in ("calls", "prompt\ntokens", "completion\ntokens", "cost"):
        table.add_column(heading, justify="right", overflow="fold")
    for arm, costs in (found.by_arm or {"": found.likely}).items():
        for role, cost in costs.items():
            counts = (f"{n:,}" for n in (cost.calls, cost.prompt_tokens, cost.completion_tokens))
            model = graph.endpoints[role].name if role in graph.endpoints else ""
            names = (*[arm] * bool(arm), role, model)
            table.add_row(*map(printable, names), *counts, dollars(cost.usd))
    Console(markup=False).print(table)
    cases = {"In all": found.likely, "If every query uses its whole budget": found.whole_budgets}
    for case, costs in cases.items():
        calls = sum(cost.calls for cost in costs.values())
        print(f"{case}: {calls:,} calls, {dollars(total_usd(costs.values()))}.")
    if total_usd(found.likely.values()) is None:
        print("A model is unpriced until the settings have it under prices.")


def _notes(plan: Plan, found: Estimate, spent: float | None) -> list[str]:
    notes = []
    limit, likely = plan.settings.max_cost, total_usd(found.likely.values())
    if likely is not None and limit is not None and likely + (spent or 0) > limit:
        notes.append(f"--max-cost {limit:g} is likely to stop the run before its end.")
    if plan.settings.agent == "openral":
        notes.append("These are the ledger planner's prompts. OpenRAL's own are longer.")
    return [*notes, METHOD]
