"""Asks stored queries again, from their stored contexts and with their evidence supplied."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sbench_ros.agent.runtime.memory_manager import HEADER, SUPPLIED
from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.core import topics
from sbench_ros.core.errors import InputError
from sbench_ros.core.tokens import count_tokens
from sbench_ros.episodes.unit import Cost, Unit
from sbench_ros.replay.stored_graph import open_graph, repriced
from sbench_ros.replay.supplied_evidence import evidence_lines
from sbench_ros.runner.estimate import Estimate
from sbench_ros.runner.graph import Graph
from sbench_ros.scoring.cost import Costs, Prices, added, priced
from sbench_ros.scoring.row import Row
from sbench_ros.storage.checksums import write_checksums
from sbench_ros.storage.recording import BagError, read_recording
from sbench_ros.storage.spending import Spending
from sbench_ros.storage.stored_run import StoredRun, id_of
from sbench_ros.storage.unit_folder import UnitFolder

FOLDER = "diagnose"  # In the run's: the second tries' units, logs, cache and spending.


@dataclass(frozen=True)
class SuppliedQuery:
    """A failed query, with the lines that its planner will be shown beside its memory."""

    row: Row
    unit: Unit
    context: Path
    lines: Sequence[str]

    @classmethod
    def of(cls, run: StoredRun, row: Row) -> "SuppliedQuery":
        """Read a query and its evidence from the run. Raises `BagError`."""
        context, folder = run.context_folder(row), run.query_folder(row)
        if damage := run.damage(context) or run.damage(folder):
            raise BagError(damage)
        unit = read_recording(UnitFolder(folder).bag, ()).unit
        past = read_recording(UnitFolder(context).bag, (topics.PROMPT, topics.LOG))
        if past.damage:
            raise BagError(past.damage)
        if unit.query is None or run.path / unit.path != folder:
            raise BagError(f"{folder} does not hold the query {id_of(row)}")
        lines = evidence_lines(unit.query, past.of(topics.PROMPT), past.of(topics.LOG))
        return cls(row, unit, context, lines)

    def write_context(self, folder: Path) -> None:
        """Copy the context's world and memory, and add the lines to the copy's header."""
        stored, copy = UnitFolder(self.context), UnitFolder(folder)
        copy.write_snapshot(stored.read_snapshot().rstrip())
        copy.write_memory(stored.read_memory())
        header = folder / "memory" / HEADER
        header.write_text(json.dumps(json.loads(header.read_bytes()) | {SUPPLIED: self.lines}))
        write_checksums(folder, self.unit.context_path)  # They name the files to load.

    def cost(self, skills: int) -> Costs:
        """The cost of a try with so many skills, if its calls are as large as the first try's."""
        assert self.unit.query
        row, requests = self.row, len(self.unit.query.requests)
        supplied = round(count_tokens(self.lines))
        costs = {}
        for role, used in (row.context_usage | row.usage).items():
            made = row.usage[role].calls if role in row.usage else 0
            calls = round((skills + requests) * max(1, made / ((row.skills or 0) + requests)))
            prompt = used.prompt_tokens // used.calls + (supplied if role == "planner" else 0)
            completion = used.completion_tokens // used.calls
            costs[role] = Cost(
                calls=calls, prompt_tokens=calls * prompt, completion_tokens=calls * completion
            )
        return costs


def estimate(queries: Sequence[SuppliedQuery], prices: Prices) -> Estimate:
    """A default budget is about twice what a solution needs, so half of it is likely."""
    likely = added(query.cost(query.row.budget // 2) for query in queries)
    whole = added(query.cost(query.row.budget) for query in queries)
    return Estimate(priced(likely, prices), priced(whole, prices))


class QueryAsker:
    """Runs second tries into the folder of `config`, and counts what they cost."""

    def __init__(self, config: GraphConfig, limit: float | None) -> None:
        if config.out.is_symlink():
            raise InputError(f"{config.out} is a link, and not from sbench diagnose; move it")
        self._config, self._staging = config, config.out.resolve() / ".partial"
        self.spending = Spending(config.out, [self._staging], config.prices, limit)

    @contextmanager
    def graph(self) -> Iterator[Graph]:
        self._config.out.mkdir(exist_ok=True)
        try:
            with open_graph(self._config, self._config.out / "logs", self.spending.check) as graph:
                yield graph
        finally:
            self._unstage()
            shutil.rmtree(self._config.out / ".state", ignore_errors=True)

    def ask(self, graph: Graph, query: SuppliedQuery) -> Row:
        """Returns the second try's row. Raises `UnitFailedError` or `CostLimitError`."""
        self._unstage()
        self.spending.check()
        self._staging.mkdir()
        with tempfile.TemporaryDirectory(prefix="sbench") as context:
            query.write_context(Path(context))
            graph.run(repriced(query.unit, self._config), self._staging, Path(context))
        kept = self._config.out / query.unit.path
        if not kept.resolve().is_relative_to(self._staging.parent):
            raise InputError(f"{kept} leads out of the run through a link; move it")
        shutil.rmtree(kept, ignore_errors=True)  # Of a try that was stopped before it was noted.
        kept.parent.mkdir(parents=True, exist_ok=True)
        with self.spending.settled(self._staging):
            self._staging.rename(kept)
        return Row.model_validate_json(UnitFolder(kept).verdict.read_bytes())

    def _unstage(self) -> None:
        with self.spending.settled(self._staging):
            shutil.rmtree(self._staging, ignore_errors=True)
