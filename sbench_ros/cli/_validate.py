"""`sbench validate`."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from sbench_ros.cli.terminal import interrupt_once
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.planning import make_plan
from sbench_ros.validation.runs import ORACLE, RUNS, ValidationRuns, prepare_folder
from sbench_ros.validation.summary import finding_lines, score_table
from sbench_ros.validation.validator import Validator
from sbench_ros.world.backends.gl import choose_gl
from sbench_ros.world.backends.robot_files import find_robot
from sbench_ros.world.settings import WorldSettings

_CHECKS = "checks"
_END_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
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
        numbers = [n for n in _END_SIGNALS if signal.getsignal(n) != signal.SIG_IGN]
        for number in numbers:
            stack.callback(signal.signal, number, signal.getsignal(number))
        interrupt_once(numbers)
        folder = out or Path(stack.enter_context(TemporaryDirectory(prefix="sbench-validate-")))
        plan = make_plan(
            None, folder / ORACLE, episodes=episodes, arms=ORACLE, world=world, robot_dir=robot_dir
        )
        prepare_folder(folder)
        if plan.settings.world == "molmospaces":
            # Once, before three runs would each fetch it.
            find_robot(plan.settings.robot_dir)
        validator = _validate(plan, folder, arguments)
    console, findings = Console(highlight=False), validator.findings
    console.width = max(console.width, _TABLE_WIDTH)
    print()
    console.print(score_table(validator))
    print("", *finding_lines(findings, len(validator.queries)), sep="\n")
    if out:
        print(f"Runs: {out}")
    return int(any(not finding.is_warning for finding in findings))


def _validate(plan: Plan, folder: Path, arguments: list[str]) -> Validator:
    from sbench_ros.validation.visibility import VisibilityCheck  # It imports MuJoCo.

    validator = Validator(plan.episodes)
    total = len(validator.queries)
    print(f"Episodes: {len(plan.episodes)}. Queries: {total}. Runs: {', '.join(RUNS)}.", flush=True)
    with (
        _progress(total) as on_progress,
        closing(ValidationRuns(folder, arguments, on_progress)) as runs,
    ):
        validator.add_run(ORACLE, runs.rows(ORACLE, total))
        settings = WorldSettings(world=plan.settings.world, robot_dir=plan.settings.robot_dir)
        with closing(VisibilityCheck(settings)) as visibility:
            for done in validator.inspect(folder / ORACLE, visibility.shown):
                on_progress(_CHECKS, done)
                runs.poll()
        for name in (name for name in RUNS if name != ORACLE):
            validator.add_run(name, runs.rows(name, total))
    return validator


@contextmanager
def _progress(total: int) -> Iterator[Callable[[str, int], None]]:
    """A bar for each run on a terminal, and a line now and then anywhere else."""
    console = Console(stderr=True, highlight=False)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, disable=not console.is_terminal) as bars:
        tasks = {name: bars.add_task(name, total=total) for name in (*RUNS, _CHECKS)}
        counts = dict.fromkeys(tasks, 0)

        def on_progress(name: str, done: int) -> None:
            bars.update(tasks[name], completed=done)
            if not console.is_terminal and done * _LINES // total > counts[name] * _LINES // total:
                console.print(f"{name}: {done}/{total}")
            counts[name] = done

        yield on_progress
