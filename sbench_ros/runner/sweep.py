"""Runs the units that a folder lacks, and keeps results.jsonl up to date."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial

from sbench_ros.core.dialogue import Outcome
from sbench_ros.core.errors import InputError
from sbench_ros.episodes.unit import ContextReport, Unit
from sbench_ros.protocol.failures import ABSENT, LOST, UnitFailedError
from sbench_ros.runner.context_cache import ContextCache, as_cached
from sbench_ros.runner.graph import Graph
from sbench_ros.runner.work_queue import WorkItem, WorkQueue
from sbench_ros.scoring.cost import cost_from, priced
from sbench_ros.scoring.row import Row, error_row
from sbench_ros.storage.planned_run import Job
from sbench_ros.storage.run_folder import NO_ROOM, DiskFullError, RunFolder
from sbench_ros.storage.run_summary import SUMMARY_FILE, write_run_summary
from sbench_ros.storage.spending import CostLimitError
from sbench_ros.storage.unit_folder import UnitFolder

_TRIES = 3
_POLL_S = 0.2
_MOST_FAILURES_IN_A_ROW = 3


class Sweep:
    """Runs a plan's missing units. An error row leaves no unit, so the next sweep retries it.

    With `is_interactive`, a player chooses the units, and a repeat is due only once it has a row.
    """

    def __init__(
        self, jobs: Sequence[Job], folder: RunFolder, *, is_interactive: bool = False
    ) -> None:
        self._jobs, self._is_interactive = jobs, is_interactive
        self._folder = folder
        self._rows = {unit.path: self._stored(job, unit) for job in jobs for unit in job.queries}
        self._failures = 0
        self._last_failure = ""
        self._has_begun = self._is_agent_absent = False
        self.stopped = ""  # Why it ended early, if the cost limit or a full disk made it.
        self._context_errors: dict[str, str | None] = {}
        self._cache: ContextCache | None = None
        self._lock = threading.Lock()

    @property
    def rows(self) -> list[Row]:
        """The finished rows, in the order of the plan."""
        return [row for row in self._rows.values() if row]

    @property
    def missing(self) -> int:
        return sum(len(job.queries) for job in self._due_jobs) - len(self.rows)

    @property
    def _due_jobs(self) -> Sequence[Job]:
        if not self._is_interactive:
            return self._jobs
        begun = {row.repeat for row in self.rows} or {0}
        return [job for job in self._jobs if job.context.repeat in begun]

    def run(
        self,
        graphs: Sequence[Graph],
        on_row: Callable[[Row], None],
        cache: ContextCache | None = None,
    ) -> None:
        """Run the units. Raises `InputError` if a setting proves wrong for every unit."""
        with self.running(cache, has_work=bool(self.missing)):
            self._run_workers(graphs, on_row)

    @contextmanager
    def running(self, cache: ContextCache | None, *, has_work: bool) -> Iterator[None]:
        """A context in which to run units. However it ends, the folder's files are in order."""
        self._cache = cache
        if has_work:
            (self._folder.path / SUMMARY_FILE).unlink(missing_ok=True)
        try:
            with self._stopping_cleanly():
                self._folder.write_results(self.rows)
                yield
        finally:
            # A unit may have been committed just as the run was interrupted.
            for job in self._jobs:
                for unit in (unit for unit in job.queries if not self._rows[unit.path]):
                    with suppress(InputError):
                        self._rows[unit.path] = self._stored(job, unit)
            with self._stopping_cleanly():
                self._folder.write_results(self.rows)
                # A run that was killed after its last unit has left none.
                if has_work or not (self._folder.path / SUMMARY_FILE).exists():
                    write_run_summary(self._folder.path, self._due_jobs, self.rows)

    def add(self, jobs: Sequence[Job]) -> None:
        """Take on jobs that the plan has gained."""
        self._folder.store_repeats()
        self._rows |= {unit.path: None for job in jobs for unit in job.queries}

    def run_context(self, graph: Graph, job: Job) -> str | None:
        """Run one job's context unless the folder has it. Returns why it failed, if it did."""
        if self._folder.verdict(job.context, ContextReport):
            return None
        self._context_errors[job.context.path] = error = self._run_unit(0, graph, job.context)
        return error

    def run_query(self, graph: Graph, job: Job, unit: Unit) -> Row:
        """Run one query after its context, and store its row."""
        row = self._run_query(0, graph, job, unit)
        is_new, self._rows[unit.path] = self._rows[unit.path] is None, row
        if is_new:
            self._folder.append_result(row)
        else:  # It takes the place of an error row.
            self._folder.write_results(self.rows)
        return row

    @contextmanager
    def _stopping_cleanly(self) -> Iterator[None]:
        try:
            yield
        except (CostLimitError, DiskFullError) as error:
            self.stopped = str(error)
        except OSError as error:
            if error.errno not in NO_ROOM:
                raise
            self.stopped = str(DiskFullError(self._folder.path, "is full"))

    def _stored(self, job: Job, unit: Unit) -> Row | None:
        """A finished query's row, at today's prices."""
        if (row := self._folder.verdict(unit, Row)) is None:
            return None
        shared = row.context_cost or cost_from(row.context_usage)
        costs = {
            "cost": priced(row.cost or cost_from(row.usage), unit.prices),
            "context_cost": priced(shared if unit is job.queries[0] else {}, unit.prices),
        }
        return row.model_copy(update=costs)

    def _work_items(self) -> Iterator[WorkItem]:
        for job in self._jobs:
            queries = [unit for unit in job.queries if not self._rows[unit.path]]
            has_work = queries and not job.why_not_run
            if has_work and not self._folder.verdict(job.context, ContextReport):
                records = self._cache.unrecorded_key(job.context) if self._cache else ""
                is_slow = bool(self._cache and self._cache.keys.waits_for_model(job.context))
                yield WorkItem(job, job.context, records, is_slow)
            yield from (WorkItem(job, unit) for unit in queries)

    def _run_workers(self, graphs: Sequence[Graph], on_row: Callable[[Row], None]) -> None:
        queue = WorkQueue(self._work_items())
        work = partial(self._run_worker, queue=queue, on_row=on_row)
        if len(graphs) == 1:
            work(0, graphs[0])
            return
        with ThreadPoolExecutor(len(graphs)) as pool:
            try:
                running = {pool.submit(work, number, graph) for number, graph in enumerate(graphs)}
                while running:
                    # A signal that the kernel gives to another thread does not end a wait.
                    ended, running = wait(running, _POLL_S, FIRST_COMPLETED)
                    for future in ended:
                        future.result()
            finally:
                queue.close()
                self._folder.spending.halt()

    def _run_worker(
        self, worker: int, graph: Graph, queue: WorkQueue, on_row: Callable[[Row], None]
    ) -> None:
        while work := queue.take(worker):
            if work.unit.query is None:
                self._context_errors[work.unit.path] = self._run_unit(worker, graph, work.unit)
            else:
                row = self._run_query(worker, graph, work.job, work.unit)
                with self._lock:
                    self._rows[work.unit.path] = row
                    self._folder.append_result(row)
                    on_row(row)
            queue.finish(work)

    def _run_query(self, worker: int, graph: Graph, job: Job, unit: Unit) -> Row:
        if job.why_not_run:
            return error_row(unit, f"{unit.arm} was not run. {job.why_not_run}")
        if not (report := self._folder.verdict(job.context, ContextReport)):
            return error_row(unit, self._context_errors[unit.context_path])
        if damage := self._folder.context_damage(unit):
            return error_row(unit, damage)
        if UnitFolder(self._folder.path / unit.context_path).cache_mark.exists():
            report = as_cached(report)
        # The first query bears the context's cost, so that rows can be summed.
        cost = (report.cost or cost_from(report.usage)) if unit is job.queries[0] else {}
        share = report.model_copy(update={"cost": priced(cost, unit.prices)})
        query = unit.model_copy(update={"context_report": share})
        error = self._run_unit(worker, graph, query)
        return self._stored(job, unit) or error_row(query, error)

    def _run_unit(self, worker: int, graph: Graph, unit: Unit) -> str | None:
        """Run and commit a unit, with retries. Returns why it failed, if it did."""
        if self._failures >= _MOST_FAILURES_IN_A_ROW:
            return f"not run, after {self._failures} failures in a row: {self._last_failure}"
        if self._is_agent_absent:
            return f"not run: {self._last_failure}"
        folder, loss, cache = self._folder, "", None if unit.query else self._cache
        logs = f"see {folder.logs_of(worker).relative_to(folder.path)}/"
        for _ in range(_TRIES):
            folder.spending.check()
            folder.require_space()
            is_first, self._has_begun = not self._has_begun, True
            try:
                if cache:
                    cache.fill(unit, graph, folder.stage(worker))
                else:
                    graph.run(unit, folder.stage(worker), folder.path / unit.context_path)
            except UnitFailedError as failure:
                folder.require_space()
                outcome = failure.outcome
                if outcome == Outcome.MISCONFIGURED or (outcome == ABSENT and is_first):
                    raise InputError(str(failure)) from None
                self._is_agent_absent = outcome == ABSENT
                why = f"{loss if self._is_agent_absent else ''}{failure}".replace("see logs/", logs)
                loss = f"{failure}. " if outcome == LOST else ""
                if outcome not in ("", LOST):
                    break
            else:
                with self._lock:
                    folder.commit(unit, worker)
                    self._failures = 0
                if cache:
                    cache.keep_memory(unit, folder.path / unit.path)
                return None
        with self._lock:
            # An error of one request, such as a prompt that is too long, says nothing of the next.
            self._failures = 0 if outcome == Outcome.ERROR else self._failures + 1
            self._last_failure = why
        return why
