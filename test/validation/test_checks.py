"""The checks that need no run: statistics, twins' scripts, and rows."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sbench_ros.core.name_matching import mentioned
from sbench_ros.episodes.suite import load_suite
from sbench_ros.episodes.unit import Unit
from sbench_ros.scoring.row import error_row
from sbench_ros.validation._control_scores import tail_probability
from sbench_ros.validation.summary import finding_lines, score_table
from sbench_ros.validation.validator import Validator
from support.episodes import query, small, write

CLEARED = query(clear=["apple"])


def verdict_of(folder, ours, theirs):
    one, other = small(id="a", twin="b", queries=ours), small(id="b", twin="a", queries=theirs)
    return Validator(load_suite([write(folder, one, other)]))


def found(verdict):
    return {(f.subject, f.check, f.is_warning) for f in verdict.findings}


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
    verdict = verdict_of(tmp_path, queries, queries)
    verdict.outcomes["blind"] = {q.key: n < wins for n, q in enumerate(verdict.queries)}
    assert found(verdict) == ({("placement", "beats chance", False)} if beats else set())


def test_a_column_that_covers_fewer_queries_has_a_chance_of_its_own(tmp_path):
    queries = [CLEARED | {"id": f"q{n}", "chance": 0.25} for n in range(4)]
    verdict = verdict_of(tmp_path, queries, queries)
    verdict.outcomes["blind"] = {q.key: False for q in verdict.queries[:2]}
    cells = {column.header: list(column.cells) for column in score_table(verdict).columns}
    assert (cells["chance"], cells["blind"]) == (["2.0", ""], ["0/2", "0.5"])


def test_always_giving_up_is_not_held_to_chance(tmp_path):
    queries = [CLEARED | {"id": f"q{n}", "chance": 0.15} for n in range(10)]
    verdict = verdict_of(tmp_path, queries, queries)
    verdict.outcomes["always abort"] = {q.key: n < 10 for n, q in enumerate(verdict.queries)}
    assert found(verdict) == set()


def test_what_is_read_off_the_furniture_is_a_warning_and_stays_out_of_the_chance_test(tmp_path):
    queries = [query(id=f"q{n}") for n in range(10)]
    verdict = verdict_of(tmp_path, queries, queries)
    verdict.outcomes["explorer"] = {q.key: True for q in verdict.queries}
    assert {finding[1:] for finding in found(verdict)} == {("twin pair won", True)}
    assert list(finding_lines(verdict.findings, 20))[-1].startswith("Sound.")


def test_a_query_without_a_twin_is_a_defect_unless_giving_up_is_right_too(tmp_path):
    either = query(id="either", expect={"placed": {"tomato": "desk"}, "may_abstain": True})
    verdict = verdict_of(tmp_path, [query(), query(id="alone"), either], [query()])
    assert found(verdict) == {("a/alone", "no twin", False)}


def test_a_text_only_suite_needs_no_twins(tmp_path):
    assert not Validator(load_suite([write(tmp_path, small(stand_ins=["kazoo"]))])).findings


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
    verdict = verdict_of(tmp_path, [ours], [ours | {"say": say}])
    assert (("a/tomato", "twins differ", False) in found(verdict)) == differs


def test_an_error_row_is_reported_as_one_and_not_as_a_failure(tmp_path):
    verdict = verdict_of(tmp_path, [query()], [query()])
    episode = verdict.queries[0].episode
    unit = Unit(
        meta=episode.meta,
        arm="full-oracle",
        repeat=0,
        perception="detector",
        privileged=True,
        scene_spec=episode.scene_spec,
        query=episode.queries[0],
    )
    verdict.add_run("full-oracle", [error_row(unit, "the world process died")])
    assert found(verdict) == {("a/tomato", "error", False)}
    assert "the world process died" in verdict.findings[0].cause


def test_a_name_is_not_mentioned_by_being_part_of_another():
    names = ["table", "side table", "bed"]
    assert mentioned(names, "On the Side Table in the bedroom.") == {"side table"}
