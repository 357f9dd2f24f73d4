"""What `sbench run` prints."""

import signal
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from rich.console import Console

from sbench_ros.cli._estimate import show_estimate
from sbench_ros.cli._progress import ProgressBars
from sbench_ros.cli.terminal import complain, printable
from sbench_ros.config.settings import WITHOUT_MODEL
from sbench_ros.core.processes import interrupt_once
from sbench_ros.episodes.resolved import ResolvedEpisode
from sbench_ros.report.closing_table import closing_table, cost_line
from sbench_ros.runner.context_cache import COPIED, PLAYED, SIMULATED
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.run import RunListener, RunResult, describe
from sbench_ros.scoring.row import Row

_MOST_QUERIES_NAMED = 12


def show_plan(plan: Plan) -> None:
    print(describe(plan))
    for episode in plan.episodes:
        print(f"{episode.meta.episode}: {_queries_of(episode)}")
    print("Each query's budget of skills is in brackets. Nothing was run.")
    show_estimate(plan)


def _queries_of(episode: ResolvedEpisode) -> str:
    """Each query with its budget, or only their number if they would not fit a few lines."""
    queries = episode.queries
    if len(queries) <= _MOST_QUERIES_NAMED:
        return ", ".join(f"{query.id} ({query.budget})" for query in queries)
    least, most = (end(query.budget for query in queries) for end in (min, max))
    budgets = f"{least} to {most}" if least < most else f"{most}"
    steps = queries[0].context_steps or len(episode.context.steps)
    return f"{len(queries)} queries ({budgets}), after {steps:,} steps"


class TerminalListener:
    """The `RunListener` that prints."""

    def __init__(self) -> None:
        bars = ProgressBars()
        self.progress, self.context_progress = bars.rows, bars.context

    def tell(self, text: str) -> None:
        print(*map(printable, text.split("\n")), sep="\n", flush=True)


def stop_on_signals() -> None:
    is_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    interrupt_once([signal.SIGINT, signal.SIGTERM, *([] if is_nohup else [signal.SIGHUP])])


def run_in_terminal(plan: Plan, run: Callable[[RunListener], RunResult]) -> int:
    """Carry out a run, and print its table. Returns the exit status."""
    stop_on_signals()
    result = run(TerminalListener())
    show_result(plan, result)
    return int(bool(result.stopped) or any(row.status == "error" for row in result.rows))


def show_result(plan: Plan, result: RunResult) -> None:
    print()
    show_table(result.rows)
    rows = f"Rows: {plan.out / 'results.jsonl'}"
    TerminalListener().tell("\n".join([*run_notes(plan), *_result_notes(result), rows]))
    if result.rows:
        show_report_place(plan.out, result.report_error, has_changed=result.has_changed)


def show_table(rows: Sequence[Row]) -> None:
    table, notes = closing_table(rows)
    Console().print(table)
    TerminalListener().tell("\n".join(["", *notes]))


def show_report_place(out: Path, error: str, *, has_changed: bool) -> None:
    """Say where the report is, or why there is none."""
    from sbench_ros.report.files import FOLDER, PAGE  # Late, since it imports SciPy.

    if error:
        complain(f"no report was written: {error}")
        return
    print(f"Report: {out / PAGE} (`sbench report` adds a page for each query)")
    if has_changed and (out / FOLDER).exists():
        print(f"The tables and pages in {out / FOLDER} are out of date until it is run.")


def run_notes(plan: Plan) -> Iterator[str]:
    """What limits the meaning of a plan's scores."""
    if (agent := plan.settings.agent) in WITHOUT_MODEL:
        yield f"The {agent} agent checks the instrument, and says nothing about models."
    if plan.subset:
        yield f"This is a subset, {plan.subset}, and not the suite's result."
    if plan.graph.is_external:
        yield "The arms are labels that the external agent was given."


def _result_notes(result: RunResult) -> Iterator[str]:
    if result.contexts:
        counts = (f"{result.contexts.get(way, 0)} {way}" for way in (SIMULATED, PLAYED, COPIED))
        yield f"Contexts: {', '.join(counts)}."
    if result.spent:
        yield f"Spent in this folder, failed units included: {cost_line(result.spent)}."
    if result.stopped:
        yield f"{result.missing} rows are missing.\n{result.stopped}"
