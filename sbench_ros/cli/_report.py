"""`sbench report`."""

from collections.abc import Sequence
from pathlib import Path

from sbench_ros.cli.terminal import complain, printable
from sbench_ros.core.errors import InputError
from sbench_ros.report.comparison import Comparison
from sbench_ros.report.failures import DIAGNOSE_HINT
from sbench_ros.report.files import FOLDER, PAGE, check_place, write_report
from sbench_ros.report.headline import findings
from sbench_ros.report.page_choice import matches
from sbench_ros.report.ranking import Ranking
from sbench_ros.storage.stored_run import open_run

PAGES = 300
_MOST_PROBLEMS_SHOWN = 20


def report(
    paths: Sequence[Path],
    out: Path | None,
    pages: str | None,
    patterns: Sequence[str],
    judge_model: str | None,
    base_url: str | None,
    api_key_env: str | None,
) -> int:
    from sbench_ros.report.bag_analysis import examine
    from sbench_ros.report.diagnosis import build_judge

    most = _most_pages(pages)
    runs = [open_run(path) for path in {path.resolve(): path for path in paths}.values()]
    for run in runs:
        if not run.rows:
            raise InputError("\n  ".join([f"{run.path} has no rows to report", *run.problems[:5]]))
    for pattern in patterns:
        if not any(matches(row, pattern) for run in runs for row in run.rows):
            raise InputError(f"--query: no EPISODE/ARM/REPEAT/QUERY matches {pattern!r}")
    out = out or (runs[0].path if len(runs) == 1 else Path("comparison"))
    check_place(out)
    judges = [
        build_judge(run.manifest.settings, judge_model, base_url, api_key_env) for run in runs
    ]
    comparison = Comparison([examine(run, judge) for run, judge in zip(runs, judges, strict=True)])
    written, problems = write_report(comparison, out, most, patterns)

    for problem in problems[:_MOST_PROBLEMS_SHOWN]:
        complain(printable(problem))
    if (more := len(problems) - _MOST_PROBLEMS_SHOWN) > 0:
        complain(f"and {more} more, which the report lists.")
    rows = sum(len(run.rows) for run in runs)
    rest = " Failures come first; --pages all or --query ID writes others."
    for note in (*findings(comparison, Ranking(comparison)), *comparison.warnings):
        print(printable(str(note)))
    if undecided := sum(source.count_to_ask_again for source in comparison.sources):
        print(f"Undecided causes: {undecided}. {DIAGNOSE_HINT}")
    print(f"{written} of {rows} queries have a page.{rest if written < rows else ''}")
    print(f"Tables: {out / FOLDER}", f"Report: {out / PAGE}", sep="\n")
    return 0


def _most_pages(text: str | None) -> int | None:
    if text is None:
        return PAGES
    if text.strip().lower() == "all":
        return None
    if not text.strip().isdecimal():
        raise InputError(f"--pages: expected a whole number or all, and not {text!r}")
    return int(text)
