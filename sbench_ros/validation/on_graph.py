"""The full validation: the ideal solver and the agents without memory, on the real graph."""

import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue

from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.episodes.resolved import ResolvedEpisode
from sbench_ros.episodes.unit import Unit
from sbench_ros.nodes.replay.recorded_decisions import (
    RecordedCommand,
    RecordedDecisions,
    RecordedResponse,
)
from sbench_ros.protocol.failures import UnitFailedError
from sbench_ros.replay.resimulation import Resimulator
from sbench_ros.replay.stored_graph import open_graph
from sbench_ros.runner.plan import Plan
from sbench_ros.scoring.case import ScoredQuery
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.success import faults
from sbench_ros.storage.unit_folder import UnitFolder
from sbench_ros.validation._case import Key, RecordedQuery, SuiteQuery
from sbench_ros.validation._evidence import check_evidence
from sbench_ros.validation._recording import history_of, read_history
from sbench_ros.validation.solver.playing import EpisodePlayer
from sbench_ros.validation.validator import BLIND, EXPLORER, Findings, queries_of, twin_groups
from sbench_ros.validation.visibility import VisibilityCheck

ERROR = "error"


def check_on_graph(plan: Plan, rows: Sequence[Row], on_row: Callable[[Row], None]) -> Findings:
    """Check a suite, given a finished run of `blind`, from whose contexts the others start."""
    row_of = {(row.episode, row.query): row for row in rows}
    waiting: SimpleQueue[list[ResolvedEpisode]] = SimpleQueue()
    for twins in twin_groups(plan.episodes):
        waiting.put(twins)
    found, lock, stop = Findings(), threading.Lock(), threading.Event()

    def work() -> None:
        with ExitStack() as stack:
            with lock:  # Opening a graph sets variables of the environment.
                checker = _GraphChecker(plan, row_of, stack)
            for twins in _taken(waiting):
                if stop.is_set():
                    return
                part = checker.check(twins)
                with lock:
                    found.add(part)
                    for query in queries_of(twins):
                        on_row(row_of[query.key])

    workers = min(plan.settings.jobs, waiting.qsize())
    with ThreadPoolExecutor(workers) as pool:
        try:
            for future in [pool.submit(work) for _ in range(workers)]:
                future.result()
        finally:
            stop.set()
    return found


def _taken(queue: "SimpleQueue[list[ResolvedEpisode]]") -> Iterator[list[ResolvedEpisode]]:
    try:
        while True:
            yield queue.get_nowait()
    except Empty:
        return


class _GraphChecker:
    """One worker, with a graph for the solver and one for the explorer."""

    def __init__(self, plan: Plan, rows: dict[Key, Row], stack: ExitStack) -> None:
        self._run, self._rows = plan.out.resolve(), rows
        self._units = {
            (unit.meta.episode, unit.query.id): unit
            for job in plan.jobs
            for unit in job.queries
            if unit.query
        }
        self._scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sbench")))
        changes = {"agent": EXPLORER}
        config = GraphConfig(plan.settings.model_copy(update=changes), self._scratch)
        self._explorer = stack.enter_context(open_graph(config, self._scratch / "logs"))
        self._solver = stack.enter_context(Resimulator(plan.settings))
        self._visibility = stack.enter_context(closing(VisibilityCheck(plan.graph.world)))

    def check(self, twins: Sequence[ResolvedEpisode]) -> Findings:
        found, cases = Findings(), {}
        for episode in twins:
            player = None
            for query in queries_of([episode]):
                row, unit = self._rows[query.key], self._units[query.key]
                if row.status == "error":
                    found.defects.append(query.defect(ERROR, f"it was not scored: {row.error}"))
                    continue
                context = UnitFolder(self._run / unit.context_path)
                player = player or EpisodePlayer(episode, read_history(context.bag))
                found.outcomes[BLIND][query.key] = bool(row.success)
                found.add_controls(query, player)
                found.add_label_check(query, player)
                try:
                    found.outcomes[EXPLORER][query.key] = self._explores(unit)
                    if case := self._solve(query, player, found):
                        cases[query.key] = case
                        found.defects += check_evidence(case, self._visibility.shown)
                except UnitFailedError as failure:
                    found.defects.append(query.defect(ERROR, f"it was not scored: {failure}"))
        found.add_checks(cases)
        return found

    def _explores(self, unit: Unit) -> bool:
        """Whether the explorer solves a query."""
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            self._explorer.run(unit, Path(folder), self._run / unit.context_path)
            verdict = UnitFolder(Path(folder)).verdict.read_bytes()
        return bool(Row.model_validate_json(verdict).success)

    def _solve(
        self, query: SuiteQuery, player: EpisodePlayer, found: Findings
    ) -> RecordedQuery | None:
        """Carry out the solver's skills. None if it never came to the last request."""
        unit, play = self._units[query.key], player.play(query.query)
        if len(play.responses) < len(query.query.requests):
            found.add_solution(query, play.faults)
            return None
        responses = [
            RecordedResponse(commands=[RecordedCommand(skill=s) for s in skills], outcome=outcome)
            for skills, outcome in play.responses
        ]
        decisions = RecordedDecisions(responses=responses, policy=[])
        recording = self._solver.play(unit, decisions, self._run / unit.context_path)
        found.add_solution(query, faults(ScoredQuery(unit, query.query, recording.trace)))
        history = history_of(recording)
        if len(history.asked) < len(query.query.requests):
            return None
        # The solver's graph renders nothing, so the first frames are those that `blind` got.
        first = read_history(UnitFolder(self._run / unit.path).bag).moments[0]
        history = replace(history, moments=(first, *history.moments[1:]))
        return RecordedQuery(query.episode, query.query, player.context, history)
