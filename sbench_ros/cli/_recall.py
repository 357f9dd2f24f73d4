"""`sbench recall`."""

from pathlib import Path

from sbench_ros.cli._run import stop_on_signals
from sbench_ros.cli.terminal import printable
from sbench_ros.config.extensions import check_arm
from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.config.loading import load_settings
from sbench_ros.core.errors import InputError
from sbench_ros.episodes.subset import choose_subset
from sbench_ros.episodes.suite_writer import require_empty
from sbench_ros.report.formats import markdown
from sbench_ros.report.recall import recall_tables, write_recall
from sbench_ros.runner.evidence_recall import measure_recall
from sbench_ros.runner.plan import load_suites

_ARMS = "history,retrieval"


def show_recall(
    suites: list[str],
    arms: str | None,
    config: Path | None,
    budgets: str,
    limit: int | None,
    out: Path | None,
) -> int:
    """Measure evidence recall on each suite, and print its tables. Returns the exit status."""
    tokens = [part.strip() for part in budgets.split(",")]
    if not all(part.isdecimal() and int(part) > 0 for part in tokens):
        raise InputError(
            f"--budgets: expected numbers of tokens, such as 2000,8000, not {budgets!r}"
        )
    if out:
        require_empty(out)
    flags = {"arms": arms or (None if config else _ARMS), "limit": limit}
    settings = load_settings(config, flags | {"perception": "detector", "agent": "reference"})
    for spec in settings.arms:
        check_arm(spec, settings.arm_choices.folders)
    stop_on_signals()
    graph, rows = GraphConfig(settings), []
    for suite in dict.fromkeys(suites):
        episodes = choose_subset(load_suites([suite], "builtin", settings.limit), settings.limit)
        found = measure_recall(graph, suite, episodes, sorted({*map(int, tokens)}))
        if not found:
            raise InputError(f"{suite}: no query names the steps of its evidence")
        rows += found
    print(*map(printable, markdown(recall_tables(rows), [], "sbench recall").split("\n")), sep="\n")
    if out:
        write_recall(rows, out)
        print(f"The tables, the figure and a row for each query are in {out}")
    return 0
