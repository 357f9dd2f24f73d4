"""A matrix: one ordinary run for each model and planner, with one cost limit and one report."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sbench_ros.agent.settings import own_planner
from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.config.settings import PriceSetting, Settings
from sbench_ros.core.errors import InputError
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.planning import check_settings, plan_run
from sbench_ros.runner.preflight import served_weights
from sbench_ros.runner.run import RunListener, RunResult, missing_rows, preflight, run_on_graphs
from sbench_ros.runner.workers import supervised_graphs
from sbench_ros.scoring.cost import Costs, added, total_usd
from sbench_ros.storage.identity import default_matrix_folder
from sbench_ros.storage.manifest import MANIFEST, read_manifest
from sbench_ros.storage.matrix_folder import cell_name, is_matrix, read_cells, write_cells
from sbench_ros.storage.row_labels import row_labels
from sbench_ros.storage.run_folder import check_folder, is_unused, locked_out, spent_in


@dataclass(frozen=True)
class Matrix:
    """A matrix's folder, and the plan of each cell, which is one model with one planner."""

    out: Path
    cells: Sequence[Plan]

    @property
    def settings(self) -> Settings:
        """The first cell's. The others differ only in their models and planner."""
        return self.cells[0].settings

    def planned_rows(self) -> dict[Path, int]:
        """The rows of each cell: of those planned, and of others that the folder has begun."""
        planned = {plan.out: sum(len(job.queries) for job in plan.jobs) for plan in self.cells}
        stored = read_cells(self.out) if is_matrix(self.out) else {}
        return {cell: n for cell, n in stored.items() if (cell / MANIFEST).exists()} | planned

    def spent(self) -> dict[Path, Costs]:
        """What each cell has paid for. One that is no longer planned counts too."""
        begun = (cell for cell in self.planned_rows() if (cell / MANIFEST).exists())
        return {cell: _spent(cell, self.settings.prices) for cell in begun}


@dataclass(frozen=True)
class MatrixResult:
    """How a matrix ended. `cells` has the result of each cell that had its turn."""

    cells: Mapping[Plan, RunResult]
    missing: int
    stopped: str
    spent: Costs
    report_error: str


def cell_title(settings: Settings) -> str:
    return "{model} with {planner}".format(**row_labels(settings))


def plan_matrix(settings: Settings, out: Path | None, *, server_moved: bool = False) -> Matrix:
    """Plan and check every cell. Nothing is written, started or contacted."""
    cells = settings.cells
    if settings.is_external:
        raise InputError("an external agent chooses its own model and planner, so has no matrix")
    check_settings(cells[0])
    first = Plan(cells[0], Path())  # Only for its episodes, which take long to load.
    if settings.planners and own_planner(first.graph.agent):
        raise InputError(f"planners: the {settings.agent} agent brings its own planner")
    out = out or default_matrix_folder(first.name, first.manifest)
    if not (is_matrix(out) or is_unused(out)):
        raise InputError(f"--out: {out} exists, and is neither a matrix nor an empty folder")
    plans = []
    for cell in cells:
        labels = row_labels(cell)
        folder = out / cell_name(labels["model"], labels["planner"])
        with _naming(cell):
            plans.append(plan_run(cell, folder, server_moved=server_moved, suite_of=first))
    matrix = Matrix(out, plans)
    for path, cost in matrix.spent().items() if settings.max_cost else ():
        if total_usd(cost.values()) is None:
            cause = "Its models need prices, and their servers must have counted tokens."
            raise InputError(f"--max-cost: what {path} has spent is unknown. {cause}")
    return matrix


def run_matrix(matrix: Matrix, command: str, listener: RunListener) -> MatrixResult:
    """Try every cell's servers, and then run the cells in turn until one is stopped."""
    for plan in matrix.cells:
        with _naming(plan.settings):
            preflight(plan, listener.tell if plan is matrix.cells[0] else lambda text: None)
            if missing_rows(plan):
                plan.weights = served_weights(plan.graph)
                check_folder(plan)
    results: dict[Plan, RunResult] = {}
    stopped = ""
    with locked_out(matrix.out):
        write_cells(matrix.out, matrix.planned_rows())
        spent = matrix.spent()
        for number, plan in enumerate(matrix.cells, 1):
            if stopped and missing_rows(plan):
                continue
            others = added(cost for cell, cost in spent.items() if cell != plan.out)
            plan.usd_elsewhere = total_usd(others.values()) or 0.0
            listener.tell(f"\nCell {number} of {len(matrix.cells)}: {cell_title(plan.settings)}")
            graphs = partial(supervised_graphs, plan, listener.tell)
            with _naming(plan.settings):
                results[plan] = result = run_on_graphs(plan, command, listener, graphs)
            spent[plan.out] = result.spent
            stopped = stopped or result.stopped or _why_unpriced(plan, result)
        error = _write_report(matrix.out, has_changed=any(r.has_changed for r in results.values()))
    missing = sum(results[p].missing if p in results else missing_rows(p) for p in matrix.cells)
    return MatrixResult(results, missing, stopped if missing else "", added(spent.values()), error)


@contextmanager
def _naming(cell: Settings) -> Iterator[None]:
    """Begin an `InputError` with the cell that it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{cell_title(cell)}: {error}") from None


def _why_unpriced(plan: Plan, result: RunResult) -> str:
    """A cell's last calls may have made its cost unknown, which must stop the later cells."""
    if plan.settings.max_cost is None or total_usd(result.spent.values()) is not None:
        return ""
    return f"Stopped, as --max-cost cannot be kept: what {plan.out} has spent is unknown."


def _spent(cell: Path, prices: Mapping[str, PriceSetting]) -> Costs:
    """A cell's cost at today's prices, or at its own for a model that has none today."""
    settings = read_manifest(cell).settings
    settings = settings.model_copy(update={"prices": {**settings.prices, **prices}})
    return spent_in(cell, GraphConfig(settings).prices)


def _write_report(folder: Path, *, has_changed: bool) -> str:
    """Write the report, and return any error: the rows are safe, so the job must not fail."""
    from sbench_ros.report.bag_analysis import without_bags  # SciPy is slow to import.
    from sbench_ros.report.comparison import Comparison
    from sbench_ros.report.files import PAGE, write_page
    from sbench_ros.storage.stored_run import open_runs

    try:
        runs, notes = open_runs([folder])
        if runs and (has_changed or not (folder / PAGE).exists()):
            write_page(Comparison([without_bags(run) for run in runs], notes), folder)
    except Exception as error:
        return str(error) or repr(error)
    return ""
