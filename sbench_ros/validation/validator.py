"""Applies every check to a suite and its runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from sbench_ros.core.dialogue import Outcome
from sbench_ros.episodes.resolved import ResolvedEpisode
from sbench_ros.scoring.row import Row
from sbench_ros.storage.unit_folder import UnitFolder
from sbench_ros.validation._answer_leaks import check_start
from sbench_ros.validation._case import Defect, Key, RecordedQuery, SuiteQuery
from sbench_ros.validation._control_scores import check_control
from sbench_ros.validation._evidence import Shown, check_evidence
from sbench_ros.validation._recording import UnitHistory, read_history
from sbench_ros.validation._rules import check_clutter, check_elimination
from sbench_ros.validation._shortcuts import score_shortcuts
from sbench_ros.validation._twins import check_pairing, check_twins
from sbench_ros.validation.runs import ORACLE

UNSOLVED = "unsolved"
ERROR = "error"


class Validator:
    """Takes the runs as they end. `outcomes` has each run's and each shortcut's successes."""

    def __init__(self, episodes: Sequence[ResolvedEpisode]) -> None:
        self.queries = [
            SuiteQuery(episode, resolved) for episode in episodes for resolved in episode.queries
        ]
        self.outcomes: dict[str, dict[Key, bool]] = defaultdict(dict)
        self._suite = {query.key: query for query in self.queries}
        self._bags: dict[Key, str] = {}
        self._found = [f for query in self.queries for f in check_pairing(query, self._suite)]

    def add_run(self, name: str, rows: Sequence[Row]) -> None:
        for row in rows:
            query = self._suite[row.episode, row.query]
            if row.status == "error":
                self._found.append(query.defect(ERROR, f"{name} was not scored: {row.error}"))
                continue
            self.outcomes[name][query.key] = bool(row.success)
            if name == ORACLE and row.bag:
                self._bags[query.key] = row.bag
            if name == ORACLE and not row.success:
                how = "gives up" if row.outcome == Outcome.ABORT else "fails"
                self._found.append(query.defect(UNSOLVED, f"{name} {how}: {'; '.join(row.faults)}"))

    def inspect(self, run: Path, shown: Shown) -> Iterator[int]:
        """Check what `full-oracle` recorded, a pair of twins at a time. Yields the count done."""
        pairs: dict[frozenset[str], list[SuiteQuery]] = defaultdict(list)
        for query in self.queries:
            meta = query.episode.meta
            pairs[frozenset({meta.episode, meta.twin or meta.episode})].append(query)
        done = 0
        for queries in pairs.values():
            cases = {case.key: case for case in self._cases(queries, run)}
            for case in cases.values():
                twin = cases.get(case.twin_key) if case.twin_key else None
                self._inspect(case, twin if twin and twin.twin_key else None, shown)
            done += len(queries)
            yield done

    @property
    def findings(self) -> list[Defect]:
        """Those of queries in the suite's order, then those of whole families."""
        found = list(self._found)
        for name, outcomes in self.outcomes.items():
            found += check_control(name, self.queries, outcomes) if name != ORACLE else ()
        order = {"/".join(query.key): index for index, query in enumerate(self.queries)}
        return sorted(set(found), key=lambda f: (order.get(f.subject, len(order)), f))

    def _cases(self, queries: Sequence[SuiteQuery], run: Path) -> Iterator[RecordedQuery]:
        contexts: dict[Path, UnitHistory] = {}
        for query in (query for query in queries if query.key in self._bags):
            bag = run / self._bags[query.key]
            context = UnitFolder(bag.parents[2] / "context").bag
            if context not in contexts:
                contexts[context] = read_history(context)
            recording = read_history(bag)
            # An oracle that never came to the last request has been reported as failing.
            if len(recording.asked) == len(query.query.requests):
                yield RecordedQuery(query.episode, query.query, contexts[context], recording)

    def _inspect(self, case: RecordedQuery, twin: RecordedQuery | None, shown: Shown) -> None:
        self._found += check_start(case)
        self._found += check_twins(case, twin) if twin else ()
        self._found += check_evidence(case, shown)
        self._found += check_clutter(case)
        self._found += check_elimination(case, twin)
        for name, success in score_shortcuts(case, twin):
            self.outcomes[name][case.key] = success
