"""Applies every check to a suite, one group of twins at a time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sbench_ros.episodes.resolved import ResolvedEpisode
from sbench_ros.validation._answer_leaks import check_start
from sbench_ros.validation._case import Defect, Key, RecordedQuery, SuiteQuery
from sbench_ros.validation._control_scores import (
    check_necessity,
    check_specificity,
    phrase_outcomes,
)
from sbench_ros.validation._rules import check_clutter, check_elimination
from sbench_ros.validation._twins import check_pairing, check_twins
from sbench_ros.validation.solver.controls import CONTROLS, IDEAL
from sbench_ros.validation.solver.life_controls import LIFE_CONTROLS
from sbench_ros.validation.solver.playing import EpisodePlayer

UNSOLVED = "unsolved"
WRONG_EVIDENCE = "wrong evidence"
BLIND, EXPLORER = "blind", "explorer"  # Agents without memory, which run on the real graph.
PHRASE = "giving up on a phrase"

_MEMORYLESS = {BLIND, EXPLORER, *(control.name for control in CONTROLS if not control.has_memory)}


@dataclass
class Findings:
    """The defects of single queries, and whether the solver and each control solved each query."""

    defects: list[Defect] = field(default_factory=list)
    outcomes: dict[str, dict[Key, bool]] = field(default_factory=lambda: defaultdict(dict))

    def add(self, other: "Findings") -> None:
        self.defects += other.defects
        for name, outcomes in other.outcomes.items():
            self.outcomes[name] |= outcomes

    def add_solution(self, query: SuiteQuery, faults: Sequence[str]) -> None:
        self.outcomes[IDEAL.name][query.key] = not faults
        if faults:
            self.defects.append(
                query.defect(UNSOLVED, f"the ideal solver fails: {'; '.join(faults)}")
            )

    def add_controls(self, query: SuiteQuery, player: EpisodePlayer) -> None:
        for control in (control for control in (*CONTROLS, *LIFE_CONTROLS) if control.lacks(query)):
            self.outcomes[control.name][query.key] = not player.play(query.query, control).faults

    def add_label_check(self, query: SuiteQuery, player: EpisodePlayer) -> None:
        """In a life, the labelled steps must be enough for the solver, and needed by it."""
        evidence = query.query.evidence
        if not (query.is_of_life and evidence and evidence.stamps):
            return
        stamps = set(evidence.stamps)
        if found := player.play_from(query.query, stamps.__contains__).faults:
            cause = f"with its evidence alone, the ideal solver fails: {'; '.join(found)}"
            self.defects.append(query.defect(WRONG_EVIDENCE, cause))
        if not player.play_from(query.query, lambda stamp: stamp not in stamps).faults:
            cause = "the ideal solver succeeds without its evidence"
            self.defects.append(query.defect(WRONG_EVIDENCE, cause))

    def add_checks(self, cases: Mapping[Key, RecordedQuery]) -> None:
        """Check what the solver's plays of a group of twins show."""
        for case in cases.values():
            twin = cases.get(case.twin_key) if case.twin_key else None
            twin = twin if twin and twin.twin_key else None
            self.defects += check_start(case)
            self.defects += check_twins(case, twin) if twin else ()
            self.defects += [*check_clutter(case), *check_elimination(case, twin)]


def queries_of(episodes: Iterable[ResolvedEpisode]) -> list[SuiteQuery]:
    return [SuiteQuery(episode, query) for episode in episodes for query in episode.queries]


def twin_groups(episodes: Iterable[ResolvedEpisode]) -> list[list[ResolvedEpisode]]:
    groups = defaultdict(list)
    for episode in episodes:
        groups[min(episode.meta.episode, episode.meta.twin or episode.meta.episode)].append(episode)
    return list(groups.values())


def check_symbolically(twins: Sequence[ResolvedEpisode]) -> Findings:
    """Every check that needs neither physics nor pixels."""
    found, cases = Findings(), {}
    for episode in twins:
        player = EpisodePlayer(episode)
        for query in queries_of([episode]):
            play = player.play(query.query)
            found.add_solution(query, play.faults)
            found.add_controls(query, player)
            found.add_label_check(query, player)
            if len(play.responses) == len(query.query.requests):
                cases[query.key] = RecordedQuery(episode, query.query, player.context, play.history)
    found.add_checks(cases)
    return found


def conclude(queries: Sequence[SuiteQuery], found: Findings) -> list[Defect]:
    """All defects: those of queries in the suite's order, then those of variants and families."""
    suite, defects = {query.key: query for query in queries}, list(found.defects)
    defects += [defect for query in queries for defect in check_pairing(query, suite)]
    found.outcomes[PHRASE] = phrase_outcomes(queries)
    for name, outcomes in found.outcomes.items():
        if name != IDEAL.name:
            check = check_necessity if name in _MEMORYLESS else check_specificity
            defects += check(name, queries, outcomes)
    order = {"/".join(query.key): index for index, query in enumerate(queries)}
    return sorted(set(defects), key=lambda defect: (order.get(defect.subject, len(order)), defect))
