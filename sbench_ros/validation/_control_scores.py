"""Counts what each control and shortcut scored, and tests it against chance."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sbench_ros.scoring.statistics import Rate
from sbench_ros.validation._case import Defect, Key, SuiteQuery
from sbench_ros.validation._shortcuts import ALWAYS_ABORT

TWIN_PAIR = "twin pair won"
BEATS_CHANCE = "beats chance"
WHOLE_SUITE = "whole suite"
SIGNIFICANCE = 0.001

Outcomes = Mapping[Key, bool]


def tail_probability(successes: int, chances: Iterable[float]) -> float:
    """Of at least so many successes in independent trials: the exact Poisson-binomial tail."""
    mass = np.ones(1)
    for chance in chances:
        mass = np.convolve(mass, [1 - chance, chance])
    return min(float(mass[successes:].sum()), 1.0)


@dataclass(frozen=True)
class ControlScore:
    successes: Rate
    pairs: Rate

    @classmethod
    def of(cls, queries: Sequence[SuiteQuery], outcomes: Outcomes) -> "ControlScore":
        scored = [query for query in queries if query.key in outcomes]
        return cls(
            Rate.of(outcomes[query.key] for query in scored),
            Rate.of(
                outcomes[query.key] and outcomes[query.twin_key]
                for query in scored
                if query.twin_key in outcomes and query.twin_key and query.key < query.twin_key
            ),
        )


def check_control(name: str, queries: Sequence[SuiteQuery], outcomes: Outcomes) -> Iterator[Defect]:
    """Without memory, nothing may win a twin pair or beat chance."""
    for query in queries:
        if query.twin_key and outcomes.get(query.key) and outcomes.get(query.twin_key):
            yield query.breach(TWIN_PAIR, f"{name} solves both it and its twin")
    if name == ALWAYS_ABORT:
        # It is no guess: it wins exactly the unanswerable queries, and loses each one's twin.
        return
    tested = [query for query in queries if is_tested(query) and query.key in outcomes]
    families = dict.fromkeys(query.family for query in tested)
    parts = {family: [q for q in tested if q.family == family] for family in families}
    routine = [query for query in tested if query.episode.meta.family == "routine"]
    for label, part in (("routine", routine), (WHOLE_SUITE, tested)):
        if part not in parts.values():
            parts[label] = part
    for label, part in parts.items():
        won, chances = sum(outcomes[q.key] for q in part), [q.query.chance or 0.0 for q in part]
        if (p := tail_probability(won, chances)) < SIGNIFICANCE:
            odds = f"where chance gives {sum(chances):.1f} (p = {p:.1g})"
            yield Defect(label, BEATS_CHANCE, f"{name} solves {won}/{len(part)}, {odds}")


def is_tested(query: SuiteQuery) -> bool:
    """Whether it enters the test against chance."""
    return not (query.query.chance is None or query.is_lenient or query.query.expect.may_abstain)
