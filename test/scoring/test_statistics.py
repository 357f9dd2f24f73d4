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
def test_the_interval_is_wilsons(counts):
    assert Rate(*counts).interval == pytest.approx(
        binomtest(*counts).proportion_ci(method="wilson")
    )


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
