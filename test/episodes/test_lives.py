"""Generated lives have what docs/lives.md says, and the keys of a life's file are checked."""

import re
from collections import Counter
from functools import cache

import pytest

from sbench_ros.core.catalogue import OBJECT_KINDS, RECEPTACLE_KINDS
from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import mentioned
from sbench_ros.episodes import check_episode, write_episode
from sbench_ros.episodes.generation.homes import _ROOMS
from sbench_ros.episodes.life.generator import generate_life
from sbench_ros.episodes.life.suites import LIVES, house_hash
from sbench_ros.episodes.life.wording import patterns, phrasebook
from sbench_ros.episodes.suite import load_suite
from support.lives import tiny_life
from support.runs import lines_of, sbench

SEED = 4711


@cache
def life(days):
    return generate_life(0, SEED, days)


@pytest.fixture(params=[1, 7, pytest.param(28, marks=pytest.mark.soak)])
def days(request):
    return request.param


def prompts(episode):
    return [step for step in episode.context.steps if step.is_prompted]


def test_a_life_has_its_length_its_abilities_and_a_house_full_of_things(days):
    for _, compiled in life(days):
        episode, queries = compiled.episode, compiled.episode.queries
        assert 135 * days <= len(prompts(episode)) <= 175 * days
        assert len(queries) >= {1: 24, 7: 40, 28: 60}[days]
        assert len({query.ability for query in queries}) == 13
        assert len({query.family for query in queries}) == 4
        assert 1 / 9 <= sum(query.expect.abstain for query in queries) / len(queries) <= 1 / 6
        assert 60 <= len(episode.context.start) <= 150
        assert {step.speaker for step in prompts(episode)} == {"", "child", "guest"}
        assert all(step.time for step in episode.context.steps)
        assert min(query.evidence.rivals for query in queries) >= 2


def test_each_quarter_holds_the_last_evidence_of_its_share(days):
    for _, compiled in life(days):
        others = [query for query in compiled.episode.queries if not query.anchor]
        last = [max(query.evidence.stamps) - 2 for query in others if query.evidence.stamps]
        quarters = Counter(4 * stamp // len(prompts(compiled.episode)) for stamp in last)
        assert min(quarters[quarter] for quarter in range(4)) >= 0.15 * len(others)


def test_a_third_of_the_queries_need_a_step_that_shares_no_noun_with_the_request(days):
    book = phrasebook()
    others = [name for names in book["names"].values() for name in names]
    nouns = {*OBJECT_KINDS, *others, *book["purposes"], *book["events"], "child", "guest"}
    for data, _ in life(days):

        def shares_none(query, data=data):
            named = f"{query['say'][0]['say']} {query.get('present', '')}"
            steps = (data["context"][index] for index in query["evidence"]["steps"])
            texts = (step.get("say") or step.get("move") for step in steps)
            asked = mentioned(nouns, named)
            return any(text and not asked & mentioned(nouns, text) for text in texts)

        assert sum(map(shares_none, data["queries"])) >= len(data["queries"]) / 3


def test_twins_have_equal_times_and_amounts_and_the_same_requests(days):
    (first, one), (second, other) = life(days)

    def shape(episode):
        return [
            (s.time, s.skill.name, s.mishap, bool(s.text), s.seen) for s in episode.context.steps
        ]

    assert shape(one.episode) == shape(other.episode)
    assert first["context"] != second["context"]
    assert [q["say"] for q in first["queries"]] == [q["say"] for q in second["queries"]]


def test_a_longer_life_begins_with_the_shorter_and_asks_its_anchors():
    def anchors(data):
        kept = ("id", "say", "expect")
        asked = (query for query in data["queries"] if query.get("anchor"))
        return [(*map(query.get, kept), query["evidence"]["steps"]) for query in asked]

    for (day, _), (week, _) in zip(life(1), life(7), strict=True):
        assert week["context"][: len(day["context"])] == day["context"]
        assert (week["house"], week["objects"]) == (day["house"], day["objects"])
        assert anchors(week) == anchors(day)
        assert len(anchors(day)) == 12


def test_every_kind_of_sentence_has_ten_patterns_of_which_training_lacks_a_fifth():
    for kind, every in phrasebook()["patterns"].items():
        assert len(set(every)) >= 10
        assert set(patterns(kind, "test")) == set(every)
        assert len(patterns(kind, "train")) == len(every) * 4 / 5
        assert len({frozenset(re.findall("{(.*?)}", pattern)) for pattern in every}) == 1


def test_another_name_for_a_kind_fits_that_kind_alone():
    kinds, names = {*OBJECT_KINDS, *RECEPTACLE_KINDS}, phrasebook()["names"]
    others = [name for each in names.values() for name in each]
    assert names.keys() <= kinds
    assert len(set(others) - kinds) == len(others)


def test_no_name_of_a_job_or_an_event_is_part_of_another_name():
    names = [*phrasebook()["purposes"], *phrasebook()["events"]]
    others = [*names, *OBJECT_KINDS, *_ROOMS]
    assert [a for a in names if sum(bool(mentioned([a], b)) for b in others) > 1] == []


def test_no_errand_asks_for_a_thing_whose_choices_are_counted():
    data, _ = life(7)[0]
    counted = {n for q in data["queries"] if q["ability"] == "how often" for n in q["add"]}
    assert len(counted) >= 8
    assert not counted & {step.get("move") for step in data["context"]}


@pytest.mark.parametrize(
    "name", ["life-day", *(pytest.param(n, marks=pytest.mark.soak) for n in [*LIVES][1:])]
)
def test_the_first_house_of_a_named_suite_comes_out_as_it_is_pinned(name):
    assert house_hash(name, 0)[1] == LIVES[name].hashes.split()[0]
    assert LIVES[name].houses == (12 if name == "life-month" else 30)


def test_a_training_life_is_written_with_its_index_and_no_pattern_that_is_kept(tmp_path):
    flags = ("--family", "life", "--houses", 1, "--seed", SEED, "--split", "train")
    sbench("generate", *flags, "--out", tmp_path)
    one, _ = load_suite([tmp_path])
    assert one.meta.house != life(1)[0][1].episode.meta.house
    kept = [p for k, every in phrasebook()["patterns"].items() for p in every[4::5]]
    pieces = {max(re.split("{.*?}", pattern), key=len) for pattern in kept}
    said = " ".join(step.text for step in one.context.steps)
    assert [piece for piece in pieces if len(piece) > 24 and piece in said] == []
    for line, query in zip(lines_of(tmp_path / "queries.jsonl"), one.queries, strict=False):
        evidence = query.evidence
        assert (line["ability"], line["family"]) == (query.ability, query.family)
        assert (line["age"], line["rivals"]) == (evidence.age, evidence.rivals)
        assert (line["evidence"], line["channel"]) == (
            [*evidence.steps],
            " and ".join(evidence.channels),
        )


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--family life --days 366", "--days: should be from 1 to 365"),
        ("--days 2", "--days goes only with --family life"),
        ("--family life --distractors 3", "--distractors does not go with --family life"),
        ("--family life,finding", "takes no other"),
    ],
)
def test_flags_that_do_not_fit_a_life_are_refused(tmp_path, flags, said):
    assert said in sbench("generate", *flags.split(), "--out", tmp_path / "out", expect=2).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.soak
def test_a_year_can_be_written_and_read(tmp_path):
    sbench("generate", "--family", "life", "--days", 365, "--houses", 1, "--out", tmp_path)
    assert {e.context.steps[-1].day for e in load_suite([tmp_path])} == {365}


def test_steps_keep_their_day_and_time_until_the_next(tmp_path):
    write_episode(tiny_life(), tmp_path / "life.yaml")
    (episode,) = load_suite([tmp_path])
    times = list(dict.fromkeys(step.time for step in episode.context.steps))
    assert times == ["Monday (day 1), 08:00", "Tuesday (day 2), 09:05"]
    assert episode.queries[0].time == "Wednesday (day 3)"
    brought, taken = (step for step in episode.context.steps if step.edit)
    assert (brought.edit.op, brought.seen, taken.edit.op, taken.seen) == (
        "add",
        False,
        "remove",
        True,
    )


@pytest.mark.parametrize(
    ("path", "value", "said"),
    [
        (("context", 2, "day"), 366, r"context\[2\].day"),
        (("context", 3, "day"), 1, r"Monday \(day 1\) is before Tuesday"),
        (("context", 3, "time"), "9:00", "09:00 is before Tuesday"),
        (("context", 3, "time"), "25:00", "24-hour clock"),
        (("context", 3, "by"), "guest", "only say takes a speaker"),
        (("context", 2), {"move": "kettle", "to": "desk"}, "'kettle' is outside the house"),
        (("context", 2, "to"), "outside", "'kettle' is outside the house"),
        (("queries", 0, "day"), 1, "is before Tuesday"),
        (("queries", 0, "family"), None, "each query needs a 'family'"),
        (("queries", 0, "evidence", "rivals"), [99], "the context has no step 99"),
        (("family",), "finding", "only where the episode's is 'life'"),
        (("objects", "kettle", "kind"), "ketle", "the nearest is 'kettle'"),
    ],
)
def test_a_wrong_key_of_a_life_is_named(path, value, said):
    episode = part = tiny_life()
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    with pytest.raises(InputError, match=said):
        check_episode(episode)


def test_a_context_past_the_limit_is_refused():
    episode = tiny_life() | {"context": [{"go": "study"}] * 100_001}
    with pytest.raises(InputError, match=r"100,?000"):
        check_episode(episode)
