"""With a fault planted in a shipped arm or in a plug-in, failures get that fault as their cause."""

from collections import Counter

import pytest

from sbench_ros.memory.arms.history import History
from sbench_ros.memory.arms.notes import Notes
from sbench_ros.memory.arms.oracle import TextlogOracle
from sbench_ros.memory.arms.retrieval import Retrieval
from sbench_ros.report.ceilings import lacks_evidence
from support.planted import FAULTS, Diary, PlantedEpisode, Story, episodes, tally


@pytest.fixture(scope="module")
def one_house():
    return episodes(1, seed=901, sides="a")


@pytest.fixture(scope="module")
def four_houses():
    return episodes(4, seed=4417)


def check(suite, arm, fault, fewest):
    failures = [
        each for episode in suite for each in PlantedEpisode(episode, arm, fault).failures()
    ]
    found = tally(failures)
    print(arm.__name__, fault, dict(sorted(found.items())))
    assert found["all"] >= fewest
    assert found["in_the_end right"] >= 0.9 * found["all"]
    for failure in failures:
        assert not (failure.row.object_match and failure.in_the_end in ("write", "read", "stale"))
    if fault != "stale":  # Only in Finding does the answer go out of date.
        assert len({f.row.subfamily or f.row.family for f in failures}) == 6


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("arm", [Notes, Diary])
def test_a_planted_fault_is_found(one_house, arm, fault):
    check(one_house, arm, fault, 3)


@pytest.mark.soak
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("arm", [Notes, Diary, Story])
def test_a_planted_fault_is_found_in_many_houses(four_houses, arm, fault):
    check(four_houses, arm, fault, 20)


def test_a_planner_that_ignores_the_record_is_found(one_house):
    check(one_house, History, "ignores", 3)


def test_what_is_stored_and_not_recalled_is_never_blamed_on_writing(one_house):
    class Narrow(Retrieval):
        class Options(Retrieval.Options):
            k: int = 2

    failures = [each for e in one_house for each in PlantedEpisode(e, Narrow).failures()]
    causes = Counter(each.row.cause for each in failures)
    print(causes)
    assert causes["read"] >= 0.8 * causes.total() > 10
    assert not causes["write"]


def test_without_a_fault_nothing_fails(one_house):
    assert not [each.row.query for e in one_house for each in PlantedEpisode(e, Diary).failures()]


def test_the_text_log_lacks_the_evidence_of_just_the_queries_that_the_report_leaves_out(one_house):
    for episode in one_house:
        planted = PlantedEpisode(episode, TextlogOracle)
        for query in (query for query in episode.queries if not query.expect.abstain):
            row = planted.ask(query)[0].model_copy(update={"arm": "textlog-oracle"})
            if row.family != "resuming":  # There, only a step that was not reached needs sight.
                assert (row.cause == "write") == lacks_evidence(row), query.id
