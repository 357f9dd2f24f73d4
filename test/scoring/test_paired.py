import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit

from sbench_ros.scoring.paired import difference, holm, scores, t_interval
from sbench_ros.scoring.statistics import Rate, summarise
from support.reports import row


def arm(outcomes, repeats=1):
    """From an array of houses by queries."""
    return [
        row(f"e{h}", bool(won), house=f"h{h}", query=f"q{q}", repeat=repeat)
        for (h, q), won in np.ndenumerate(outcomes)
        for repeat in range(repeats)
    ]


@pytest.mark.parametrize("houses", [3, 12, 30])
def test_the_difference_of_rows_is_scipys_paired_t_test_on_house_means(houses):
    first, second = np.random.default_rng(houses).random((2, houses, 40)) < [[[0.7]], [[0.5]]]
    found = difference(scores(arm(first)), scores(arm(second)))
    theirs = stats.ttest_rel(first.mean(axis=1), second.mean(axis=1))
    assert found.interval == pytest.approx(tuple(theirs.confidence_interval()))
    assert found.p == pytest.approx(theirs.pvalue)
    assert (found.houses, found.queries) == (houses, 40 * houses)


@pytest.mark.parametrize("houses", [3, 12, 30])
@pytest.mark.parametrize(
    ("queries", "effect", "spread"), [(46, 1, 0.7), (46, 0, 0.7), (16, 2, 0.4)]
)
def test_the_paired_interval_covers_the_truth(houses, queries, effect, spread):
    """Houses differ in difficulty and in how much the arm helps; both arms share each query's luck."""
    rng = np.random.default_rng(0)
    shape = (2000, houses, queries)
    level = rng.normal(-0.5, 0.8, (*shape[:2], 1)) + rng.normal(0, 0.6, shape)
    helped = level + rng.normal(effect, spread, (*shape[:2], 1))
    first, second = (rng.random(shape) < expit(each) for each in (helped, level))

    def mean_success(centre, deviation):
        return stats.norm(centre, deviation).expect(expit)

    truth = mean_success(effect - 0.5, np.hypot(1, spread)) - mean_success(-0.5, 1)
    _, low, high, _ = t_interval(first.mean(axis=2) - second.mean(axis=2))
    # An interval without width is never shown, so it counts as a miss.
    covered = np.mean((low <= truth) & (truth <= high) & (high - low > 1e-9))
    print(f"{houses} houses: {covered:.1%}")
    assert 0.92 <= covered <= 0.98


def test_copies_of_a_result_narrow_no_interval():
    first, second = np.random.default_rng(1).random((2, 4, 10)) < 0.5
    once, often = (difference(scores(arm(first, n)), scores(arm(second, n))) for n in (1, 5))
    assert once == often
    (once,), (often,) = summarise(arm(first)), summarise(arm(first, 5))
    assert often.success == Rate(5 * once.success.k, 200)
    assert often.success.interval == pytest.approx(once.success.interval)


def test_repeats_do_not_make_a_run_large_enough():
    assert summarise(arm(np.ones((2, 1)), repeats=10))[0].is_too_small
    assert not summarise(arm(np.ones((3, 1))))[0].is_too_small


def test_only_queries_that_both_arms_scored_are_paired():
    first, second = arm(np.ones((2, 3))), arm(np.zeros((2, 3)))[1:]
    second[0] = second[0].model_copy(update={"status": "error", "success": None})
    assert difference(scores(first), scores(second)).queries == 4


@pytest.mark.parametrize(("houses", "p"), [(1, None), (2, 0.5), (6, 1 / 32)])
def test_houses_that_agree_exactly_get_a_sign_test_and_no_interval(houses, p):
    found = difference(scores(arm(np.ones((houses, 3)))), scores(arm(np.zeros((houses, 3)))))
    assert (found.mean, found.interval, found.p) == (1, None, p)


def test_holms_correction_on_a_worked_example():
    assert holm([0.01, 0.04, None, 0.03, 0.005]) == pytest.approx([0.03, 0.06, None, 0.06, 0.02])


@given(st.lists(st.floats(0, 1), max_size=8), st.floats(0.001, 0.2))
def test_holms_values_reject_what_his_procedure_rejects(ps, level):
    rejected = 0
    while rejected < len(ps) and sorted(ps)[rejected] * (len(ps) - rejected) <= level:
        rejected += 1
    assert sum(p <= level for p in holm(ps)) == rejected
