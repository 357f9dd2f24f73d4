from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.episodes.named_suites import named_folder
from sbench_ros.episodes.subset import choose_subset
from sbench_ros.episodes.suite import load_suite
from support.episodes import EXAMPLES


@pytest.fixture(scope="module")
def suite():
    """Every kind of episode in six houses, sorted by kind as a generated suite is."""
    with named_folder("smoke") as folder:
        scripts = load_suite([folder])

    def moved(script, house):
        old = script.heading
        names = {"episode": f"{old.episode}@{house}", "twin": old.twin and f"{old.twin}@{house}"}
        return replace(script, heading=replace(old, house=str(house), **names))

    return [moved(script, house) for script in scripts for house in range(6)]


def kind(script):
    return script.heading.episode.rsplit("-", 2)[0]


def test_a_subset_is_spread_over_families_kinds_and_houses(suite):
    assert len({script.heading.family for script in choose_subset(suite, 8)}) == 4
    chosen = choose_subset(suite, 20)
    assert len(set(map(kind, chosen))) == 10
    assert len({(script.heading.family, script.heading.subfamily) for script in chosen}) == 6
    assert sorted(Counter(script.heading.house for script in chosen).values()) == [2, 2, 4, 4, 4, 4]
    assert set(map(kind, choose_subset(suite, 24))) == set(map(kind, suite))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(2, 160), st.integers(0, 6))
def test_twins_stay_together_and_the_limit_is_met_where_it_can_be(suite, limit, singles):
    scripts = [s for s in suite if s.heading.twin or int(s.heading.house) < singles]
    names = [script.heading.episode for script in choose_subset(scripts, limit)]
    assert names == [s.heading.episode for s in scripts if s.heading.episode in names]
    assert all(s.heading.twin in (None, *names) for s in scripts if s.heading.episode in names)
    assert len(names) == min(len(scripts), limit if singles else limit - limit % 2)


def test_a_limit_of_one_runs_one_episode_though_all_are_twins():
    assert [s.heading.episode for s in choose_subset(load_suite([EXAMPLES]), 1)] == ["tidy-a"]
