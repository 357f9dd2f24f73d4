"""Counts what each control won, and tests that against Necessity and Specificity."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from sbench_ros.scoring.statistics import Rate
from sbench_ros.validation._case import Defect, Key, SuiteQuery

TWIN_PAIR = "twin pair won"
BEATS_CHANCE = "beats chance"
SHORTCUT = "shortcut"
WHOLE_SUITE = "whole suite"
SIGNIFICANCE = 0.001
MOST_PAIRS_WON = 0.4

_MANY_PAIRS = 40
_GUESS = 1 / 3  # The chance of a pair for a guess among an answer and two rivals.
_UNLIKELY = 0.05

Outcomes = Mapping[Key, bool]


def tail_probability(successes: int, chances: Iterable[float]) -> float:
    """The exact Poisson-binomial chance of at least so many successes in independent trials."""
    mass = np.ones(1)
    for chance in chances:
        mass = np.convolve(mass, [1 - chance, chance])
    return min(float(mass[successes:].sum()), 1.0)


def by_variant(queries: Iterable[SuiteQuery]) -> dict[str, list[SuiteQuery]]:
    variants = defaultdict(list)
    for query in queries:
        variants[query.variant].append(query)
    return dict(sorted(variants.items()))


def pairs_won(queries: Sequence[SuiteQuery], outcomes: Outcomes) -> Rate:
    return Rate.of(
        outcomes[query.key] and outcomes[query.twin_key]
        for query in queries
        if query.twin_key
        and query.key < query.twin_key
        and {query.key, query.twin_key} <= outcomes.keys()
    )


def phrase_outcomes(queries: Sequence[SuiteQuery]) -> dict[Key, bool]:
    """The outcomes of a solver that gives up if one phrase was said: the best for each variant."""
    outcomes: dict[Key, bool] = {}
    # Twin lives have the same patterns of sentence, and each lacks some answers.
    for variant in by_variant(query for query in queries if not query.is_of_life).values():
        phrases = {query.key: _phrases(query) for query in variant}
        unanswerable = [q for q in variant if q.query.expect.abstain and q.twin_key in phrases]
        telling = Counter(
            p for q in unanswerable if q.twin_key for p in phrases[q.key] - phrases[q.twin_key]
        )
        best = max(sorted(telling), key=lambda phrase: telling[phrase], default="")
        if unanswerable:
            outcomes |= {q.key: (best in phrases[q.key]) == q.query.expect.abstain for q in variant}
    return outcomes


def _phrases(query: SuiteQuery) -> set[str]:
    """The pairs of words that were said, but for those that name the episode's own things."""
    layout = query.episode.scene_spec.layout
    names = (
        *layout.room_named,
        *layout.receptacle_kinds,
        *(p.kind for p in query.episode.scene_spec.shapes),
    )
    said = {step.means.name for step in query.episode.context.steps if step.means}
    own = set(" ".join((*names, *said)).split())
    texts = (re.findall(r"\w+", step.text.lower()) for step in query.episode.context.steps)
    return {" ".join(pair) for words in texts for pair in pairwise(words) if own.isdisjoint(pair)}


def check_specificity(
    name: str, queries: Sequence[SuiteQuery], outcomes: Outcomes
) -> Iterator[Defect]:
    """A control that lacks a variant's ability may win only a few of its twin pairs.

    Among few pairs a guess can be lucky. Wins that luck explains give only a warning.
    """
    variants = by_variant(queries)
    rates = {variant: pairs_won(members, outcomes) for variant, members in variants.items()}
    strict = {variant for variant, members in variants.items() if not members[0].is_lenient}
    unbeaten = sum(rates[variant].n for variant in strict if rates[variant].k == rates[variant].n)
    for variant, won in rates.items():
        if won.k > MOST_PAIRS_WON * won.n:
            wins, pairs = (unbeaten, unbeaten) if won.k == won.n else (won.k, won.n)
            is_luck = won.n < _MANY_PAIRS and tail_probability(wins, [_GUESS] * pairs) > _UNLIKELY
            cause = f"{name} wins {won.k} of {won.n} twin pairs"
            yield Defect(variant, SHORTCUT, cause, is_warning=is_luck or variant not in strict)


def check_necessity(
    name: str, queries: Sequence[SuiteQuery], outcomes: Outcomes
) -> Iterator[Defect]:
    """Without memory, nothing may win a twin pair or beat chance."""
    for query in queries:
        if query.twin_key and outcomes.get(query.key) and outcomes.get(query.twin_key):
            yield query.breach(TWIN_PAIR, f"{name} solves both it and its twin")
    # Giving up is no guess: it wins the unanswerable queries, and loses each one's twin.
    tested = [
        q for q in queries if is_tested(q) and q.key in outcomes and not q.query.expect.abstain
    ]
    families = dict.fromkeys(query.family for query in tested)
    parts = {family: [q for q in tested if q.family == family] for family in families}
    rules = [query for query in tested if query.knowledge.is_rule]
    for label, part in (("routine", rules), (WHOLE_SUITE, tested)):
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
