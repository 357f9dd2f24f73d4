import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from sbench_ros.core.catalogue import OBJECT_KINDS
from sbench_ros.core.errors import InputError
from sbench_ros.episodes.generation.house_site import HouseSite
from sbench_ros.episodes.generator import generate
from sbench_ros.episodes.life.suites import LIVES
from sbench_ros.episodes.named_suites import NAMES, named_episodes
from sbench_ros.episodes.resolved import CHANNELS
from sbench_ros.episodes.suite import load_suite
from sbench_ros.episodes.suite_writer import write_suite
from support.episodes import EXAMPLES
from support.runs import lines_of, sbench

SEEDS = st.integers(0, 2**31 - 1)


def variants(episodes):
    return {(e.get("subfamily", e["family"]), q["variant"]) for e in episodes for q in e["queries"]}


def group_of(name):
    return OBJECT_KINDS[name.removesuffix(" 2")].group


@pytest.fixture(scope="module")
def placement():
    return generate("placement", houses=98, seed=11, distractors=0)


@settings(max_examples=3)
@given(SEEDS, st.integers(0, 12))
def test_any_seed_gives_twins_with_equal_budgets_and_other_answers(
    tmp_path_factory, seed, distractors
):
    episodes, folder = generate("all", 1, seed, distractors), tmp_path_factory.mktemp("suite")
    assert episodes == generate("all", 1, seed, distractors)
    assert variants(episodes) == variants(named_episodes("smoke"))
    write_suite(episodes, folder)
    resolved_episodes = {episode.meta.episode: episode for episode in load_suite([folder])}
    for episode in resolved_episodes.values():
        assert 3 <= len(episode.scene_spec.layout.rooms) <= 6
        if twin := resolved_episodes.get(episode.meta.twin):
            for query, other in zip(episode.queries, twin.queries, strict=True):
                assert (query.budget, query.requests[-1].text) == (
                    other.budget,
                    other.requests[-1].text,
                )
                assert query.expect != other.expect or query.expect.held


def test_a_family_alone_is_the_same_as_among_all():
    among_all = [e for e in generate("all", 2, 5, 1) if e["family"] == "routine"]
    assert generate("routine", 2, 5, 1) == among_all


def test_the_kind_that_is_asked_about_is_never_among_the_evidence(placement):
    for episode in placement:
        assert len(episode["rules"]) >= 2
        for query in episode["queries"]:
            assert not set(query["add"]) & set(episode.get("objects", ()))


def test_an_observed_rule_has_three_rivals_and_three_examples_seen_on_two_drives(placement):
    for episode in (episode for episode in placement if "observed" in episode["id"]):
        heaps = Counter((group_of(name), item["at"]) for name, item in episode["objects"].items())
        assert list(heaps.values()) == [3] * 4
        assert len({place for _, place in heaps}) == 4
        start = episode["queries"][0]["start_in"]
        assert [step["go"] for step in episode["context"]].count(start) == 2


def test_every_group_is_as_often_decoy_as_target(placement):
    clearing = [q["expect"] for e in placement for q in e["queries"] if q["id"] == "clear"]
    decoys = Counter(group_of(name) for expect in clearing for name in expect["untouched"])
    targets = Counter(group_of(name) for expect in clearing for name in expect["placed"])
    assert len(decoys) == len(targets) == 8
    assert len({targets[group] / count for group, count in decoys.items()}) == 1


def test_each_online_query_has_an_executed_one_with_its_rule_and_object(placement):
    matches = {}
    for query in (q for episode in placement for q in episode["queries"] if "match" in q):
        matches.setdefault(query["match"], {})[query["variant"]] = query["expect"]["placed"]
    assert len(matches) == 2 * 98
    assert all(pair["executed"].items() <= pair["online"].items() for pair in matches.values())


def test_answers_are_balanced_over_list_positions_rooms_and_ids(placement):
    """Each count is of answers in the first half of some order, among the places it could be."""
    early = Counter()
    taught = [episode for episode in placement if episode["id"].startswith("placement-executed")][
        ::2
    ]
    for episode in taught:
        layout, query = HouseSite.of(episode["house"], Path()).layout, episode["queries"][0]
        source = query["add"][query["present"]]["at"]
        pieces = [piece for piece in layout.receptacles if piece.name != source]
        answer = next(p for p in pieces if p.kind == query["expect"]["placed"][query["present"]])
        orders = {
            "vocabulary": [piece.kind for piece in pieces],
            "room": [list(layout.room_named).index(piece.room) for piece in pieces],
            "id": [layout.receptacle_id(piece.name) for piece in pieces],
        }
        for name, keys in orders.items():
            own = keys[pieces.index(answer)]
            before, after = sum(key < own for key in keys), sum(key > own for key in keys)
            early[name, before < after] += before != after
    for name in orders:
        assert binomtest(early[name, True], early[name, True] + early[name, False]).pvalue > 0.01


def test_twins_have_their_evidence_in_different_halves_of_a_long_context_which_has_mishaps():
    plain, long = (generate("finding", 3, 0, count) for count in (0, 200))
    assert all(
        len(b["context"]) >= len(a["context"]) + 200 for a, b in zip(plain, long, strict=True)
    )
    for twins in zip(long[::2], long[1::2], strict=True):
        shares = [e["queries"][0]["evidence"]["steps"][0] / len(e["context"]) for e in twins]
        assert min(shares) < 0.55
        assert max(shares) > 0.45
    outcomes = {step.get("outcome") for episode in long for step in episode["context"]}
    assert outcomes == {None, "dropped", "grasp_failed"}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(n, marks=[pytest.mark.soak] * (n == "hard"))
        for n in NAMES[1:]
        if n not in LIVES
    ],
)
def test_a_named_suite_comes_out_as_it_is_pinned(name):
    episodes = named_episodes(name)
    subfamilies = Counter(episode.get("subfamily") for episode in episodes)
    queries = sum(len(episode["queries"]) for episode in episodes)
    if name == "routine":
        assert (subfamilies, queries) == ({"placement": 40, "procedure": 30, "prohibition": 20}, 90)
    else:
        assert len(variants(episodes)) == 25
    if name == "standard":
        assert len({json.dumps(episode["house"]) for episode in episodes}) == 12
        assert queries == 648


def test_the_command_writes_episodes_and_an_index_and_overwrites_nothing(tmp_path):
    command = ["generate", "--family", "Restoring", "--houses", 1, "--out", tmp_path / "suite"]
    sbench(*command)
    index = lines_of(tmp_path / "suite/queries.jsonl")
    queries = [(s.meta.episode, t.id) for s in load_suite([tmp_path / "suite"]) for t in s.queries]
    assert sorted((row["episode"], row["query"]) for row in index) == sorted(queries)
    assert "not an empty folder" in sbench(*command, expect=2).stderr
    refused = sbench("generate", "--distractors", 201, "--out", tmp_path / "other", expect=2)
    assert "from 0 to 200" in refused.stderr


@pytest.mark.soak
def test_every_family_can_be_set_in_a_scene(tmp_path):
    sbench(
        "generate",
        "--houses",
        1,
        "--scene",
        EXAMPLES / "scene/flat.xml",
        "--out",
        tmp_path / "suite",
    )
    episodes = load_suite([tmp_path / "suite"])
    assert len({(episode.meta.family, episode.meta.subfamily) for episode in episodes}) == 6
    assert all(episode.scene_spec.layout.natives for episode in episodes)


def test_in_a_scene_evidence_is_never_behind_the_robot_nor_a_start_in_view_of_a_door():
    site = HouseSite.of({"molmospaces": "scene/flat.xml"}, EXAMPLES)
    surfaces = {piece.kind for piece in site.pieces if piece.relation == "on"}
    assert surfaces - {p.kind for p in site.pieces if site.is_in_view(p)} == {"plant stand"}
    assert site.sources
    assert "living room" not in {piece.room for piece in site.sources}


def test_a_house_that_is_too_small_is_refused():
    site = HouseSite.of({"rooms": {"cell": ["bed"]}}, Path())
    with pytest.raises(InputError, match="cannot be set in this house"):
        generate("finding", 1, 0, 0, site)


def test_each_query_names_its_evidence_and_the_suite_has_each_channel_alone():
    queries = [query for episode in named_episodes("smoke") for query in episode["queries"]]
    alone = {c for query in queries if isinstance(c := query["evidence"]["channel"], str)}
    assert alone == set(CHANNELS)
    assert {q["variant"] for q in queries if not q["evidence"]["steps"]} == {
        "online",
        "unanswerable",
    }
