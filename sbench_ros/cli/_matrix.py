"""What `sbench run` prints of a matrix."""

from collections.abc import Iterator

from sbench_ros.cli._estimate import METHOD, show_missing_cost
from sbench_ros.cli._run import TerminalListener, run_notes, show_report_place, show_table
from sbench_ros.report.closing_table import cost_line
from sbench_ros.runner.matrix import Matrix, MatrixResult, cell_title
from sbench_ros.runner.run import describe
from sbench_ros.scoring.cost import Costs, added, dollars, total_usd


def show_matrix_plan(matrix: Matrix) -> None:
    """Print each cell's estimate, and the sum."""
    tell, estimates = TerminalListener().tell, []
    for plan in matrix.cells:
        tell(f"{cell_title(plan.settings)}: {plan.out}\n{describe(plan)}")
        if found := show_missing_cost(plan):
            estimates.append(found)
        print()
    spent = added(matrix.spent().values())
    likely = added(found.likely for found in estimates)
    lines = [f"Cells: {len(matrix.cells)}. Nothing was run.", *_spent(spent)]
    if estimates:
        most = added(found.whole_budgets for found in estimates)
        lines.append(f"In the whole matrix: {_sum(likely)}.")
        lines.append(f"If every query of every cell uses its whole budget: {_sum(most)}.")
        limit, usd = matrix.settings.max_cost, total_usd([*spent.values(), *likely.values()])
        if limit is not None and usd is not None and usd > limit:
            lines.append(f"--max-cost {limit:g} is likely to stop the matrix before its end.")
        lines.append(METHOD)
    tell("\n".join(lines))


def show_matrix_result(matrix: Matrix, result: MatrixResult) -> None:
    """Print each cell's table, and what holds for them all."""
    tell = TerminalListener().tell
    shown = {plan: each for plan, each in result.cells.items() if each.rows}
    for plan, each in shown.items():
        tell(f"\n{cell_title(plan.settings)}: {plan.out}")
        show_table(each.rows)
    lines = ["", *run_notes(matrix.cells[0]), *_spent(result.spent)]
    if result.stopped:
        lines.append(f"{result.missing} rows are missing.\n{result.stopped}")
    tell("\n".join(lines))
    if shown:
        has_changed = any(each.has_changed for each in shown.values())
        show_report_place(matrix.out, result.report_error, has_changed=has_changed)


def _spent(spent: Costs) -> Iterator[str]:
    if spent:
        yield f"Spent in the whole matrix, failed units included: {cost_line(spent)}."


def _sum(costs: Costs) -> str:
    calls = sum(cost.calls for cost in costs.values())
    return f"{calls:,} calls, {dollars(total_usd(costs.values()))}"
