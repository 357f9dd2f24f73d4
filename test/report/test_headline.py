"""The sentence that opens a report, on made-up runs."""

import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from sbench_ros.report.comparison import Comparison
from sbench_ros.report.headline import findings
from sbench_ros.report.ranking import Ranking
from sbench_ros.report.scores import matrix
from sbench_ros.report.tables import p_value
from support.reports import arm, opened, report, store

HIGH = ("++++", "+++-", "++++", "+++-", "++++", "++++")
MIDDLE = ("++--", "++--", "+---", "+---", "++--", "+++-")
LOW = ("----", "+---", "----", "----", "+---", "----")


@pytest.fixture(scope="module")
def run_of(tmp_path_factory):
    """Makes a run in memory from rows, an agent and settings."""
    folder, stored = tmp_path_factory.mktemp("runs"), {}

    def make(rows, agent="openai", missing=0, **settings):
        settings["agent"] = agent
        if (key := repr(settings)) not in stored:
            stored[key] = store(folder / f"run{len(stored)}", [], **settings)
        source = opened(stored[key], missing=missing)
        return replace(source, run=replace(source.run, rows=tuple(rows)))

    return make


def said(*runs):
    comparison = Comparison(runs)
    return findings(comparison, Ranking(comparison))


def means(houses):
    return [house.count("+") / len(house) for house in houses]


@pytest.mark.parametrize("order", [1, -1])
def test_the_leader_is_tested_against_the_next_with_every_pair_in_the_correction(run_of, order):
    arms = [arm("notes", *HIGH), arm("history", *MIDDLE), arm("blind", *LOW)][::order]
    (found,) = said(run_of([row for rows in arms for row in rows]))
    ps = [
        stats.ttest_rel(means(a), means(b)).pvalue for a, b in combinations((HIGH, MIDDLE, LOW), 2)
    ]
    holm = max(p * (3 - rank) for rank, p in enumerate(sorted(ps)) if p <= ps[0])
    assert found.sentence == (
        "notes leads history by 45.8 points (92% against 46%), which is significant after "
        f"correction (Holm's p = {holm:.3f})."
    )
    assert "all 3 pairs of arms" in str(found)
    assert "The lead over blind is significant." in found.remarks


def test_a_lead_that_only_the_plain_p_would_pass_is_not_significant(run_of):
    first, second = ("++++", "++++", "++++", "++++"), ("+++-", "++--", "+++-", "+---")
    assert stats.ttest_rel(means(first), means(second)).pvalue < 0.05
    rows = arm("notes", *first) + arm("history", *second)
    assert "is significant after" in said(run_of(rows))[0].sentence
    assert "not significant" in said(run_of(rows + arm("files", *second)))[0].sentence


@pytest.mark.parametrize(
    ("arms", "sentence"),
    [
        ({"a": HIGH}, "a succeeds in 92% (22/24; 95% interval "),
        ({"a": LOW, "b": LOW}, "a and b tie at 8%, so there is no winner."),
        ({"c": LOW, "a": HIGH, "b": HIGH}, "a and b tie at 92%; each leads c by 83.3 points (92% against 8%), which is significant"),
        ({"a": ["+++-"], "b": ["+---"]}, "a leads b by 50.0 points (75% against 25%), but one house is too few to test that."),
        ({"a": ["+", "+"], "b": ["-", "+"]}, "a leads b by 50.0 points (100% against 50%), but 2 queries are too few to test that."),
        ({"a": ["++", "++"], "b": ["--", "--"]}, "a leads b by 100.0 points (100% against 0%), which is not significant after correction (Holm's p = 0.500)."),
        ({"a": ["++++++++", "-", "-"], "b": ["--------", "+", "+"]}, "a and b change places by how houses and queries are counted, so there is no winner."),
        ({"a": ["++e", "++e"], "b": ["+++", "++-"]}, "a and b tie at 100% on the queries that they share, so there is no winner."),
        ({"a": ["ee", "ee"], "b": ["+-", "--"]}, "b succeeds in 25% (1/4"),
        ({"a": ["ee"]}, "No arm has a result to report."),
    ],
)  # fmt: skip
def test_the_sentence(run_of, arms, sentence):
    rows = [row for name, houses in arms.items() for row in arm(name, *houses)]
    assert said(run_of(rows))[0].sentence.startswith(sentence)


def test_ceilings_and_controls_never_win_and_change_no_p(run_of):
    rows = arm("notes", *MIDDLE) + arm("blind", *LOW)
    ceiling = arm("full-oracle", *HIGH, privileged=True)
    (found,) = said(run_of(rows + ceiling), run_of(arm("x", *HIGH), "explorer"))
    assert found.sentence == said(run_of(rows))[0].sentence
    assert "Privileged, and so not ranked: full-oracle*." in found.remarks
    assert said(run_of(ceiling))[0].sentence == "No arm has a result to report."


def test_errors_that_could_undo_a_lead_are_named(run_of):
    (found,) = said(run_of(arm("a", "+++e", "+++e") + arm("b", "++-+", "++++")))
    assert "(100% against 83% on the 6 queries that both scored)" in found.sentence
    assert "The 2 rows that ended in error could undo the lead." in found.remarks
    assert "undo" not in str(said(run_of(arm("a", "+++e", "++++") + arm("b", "----", "+---")))[0])


def test_repeats_do_not_make_a_lead_significant(run_of):
    def rows(repeat):
        return arm("a", *MIDDLE[:3], repeat=repeat) + arm("b", *LOW[:3], repeat=repeat)

    assert said(run_of([row for n in range(9) for row in rows(n)])) == said(run_of(rows(0)))


def test_a_subset_and_an_unfinished_run_say_so_in_the_sentence(run_of):
    subset = {"format": 2, "subset": {"episodes": 3, "of": 244}}
    (found,) = said(run_of(arm("a", *HIGH) + arm("b", *LOW), missing=2, manifest=subset))
    assert found.sentence.startswith("On a subset of the suite, so far, a leads b by")


def test_across_models_the_correction_counts_pairs_that_differ_in_both_arm_and_model(run_of):
    small = run_of(arm("notes", *LOW) + arm("files", *MIDDLE), model="org/small")
    large = run_of(arm("notes", *HIGH) + arm("files", *LOW), model="org/large", seed=7)
    (found,) = said(small, large)
    assert found.sentence.startswith("notes · large leads files · small by 45.8 points")
    assert "all 6 pairs" in str(found)
    assert "Their runs also differ in seed, which may explain the lead." in found.remarks


def test_one_writer_for_all_models_is_no_difference_even_if_it_is_one_of_them(tmp_path):
    runs = [store(tmp_path / name, arm("notes", *HIGH), model=name) for name in ("small", "large")]
    manifest = json.loads((file := runs[0] / "run.json").read_text())
    manifest["settings"]["writer"]["name"] = "large"
    file.write_text(json.dumps(manifest))
    assert Comparison([*map(opened, runs)]).warnings == []


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"perception": "camera"}, "their perceptions differ"),
        ({"scoring": 1}, "their versions differ"),
        ({"suite": "core", "suite_version": 2}, "they scored no query in common"),
    ],
)
def test_runs_that_cannot_be_compared_have_no_winner(run_of, change, reason):
    found = said(run_of(arm("a", *LOW)), run_of(arm("b", *HIGH, **change)))
    assert [" succeeds in " in each.sentence for each in found] == [True, True]
    assert found[1].remarks[0].endswith(f"since {reason}.")


@pytest.mark.parametrize("agent", ["human", "gym"])
def test_a_few_played_queries_are_set_beside_the_leader_and_do_not_replace_it(run_of, agent):
    model = run_of(arm("notes", *MIDDLE) + arm("blind", *LOW))
    player = run_of(arm("mine", "+", "+", "++"), agent, model="", planner="plan-first")
    first, second = said(player, model)
    assert first.sentence.startswith("notes · m leads blind · m by 37.5 points (46% against 8%)")
    assert said(player)[0].sentence == second.sentence
    assert second.sentence.startswith(f"mine · {agent} succeeds in 100% (4/4")
    assert "(100% against 75% on the 4 queries that both scored)" in second.remarks[0]
    assert not any("differ in" in text for text in Comparison([player, model]).warnings)


def test_two_runs_of_gymnasiums_default_arm_name_it_once(run_of):
    runs = [run_of(arm("gym", *LOW), "gym", model="", seed=seed) for seed in (1, 2)]
    labels = [series.label for series in Comparison(runs).series]
    assert labels == [f"gym · {source.run.path.name}" for source in runs]


def test_the_grid_of_runs_names_other_perceptions_and_versions(run_of):
    def lines(**change):
        one = run_of(arm("a", *LOW) + arm("b", *HIGH), model="one")
        other = run_of(arm("a", *LOW, **change) + arm("b", *HIGH, **change), model="other")
        return [(line.group, line.cells[0].text) for line in matrix(Comparison([one, other])).lines]

    assert lines(perception="camera") == [
        ("Perception: camera", "other"),
        ("Perception: detector", "one"),
    ]
    assert lines(scoring=1)[1] == ("", "other scoring 1")


def test_people_change_no_p_of_the_models(run_of):
    model = run_of(arm("notes", *MIDDLE) + arm("blind", *LOW))
    beside = said(model, run_of(arm("look-back", *HIGH), "human", model=""))[0]
    assert beside.sentence.replace(" · m", "") == said(model)[0].sentence


def test_equal_arms_seldom_get_a_significant_winner(run_of):
    rng, wrong = np.random.default_rng(0), 0
    for _ in range(200):
        signs = np.where(rng.random((4, 5, 6)) < rng.uniform(0.2, 0.8, (5, 1)), "+", "-")
        rows = [row for n, houses in enumerate(signs) for row in arm(f"a{n}", *houses)]
        wrong += " is significant" in str(said(run_of(rows))[0])
    assert wrong <= 10


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.text("+-e", min_size=1, max_size=4), min_size=1, max_size=3), min_size=1, max_size=4))  # fmt: skip
def test_whatever_the_rows_a_lead_reads_forwards(run_of, arms):
    comparison = Comparison([run_of(r for n, each in enumerate(arms) for r in arm(f"a{n}", *each))])
    ranking = Ranking(comparison)
    assert all(pair.margin >= 0 for pair in ranking.pairs)
    for tier, found in zip(ranking.tiers, findings(comparison, ranking), strict=False):
        assert (" leads " in found.sentence) == bool(tier.others)
        for pair in (ranking.pair(a, b) for a in tier.leaders for b in tier.others):
            assert pair.rates[0] > pair.rates[1]
            assert pair.margin > 0


def test_a_p_is_not_rounded_across_the_level():
    assert [p_value(p).text for p in (0.04996, 0.05, 0.0004)] == ["0.049", "0.050", "<0.001"]


def test_the_command_and_the_tables_give_the_sentence(tmp_path):
    run = store(tmp_path / "run", arm("blind", *LOW) + arm("notes", *HIGH))
    assert report(run, "--pages", 0).startswith("notes leads blind by 83.3 points")
    assert "notes leads blind by 83.3 points" in (run / "report/tables.md").read_text()
