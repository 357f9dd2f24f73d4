"""`sbench run`, for one run or a matrix. `sbench_ros.run` calls it too."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sbench_ros.cli._matrix import show_matrix_plan, show_matrix_result
from sbench_ros.cli._run import TerminalListener, show_plan, show_result, stop_on_signals
from sbench_ros.core.errors import InputError
from sbench_ros.runner.matrix import Matrix, plan_matrix, run_matrix
from sbench_ros.runner.planning import plan_run, read_settings
from sbench_ros.runner.ray.address import check_request
from sbench_ros.runner.run import RunResult, run_locally, run_on_ray


@dataclass(frozen=True)
class RunOutcome:
    """A run's folder, and what it lacks. `errors` has the reason of each error row."""

    out: Path
    missing: int = 0
    stopped: str = ""
    errors: Sequence[str] = ()

    @property
    def is_complete(self) -> bool:
        return not (self.stopped or self.errors)


def run_command(
    command: str,
    /,
    config: Path | None,
    out: Path | None,
    *,
    dry_run: bool,
    ray: str | None = None,
    server_moved: bool = False,
    arm_folders: Sequence[str] = (),
    **flags: Any,
) -> RunOutcome:
    """Check the input, run what is missing, and print the results. Raises `InputError`.

    `command` is stored in run.json. Arms' modules are looked for in `arm_folders` first.
    """
    settings = read_settings(config, **flags)
    settings = settings.with_arm_folders([*arm_folders, *settings.arm_choices.folders])
    if settings.is_matrix:
        if ray is not None:
            raise InputError("--ray: a matrix runs on one machine; use --jobs, or one run a model")
        return _run_matrix(plan_matrix(settings, out, server_moved=server_moved), command, dry_run)
    plan = plan_run(settings, out, server_moved=server_moved)
    if ray is not None:
        check_request(ray, plan.settings)
    if dry_run:
        show_plan(plan)
        return RunOutcome(plan.out)
    stop_on_signals()
    run = partial(run_on_ray, address=ray, jobs=flags.get("jobs")) if ray else run_locally
    result = run(plan, command, TerminalListener())
    show_result(plan, result)
    return RunOutcome(plan.out, result.missing, result.stopped, _errors([result]))


def _run_matrix(matrix: Matrix, command: str, dry_run: bool) -> RunOutcome:
    if dry_run:
        show_matrix_plan(matrix)
        return RunOutcome(matrix.out)
    stop_on_signals()
    result = run_matrix(matrix, command, TerminalListener())
    show_matrix_result(matrix, result)
    return RunOutcome(matrix.out, result.missing, result.stopped, _errors(result.cells.values()))


def _errors(results: Iterable[RunResult]) -> list[str]:
    return [row.error or "" for each in results for row in each.rows if row.status == "error"]
