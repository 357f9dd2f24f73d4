"""The checks that need no run: statistics, and twins' scripts."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sbench_ros.core.name_matching import mentioned
from sbench_ros.episodes.suite import load_suite
from sbench_ros.validation._control_scores import tail_probability
from sbench_ros.validation.summary import finding_lines
from sbench_ros.validation.validator import Findings, conclude, queries_of
from support.episodes import query, small, write

CLEARED = query(clear=["apple"])


def queries_in(folder, ours, theirs):
    one, other = small(id="a", twin="b", queries=ours), small(id="b", twin="a", queries=theirs)
    return queries_of(load_suite([write(folder, one, other)]))


def defects(queries, control="blind", wins=lambda number, query: False):
    findings = Findings()
    findings.outcomes[control] = {q.key: wins(n, q) for n, q in enumerate(queries)}
    return conclude(queries, findings)


def found(*arguments):
    return {(f.subject, f.check, f.is_warning) for f in defects(*arguments)}


@pytest.mark.skipif(not hasattr(stats, "poisson_binom"), reason="needs scipy 1.15")
@given(st.lists(st.floats(0, 1), min_size=1, max_size=40), st.integers(0, 40))
def test_the_tail_is_scipys_poisson_binomial(chances, successes):
    expected = sum(stats.poisson_binom.pmf(k, chances) for k in range(successes, len(chances) + 1))
    assert tail_probability(successes, chances) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("successes", [0, 70, 95, 300, 500])
def test_with_equal_chances_the_tail_is_the_binomial_tests_however_small(successes):
    expected = stats.binomtest(successes, 500, 0.14, alternative="greater").pvalue
    assert math.isclose(tail_probability(successes, [0.14] * 500), expected, rel_tol=1e-9)


@pytest.mark.parametrize(("wins", "beats"), [(9, False), (10, True)])
def test_a_control_beats_chance_only_below_one_in_a_thousand(tmp_path, wins, beats):
    queries = [CLEARED | {"id": f"q{n}", "chance": 0.15} for n in range(10)]
    result = found(queries_in(tmp_path, queries, queries), "blind", lambda n, _: n < wins)
    assert result == ({("placement", "beats chance", False)} if beats else set())


@pytest.mark.parametrize(
    ("pairs", "won", "is_warning"),
    [(40, 16, None), (40, 17, False), (10, 5, True), (10, 7, False), (3, 3, False), (2, 2, True)],
)
def test_a_control_may_win_two_fifths_of_a_variants_pairs(tmp_path, pairs, won, is_warning):
    queries = [CLEARED | {"id": f"q{n}", "variant": "executed"} for n in range(pairs)]
    result = found(
        queries_in(tmp_path, queries, queries), "last used", lambda n, _: n % pairs < won
    )
    assert result == (
        set() if is_warning is None else {("placement: executed", "shortcut", is_warning)}
    )


def test_what_is_read_off_the_furniture_is_a_warning_and_stays_out_of_the_chance_test(tmp_path):
    queries = [query(id=f"q{n}") for n in range(10)]
    findings = defects(queries_in(tmp_path, queries, queries), "explorer", lambda *_: True)
    assert {(f.check, f.is_warning) for f in findings} == {("twin pair won", True)}
    assert list(finding_lines(findings, 20))[-1].startswith("Sound.")


def test_a_query_without_a_twin_is_a_defect_unless_giving_up_is_right_too(tmp_path):
    either = query(id="either", expect={"placed": {"tomato": "desk"}, "may_abstain": True})
    queries = queries_in(tmp_path, [query(), query(id="alone"), either], [query()])
    assert found(queries) == {("a/alone", "no twin", False)}


def test_a_text_only_suite_needs_no_twins(tmp_path):
    assert not found(queries_of(load_suite([write(tmp_path, small(stand_ins=["kazoo"]))])))


@pytest.mark.parametrize(
    ("variant", "say", "differs"),
    [
        ("online", ["Hello.", "Put this away."], False),
        ("executed", ["Hello.", "Put this away."], True),
        ("online", ["Good morning.", "Tidy this."], True),
    ],
)
def test_only_earlier_requests_may_differ_and_only_online(tmp_path, variant, say, differs):
    ours = CLEARED | {"variant": variant, "say": ["Good morning.", "Put this away."]}
    queries = queries_in(tmp_path, [ours], [ours | {"say": say}])
    assert (("a/tomato", "twins differ", False) in found(queries)) == differs


def test_a_name_is_not_mentioned_by_being_part_of_another():
    names = ["table", "side table", "bed"]
    assert mentioned(names, "On the Side Table in the bedroom.") == {"side table"}
