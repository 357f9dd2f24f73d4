import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from sbench_ros.scoring.row import Row
from sbench_ros.scoring.statistics import Rate, summarise


def row(episode, twin, success, **changes):
    fields = {"house": "h", "query": "q", "family": "routine", "subfamily": None, "mode": "direct"}
    fields |= {"variant": None, "start": "cleared", "arm": "notes", "perception": "detector"}
    fields |= {"repeat": 0, "status": "scored", "chance": 0.5, "privileged": False, "budget": 1}
    return Row(episode=episode, twin=twin, success=success, **fields | changes)


@given(st.integers(1, 500).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_the_interval_of_independent_rows_is_wilsons(counts):
    assert Rate(*counts).interval == pytest.approx(
        binomtest(*counts).proportion_ci(method="wilson")
    )


def by_house(*houses):
    return Rate(*map(sum, zip(*houses, strict=True)), houses=houses)


@pytest.mark.parametrize("won", [0, 1, 6, 12])
def test_houses_that_stand_or_fall_whole_count_once(won):
    rows = [
        row(f"e{house}", None, house < won, house=f"h{house}", query=f"q{query}")
        for house in range(12)
        for query in range(50)
    ]
    assert Rate.among(rows).interval == pytest.approx(Rate(won, 12).interval)


def test_one_house_says_little_and_one_failure_changes_little():
    assert by_house((50, 100)).interval == pytest.approx((0.0546, 0.9454), abs=1e-3)
    whole, nearly = by_house(*[(50, 50)] * 12), by_house(*[(50, 50)] * 11, (49, 50))
    assert nearly.interval[0] == pytest.approx(whole.interval[0], abs=0.02)


def test_houses_that_agree_are_never_worth_more_than_their_queries():
    rows = [
        row(f"e{h}", None, bool(q), house=f"h{h}", query=f"q{q}") for h in range(40) for q in (0, 1)
    ]
    assert Rate.among(rows).interval == pytest.approx(Rate(40, 80).interval)


@pytest.mark.parametrize("houses", [2, 3, 6, 12, 40])
def test_the_interval_covers_the_truth_when_houses_differ(houses):
    """Each house has 4 to 59 queries, and a rate from a beta distribution."""
    rng, covered, naive = np.random.default_rng(houses), [], []
    for truth in (0.02, 0.1, 0.3, 0.5, 0.9):
        for correlation in (0.01, 0.1, 0.3, 0.9):
            spread, sizes = 1 / correlation - 1, rng.integers(4, 60, (1000, houses))
            wins = rng.binomial(sizes, rng.beta(truth * spread, (1 - truth) * spread, sizes.shape))
            rates = [
                by_house(*zip(k, n, strict=True))
                for k, n in zip(wins.tolist(), sizes.tolist(), strict=True)
            ]
            for shares, each in ((covered, rates), (naive, [Rate(r.k, r.n) for r in rates])):
                shares.append(
                    np.mean([low <= truth <= high for low, high in (r.interval for r in each)])
                )
    print(
        f"{houses} houses: mean {np.mean(covered):.1%}, least {min(covered):.1%}; by query {np.mean(naive):.1%}"
    )
    assert np.mean(covered) >= 0.95
    assert min(covered) >= 0.9


def test_versions_are_never_pooled():
    rows = [row("a", None, True), row("a", None, True, scoring=2, suite="core", suite_version=2)]
    rows += [
        row("a", None, True, scoring=2, suite=s, suite_version=v)
        for s, v in (("core", 3), ("smoke", 2))
    ]
    assert [s.versions for s in summarise(rows)] == [
        "scoring 1",
        "core v2, scoring 2",
        "core v3, scoring 2",
        "scoring 2",
    ]


def test_a_twin_pair_needs_both_scored_in_the_same_repeat():
    rows = [row("a", "b", True), row("b", "a", True)]
    rows += [row("a", "b", True, repeat=1), row("b", "a", False, repeat=1)]
    rows += [row("a", "b", True, repeat=2), row("b", "a", None, repeat=2, status="error")]
    (summary,) = summarise(rows)
    assert (summary.success, summary.twins, summary.errors) == (Rate(4, 5), Rate(1, 2), 1)
    assert (summary.chance, summary.twin_chance) == (0.5, 0.25)


def test_perceptions_and_privileges_are_never_pooled():
    rows = [
        row("a", None, True, privileged=True),
        row("b", None, False),
        row("c", None, False, perception="camera"),
    ]
    groups = [(s.perception, s.privileged, s.success.n) for s in summarise(rows)]
    assert groups == [("detector", False, 1), ("camera", False, 1), ("detector", True, 1)]
