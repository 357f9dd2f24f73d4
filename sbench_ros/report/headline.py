"""The sentences that open a report: who leads, by how much, and whether that is significant."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from sbench_ros.episodes.generation.sentences import listed
from sbench_ros.report.comparison import CEILINGS, FORKS, RESULTS, Comparison, Series
from sbench_ros.report.pairs import Pair
from sbench_ros.report.ranking import Ranking, Tier
from sbench_ros.report.run_facts import OF_EPISODES
from sbench_ros.report.tables import p_value, percent, span
from sbench_ros.scoring.paired import LEVEL
from sbench_ros.scoring.statistics import FEWEST_HOUSES, FEWEST_QUERIES, query_of

_MOST_NAMED = 3
_POINT = 0.01


@dataclass(frozen=True)
class Finding:
    """One sentence on a tier of results, and the remarks that qualify it."""

    sentence: str
    remarks: Sequence[str]

    def __str__(self) -> str:
        return " ".join([self.sentence, *self.remarks])


def findings(comparison: Comparison, ranking: Ranking) -> list[Finding]:
    """A finding for each tier. The first is the report's headline."""
    roles = {series.role for series in comparison.series if series.scored}
    if not ranking.tiers:
        text = "A fork, and no result." if FORKS in roles else "No arm has a result to report."
        return [Finding(text, list(_unranked(comparison)))]
    found = []
    for index, tier in enumerate(ranking.tiers):
        sentence, remarks = _within(tier, ranking)
        remarks += _against_earlier(tier, ranking) if index else _unranked(comparison)
        scope = _scope(tier, comparison)
        found.append(Finding(f"{scope}, {sentence}" if scope else sentence, remarks))
    return found


def _scope(tier: Tier, comparison: Comparison) -> str:
    """The queries that a sentence speaks of, where they are not simply the suite's."""
    parts = []
    lengths = comparison.lengths_of(tier.leaders[0])
    if len(lengths) == 1 < len(comparison.lengths.all):
        parts.append(f"in lives of {lengths[0].steps:,} steps")
    if any(series.source.run.manifest.subset for series in tier.members):
        parts.append("on a subset of the suite")
    if any(series.source.is_unfinished for series in tier.members):
        parts.append("so far")
    return ", ".join(parts).capitalize()


def _within(tier: Tier, ranking: Ranking) -> tuple[str, list[str]]:
    leaders = tier.leaders
    if len(tier.members) == 1:
        return f"{_alone(leaders[0])}.", []
    if not tier.others:
        return f"{_level(leaders, ranking)}, so there is no winner.", []
    against = {b: [ranking.pair(a, b) for a in leaders] for b in tier.others}
    nearest = min(against.values(), key=lambda pairs: min(pair.margin for pair in pairs))
    weakest = max(nearest, key=lambda pair: 2 if pair.holm is None else pair.holm)
    subject = weakest.first.label
    if len(leaders) > 1:
        is_same = len({_lead(pair) for pair in nearest}) == 1
        subject = f"{_level(leaders, ranking)}; {'each' if is_same else subject}"
    remarks = [*_method(weakest)]
    tested = {b: pairs for b, pairs in against.items() if pairs[0].holm is not None}
    rest = {b: pairs for b, pairs in tested.items() if pairs is not nearest}
    beaten = [b for b, pairs in rest.items() if all(pair.is_significant for pair in pairs)]
    unbeaten = [series for series in rest if series not in beaten]
    for others, verdict in ((unbeaten, "not significant"), (beaten, "significant")):
        if others:
            names = _names(others) if len(others) <= _MOST_NAMED else f"{len(others)} other arms"
            remarks.append(f"The lead over {names} is {verdict}.")
    return f"{subject} {_lead(weakest)}.", [*remarks, *_caveats(weakest)]


def _against_earlier(tier: Tier, ranking: Ranking) -> Iterator[str]:
    """Compare a tier's leader with that of the first tier which has queries in common."""
    own = tier.leaders[0]
    earlier = [each.leaders[0] for each in ranking.tiers[: ranking.tiers.index(tier)]]
    other = next((series for series in earlier if ranking.can_compare(own, series)), None)
    if other is None:
        one, first = own.summary, earlier[0].summary
        reason = "they scored no query in common"
        if one.perception != first.perception:
            reason = "their perceptions differ"
        elif one.versions != first.versions:
            reason = "their versions differ"
        yield f"{own.label} is not compared with {earlier[0].label}, since {reason}."
        return
    pair = ranking.pair(own, other)
    pair = pair.reversed() if pair.margin < 0 else pair
    if pair.is_lead:
        yield f"{pair.first.label} {_lead(pair)}."
        yield from _caveats(pair)
    else:
        yield f"{_level([own, other], ranking)}."


def _alone(series: Series) -> str:
    rate = series.summary.success
    return (
        f"{series.label} succeeds in {percent(rate.k / rate.n)} "
        f"({rate.k:,}/{rate.n:,}; 95% interval {span(*rate.interval)})"
    )


def _level(leaders: Sequence[Series], ranking: Ranking) -> str:
    """Say that several series share the lead."""
    pairs = [ranking.pair(*two) for two in combinations(leaders, 2)]
    if any(pair.rates[0] != pair.rates[1] for pair in pairs):
        return f"{_names(leaders)} change places by how houses and queries are counted"
    rates = {percent(pair.rates[0]) for pair in pairs}
    text = f"{_names(leaders)} tie" + (f" at {rates.pop()}" if len(rates) == 1 else "")
    return text + (" on the queries that they share" if any(map(_is_partial, pairs)) else "")


def _lead(pair: Pair) -> str:
    """The predicate of a sentence whose subject is the pair's first series."""
    ahead, behind = pair.rates
    margin = f"{100 * pair.margin:.1f}" if pair.margin >= _POINT / 10 else "under 0.1"
    shared = _counted(pair.found.queries, "query", "queries")
    where = f" on the {shared} that both scored" if _is_partial(pair) else ""
    text = (
        f"leads {pair.second.label} by {margin} points "
        f"({percent(ahead)} against {percent(behind)}{where})"
    )
    if pair.holm is None:
        few = "one house is" if pair.found.houses < FEWEST_HOUSES else f"{shared} are"
        return f"{text}, but {few} too few to test that"
    p = p_value(pair.holm).text
    return (
        f"{text}, which is {'significant' if pair.is_significant else 'not significant'} "
        f"after correction (Holm's p {p.replace('<', '< ') if '<' in p else f'= {p}'})"
    )


def _method(pair: Pair) -> Iterator[str]:
    houses = pair.found.houses
    if pair.holm is None:
        yield f"A test needs {FEWEST_HOUSES} houses and {FEWEST_QUERIES} queries."
        return
    corrected = (
        f"It allows for picking the best, by counting all {pair.tests:,} pairs of arms."
        if pair.tests > 1
        else "With one pair of arms, it equals the plain p."
    )
    yield f"Holm's p decides, at {LEVEL}, from {houses:,} houses. {corrected}"
    if pair.found.interval is None and not pair.is_significant:
        yield f"Every house gave the same margin, but {houses} are too few to rule out chance."


def _caveats(pair: Pair) -> Iterator[str]:
    """How to read a lead, and what else may explain it."""
    if abs(pair.rates[0] - pair.rates[1] - pair.margin) >= _POINT / 2:
        yield "The margin counts each house once, so it is not the gap between the two rates."
    one, other = pair.first.source, pair.second.source
    is_subset = one.run.manifest.subset or other.run.manifest.subset
    if keys := [k for k in one.differences_from(other) if not (is_subset and k in OF_EPISODES)]:
        yield f"Their runs also differ in {_some(keys)}, which may explain the lead."
    asked = set(map(query_of, pair.first.rows)) & set(map(query_of, pair.second.rows))
    ahead, behind = ([r for r in s.rows if query_of(r) in asked] for s in (pair.first, pair.second))
    errors = sum(row.status == "error" for row in (*ahead, *behind))
    least = sum(row.status == "scored" and bool(row.success) for row in ahead) / len(ahead)
    most = sum(row.status == "error" or bool(row.success) for row in behind) / len(behind)
    if errors and least <= most:
        yield f"The {_counted(errors, 'row', 'rows')} that ended in error could undo the lead."


def _unranked(comparison: Comparison) -> Iterator[str]:
    if ceilings := [series for series in comparison.series if series.role == CEILINGS]:
        yield f"Privileged, and so not ranked: {_names(ceilings)}."
    if empty := [s for s in comparison.series if s.role == RESULTS and not s.scored]:
        yield f"Not ranked, since every row ended in error: {_names(empty)}."


def _is_partial(pair: Pair) -> bool:
    return pair.found.queries < max(len(pair.first.outcomes), len(pair.second.outcomes))


def _names(series: Sequence[Series]) -> str:
    return _some([each.label for each in series])


def _some(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED + 1:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} others"]
    return listed(names)


def _counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"
