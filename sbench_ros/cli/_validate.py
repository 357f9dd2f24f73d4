"""`sbench validate`."""

import os
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from sbench_ros.cli._generate import house_generator
from sbench_ros.cli._progress import progress
from sbench_ros.cli._run import TerminalListener, stop_on_signals
from sbench_ros.core.errors import InputError
from sbench_ros.runner.plan import load_suites
from sbench_ros.runner.planning import make_plan
from sbench_ros.runner.run import run_locally
from sbench_ros.validation.quick import Checked, check_generated, check_suite
from sbench_ros.validation.summary import finding_lines, score_lines
from sbench_ros.validation.validator import BLIND, conclude, queries_of
from sbench_ros.world.backends.gl import check_gl

_MOST_JOBS = 8


def validate_suite(
    episodes: list[str] | None,
    out: Path | None,
    world: str | None,
    robot_dir: str | None,
    *,
    quick: bool,
    **generating: str | int | None,
) -> int:
    """Check a suite, and print what is unsound. Returns the exit status."""
    given = {name: value for name, value in generating.items() if value is not None}
    if given and (episodes or not quick):
        raise InputError(f"--{next(iter(given))} goes with --quick, in place of a suite")
    if not (episodes or given):
        raise InputError("name a suite, or give --quick --houses N to check generated houses")
    if quick and out:
        raise InputError("--out does not go with --quick, which makes no run")
    stop_on_signals()
    check_gl()  # Before any episode is read, since a scene needs MuJoCo.
    if not episodes:
        suite, found = check_generated(*house_generator(given))
    elif quick:
        suite, found = check_suite(load_suites(episodes, world or "builtin"))
    else:
        suite, found = _check_fully(episodes, out, world, robot_dir)
    queries = queries_of(suite)
    findings = conclude(queries, found)
    print(*score_lines(queries, found), "", *finding_lines(findings, len(queries)), sep="\n")
    if quick:
        print("Physics, pixels and the agents blind and explorer were not tried.")
    return int(any(not finding.is_warning for finding in findings))


def _check_fully(
    episodes: list[str], out: Path | None, world: str | None, robot_dir: str | None
) -> Checked:
    from sbench_ros.validation.on_graph import check_on_graph  # It imports MuJoCo.

    with ExitStack() as stack:
        folder = out or Path(stack.enter_context(TemporaryDirectory(prefix="sbench-validate-")))
        jobs = min(len(os.sched_getaffinity(0)), _MOST_JOBS)
        plan = make_plan(
            None,
            folder / BLIND,
            episodes=episodes,
            arms=BLIND,
            world=world,
            robot_dir=robot_dir,
            jobs=jobs,
        )
        result = run_locally(plan, "sbench validate", TerminalListener())
        if result.missing:
            raise OSError(f"the {BLIND} run stopped early: {result.stopped}")
        print("Now the ideal solver, its controls and the explorer.", flush=True)
        with progress(0, len(result.rows)) as on_row:
            found = check_on_graph(plan, result.rows, on_row)
    print()
    return list(plan.episodes), found
