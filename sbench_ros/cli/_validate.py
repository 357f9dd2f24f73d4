"""`sbench validate`."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from sbench_ros.runner.plan import Plan
from sbench_ros.runner.planning import make_plan
from sbench_ros.validation.runs import ORACLE, RUNS, ValidationRuns, prepare_folder
from sbench_ros.validation.summary import finding_lines, score_table
from sbench_ros.validation.validator import Validator
from sbench_ros.world.backends.gl import choose_gl
from sbench_ros.world.backends.robot_files import find_robot
from sbench_ros.world.settings import WorldSettings

_CHECKS = "checks"
_LINES = 4
_TABLE_WIDTH = 110


def validate_suite(
    episodes: list[str], out: Path | None, world: str | None, robot_dir: str | None
) -> int:
    """Run the suite three times, check it, and print what is unsound. Returns the exit status."""
    flags = {"--world": world, "--robot-dir": robot_dir}
    arguments = [*(f"{flag}={value}" for flag, value in flags.items() if value), "--", *episodes]
    # Before the plan, which imports MuJoCo to read a scene.
    choose_gl()
    with ExitStack() as stack:
        stack.enter_context(_ending_in_order())
        folder = out or Path(stack.enter_context(TemporaryDirectory(prefix="sbench-validate-")))
        plan = make_plan(
            None, folder / ORACLE, episodes=episodes, arms=ORACLE, world=world, robot_dir=robot_dir
        )
        prepare_folder(folder)
        if plan.settings.world == "molmospaces":
            # Once, before three runs would each fetch it.
            find_robot(plan.settings.robot_dir)
        verdict = _judge(plan, folder, arguments)
    console, findings = Console(highlight=False), verdict.findings
    console.width = max(console.width, _TABLE_WIDTH)
    print()
    console.print(score_table(verdict))
    print("", *finding_lines(findings, len(verdict.queries)), sep="\n")
    if out:
        print(f"Runs: {out}")
    return int(any(not finding.is_warning for finding in findings))


def _judge(plan: Plan, folder: Path, arguments: list[str]) -> Validator:
    from sbench_ros.validation.visibility import VisibilityCheck  # It imports MuJoCo.

    verdict = Validator(plan.episodes)
    total = len(verdict.queries)
    print(f"Episodes: {len(plan.episodes)}. Queries: {total}. Runs: {', '.join(RUNS)}.", flush=True)
    with (
        _progress(total) as on_progress,
        closing(ValidationRuns(folder, arguments, on_progress)) as runs,
    ):
        verdict.add_run(ORACLE, runs.rows(ORACLE, total))
        settings = WorldSettings(world=plan.settings.world, robot_dir=plan.settings.robot_dir)
        with closing(VisibilityCheck(settings)) as sight:
            for done in verdict.inspect(folder / ORACLE, sight.shown):
                on_progress(_CHECKS, done)
                runs.poll()
        for name in (name for name in RUNS if name != ORACLE):
            verdict.add_run(name, runs.rows(name, total))
    return verdict


@contextmanager
def _progress(total: int) -> Iterator[Callable[[str, int], None]]:
    """A bar for each run on a terminal, and a line now and then anywhere else."""
    console = Console(stderr=True, highlight=False)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, disable=not console.is_terminal) as bars:
        queries = {name: bars.add_task(name, total=total) for name in (*RUNS, _CHECKS)}
        counts = dict.fromkeys(queries, 0)

        def on_progress(name: str, done: int) -> None:
            bars.update(queries[name], completed=done)
            if not console.is_terminal and done * _LINES // total > counts[name] * _LINES // total:
                console.print(f"{name}: {done}/{total}")
            counts[name] = done

        yield on_progress


@contextmanager
def _ending_in_order() -> Iterator[None]:
    """Any signal to end is a Ctrl-C, and a second one must not cut the tidying short."""
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    before = {n: signal.getsignal(n) for n in numbers if signal.getsignal(n) != signal.SIG_IGN}

    def interrupt(*_: object) -> None:
        for number in before:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in before:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
