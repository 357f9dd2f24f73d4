"""What a run's bags add to its rows: the causes that rows lack, and the length of each context."""

from contextlib import suppress

from sbench_ros.core.errors import InputError
from sbench_ros.report.comparison import ReportedRun
from sbench_ros.report.diagnosis import CauseJudge, diagnose
from sbench_ros.storage.recording import BagError, read_recording
from sbench_ros.storage.run_summary import read_run_summary
from sbench_ros.storage.stored_run import StoredRun
from sbench_ros.storage.unit_folder import UnitFolder


def examine(run: StoredRun, judge: CauseJudge | None) -> ReportedRun:
    found = diagnose(run, judge)
    closing, problems = None, found.problems
    try:
        closing = read_run_summary(run.path)
    except InputError as error:
        problems += (str(error),)
    if closing is None:
        return ReportedRun(run, found.of, _context_steps(run), problems)
    return ReportedRun(run, found.of, closing.context_steps, problems, closing.missing)


def without_bags(run: StoredRun) -> ReportedRun:
    """A run with what its summary adds. Bags are read only if it has none. Raises `InputError`."""
    if closing := read_run_summary(run.path):
        return ReportedRun(run, context_steps=closing.context_steps, missing=closing.missing)
    return ReportedRun(run, context_steps=_context_steps(run))


def _context_steps(run: StoredRun) -> dict[str, int]:
    """The length of each episode's context, from any one of its context bags."""
    steps: dict[str, int] = {}
    for row in run.rows:
        if row.episode not in steps:
            with suppress(BagError):
                bag = UnitFolder(run.context_folder(row)).bag
                if context := read_recording(bag, ()).unit.context:
                    steps[row.episode] = len(context.steps)
    return steps
