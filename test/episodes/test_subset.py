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
        episodes = load_suite([folder])

    def moved(episode, house):
        old = episode.meta
        names = {"episode": f"{old.episode}@{house}", "twin": old.twin and f"{old.twin}@{house}"}
        return replace(episode, meta=replace(old, house=str(house), **names))

    return [moved(episode, house) for episode in episodes for house in range(6)]


def kind(episode):
    return episode.meta.episode.rsplit("-", 2)[0]


def test_a_subset_is_spread_over_families_kinds_and_houses(suite):
    assert len({episode.meta.family for episode in choose_subset(suite, 8)}) == 4
    chosen = choose_subset(suite, 20)
    assert len(set(map(kind, chosen))) == 10
    assert len({(episode.meta.family, episode.meta.subfamily) for episode in chosen}) == 6
    assert sorted(Counter(episode.meta.house for episode in chosen).values()) == [2, 2, 4, 4, 4, 4]
    assert set(map(kind, choose_subset(suite, 26))) == set(map(kind, suite))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(2, 160), st.integers(0, 6))
def test_twins_stay_together_and_the_limit_is_met_where_it_can_be(suite, limit, singles):
    episodes = [s for s in suite if s.meta.twin or int(s.meta.house) < singles]
    names = [episode.meta.episode for episode in choose_subset(episodes, limit)]
    assert names == [s.meta.episode for s in episodes if s.meta.episode in names]
    assert all(s.meta.twin in (None, *names) for s in episodes if s.meta.episode in names)
    assert len(names) == min(len(episodes), limit if singles else limit - limit % 2)


def test_a_limit_of_one_runs_one_episode_though_all_are_twins():
    assert [s.meta.episode for s in choose_subset(load_suite([EXAMPLES]), 1)] == ["tidy-a"]
