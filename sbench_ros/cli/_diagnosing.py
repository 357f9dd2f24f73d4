"""`sbench diagnose`."""

import math
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack

from sbench_ros.cli._estimate import show_costs
from sbench_ros.cli._replay_flags import DiagnoseFlags
from sbench_ros.cli._run import stop_on_signals
from sbench_ros.cli._stored_settings import open_with_robot, stored_settings, with_arm_code
from sbench_ros.cli.terminal import complain, printable
from sbench_ros.config.credentials import ROLES
from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.core.dialogue import Outcome
from sbench_ros.core.errors import InputError
from sbench_ros.core.model import ModelError
from sbench_ros.protocol.failures import UnitFailedError
from sbench_ros.replay.asking_again import FOLDER, QueryAsker, SuppliedQuery, estimate
from sbench_ros.report.closing_table import cost_line
from sbench_ros.runner.policy import with_tried_policy
from sbench_ros.scoring.cost import total_usd
from sbench_ros.storage.recording import BagError
from sbench_ros.storage.run_folder import locked
from sbench_ros.storage.second_tries import (
    SECOND_TRIES,
    SecondTries,
    read_second_tries,
    to_ask_again,
    why_not_asked_again,
)
from sbench_ros.storage.spending import CostLimitError
from sbench_ros.storage.stored_run import StoredRun, id_of, stored_diagnosis


def run_diagnose(flags: DiagnoseFlags) -> int:
    if flags.max_cost is not None and not 0 < flags.max_cost < math.inf:
        raise InputError(f"--max-cost must be a number above 0, not {flags.max_cost:g}")
    run = with_arm_code(open_with_robot(flags.run, flags.robot_dir), None, flags.config)
    if reason := why_not_asked_again(run):
        raise InputError(f"{run.path} cannot be diagnosed: {reason}")
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(run.path))
        except BlockingIOError:
            raise InputError(f"another command is writing to {run.path}") from None
        return _diagnose(run, flags)


def _diagnose(run: StoredRun, flags: DiagnoseFlags) -> int:
    tries = read_second_tries(run.path)
    rows = to_ask_again(run, lambda row: tries.settle(row, stored_diagnosis(row)))
    queries = []
    for row in rows:
        try:
            queries.append(SuppliedQuery.of(run, row))
        except BagError as error:
            complain(f"{id_of(row)} cannot be asked again: {error}")
    failures = sum(row.success is False for row in run.rows)
    print(f"Failures: {failures}. To ask again with their evidence: {len(queries)}.")
    is_whole = len(queries) == len(rows)
    if queries:
        config = _config(run, flags)
        if not _is_confirmed(config, queries, flags):
            print("Nothing was spent. Add --yes to go on.")
            return int(not is_whole)
        is_whole &= _ask(run, tries, queries, _checked(config), flags.max_cost)
    _show_causes(run, tries)
    return int(not is_whole)


def _config(run: StoredRun, flags: DiagnoseFlags) -> GraphConfig:
    """The graph of the run's own agent. Another's second try would say nothing of the first."""
    was, settings = run.manifest.settings, stored_settings(run, flags)
    names = {"agent": (was.agent, settings.agent)}
    names |= {f"{r}.name": (getattr(was, r).name, getattr(settings, r).name) for r in ROLES}
    for key, (old, new) in names.items():
        if old != new:
            raise InputError(f"--config: {key} is {new!r}, and a diagnosis needs the run's {old!r}")
    config = GraphConfig(settings, run.path / FOLDER)
    changed = [n for n, v in config.extensions.items() if run.manifest.versions.get(n) != v]
    changed += ["the prompts"] if config.prompts_hash != run.manifest.prompts_hash else []
    if changed:
        print(
            printable(f"Changed since the run, and so may explain a success: {', '.join(changed)}.")
        )
    return config


def _is_confirmed(
    config: GraphConfig, queries: Sequence[SuppliedQuery], flags: DiagnoseFlags
) -> bool:
    """Show the estimate, and ask unless the agent is free. No server has been contacted yet."""
    if config.prices is None:
        print(f"The {config.settings.agent} agent makes no model calls, and costs nothing.")
        return True
    found = estimate(queries, config.prices)
    print("Estimate, from the size of these queries' first calls:")
    show_costs(config, found)
    if flags.max_cost is not None and total_usd(found.likely.values()) is None:
        raise InputError("--max-cost needs a price for each model; give them with --config")
    if flags.yes or not sys.stdin.isatty():
        return flags.yes
    try:
        return input("Go on? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _checked(config: GraphConfig) -> GraphConfig:
    """Make the trial calls to the model and the policy."""
    try:
        config.agent.check()
    except ModelError as error:
        raise InputError(str(error)) from None
    if config.settings.executor != "vla":
        return config
    return GraphConfig(with_tried_policy(config.settings, None), config.out)


def _ask(
    run: StoredRun,
    tries: SecondTries,
    queries: Sequence[SuppliedQuery],
    config: GraphConfig,
    limit: float | None,
) -> bool:
    """Ask each query again, and note each result at once. Returns whether all got one."""
    stop_on_signals()
    asker, answered = QueryAsker(config, limit), 0
    with asker.graph() as graph:
        # Privileged arms come last, so that the graph is restarted only once.
        for query in sorted(queries, key=lambda query: query.unit.privileged):
            name = id_of(query.row)
            try:
                tries.add(run.path, query.row, asker.ask(graph, query))
            except CostLimitError as error:
                complain(str(error))
                break
            except UnitFailedError as failure:
                complain(f"{name}: {failure}".replace("see logs/", f"see {FOLDER}/logs/"))
                if failure.outcome in (Outcome.MISCONFIGURED, Outcome.UNREACHABLE):
                    break
            else:
                answered += 1
                cause = tries.settle(query.row, stored_diagnosis(query.row)).label
                print(printable(f"{answered}/{len(queries)}  {name}  {cause}"), flush=True)
    if spent := asker.spending.cost:
        print(f"Spent on diagnosing this run: {cost_line(spent)}.")
    if left := len(queries) - answered:
        print(f"Yet to be asked again: {left}. The same command goes on from here.")
    return not left


def _show_causes(run: StoredRun, tries: SecondTries) -> None:
    settled = (tries.settle(row, stored_diagnosis(row)) for row in run.rows)
    if found := Counter(each.label for each in settled if each.asked_again):
        print(f"Asked again: {', '.join(f'{n} {cause}' for cause, n in found.most_common())}.")
        print(f"The results are in {run.path / SECOND_TRIES}, and `sbench report` uses them.")
