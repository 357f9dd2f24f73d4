import codecs
import json
import unicodedata

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.core.errors import InputError
from sbench_ros.episodes.suite import load_suite
from support.episodes import EXAMPLES, example, query, script_of, small, write

TEXT = (EXAMPLES / "tidy-a.yaml").read_text()


def load_text(folder, text, name="episode.yaml"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_suite([path])[0]


@pytest.mark.parametrize(
    "text",
    [
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").replace(": ", ":\N{NO-BREAK SPACE}"),
        TEXT.replace("[dining table", "[dining_table").replace(
            "to: dining table", "to: Dining_Table"
        ),
        TEXT.replace("kitchen:", "KITCHEN:")
        .replace("queries:", "Queries:")
        .replace("{at:", "{At:"),
        TEXT.replace("routine", "Routine").replace("outcome: dropped", "outcome: DROPPED"),
        TEXT.replace("format: 1", "format: '1'").replace("to: desk", "to: desk in bedroom"),
    ],
    ids=range(7),
)
def test_other_spellings_of_a_file_mean_the_same(tmp_path, text):
    assert load_text(tmp_path, text) == load_text(tmp_path, TEXT)


def test_json_with_tabs_and_escapes_means_the_same(tmp_path):
    episode = small(context=[{"say": "치워 줘 🙂"}])
    assert load_text(tmp_path, json.dumps(episode, indent="\t"), "a.json") == script_of(
        tmp_path / "b", episode
    )


def test_words_that_yaml_would_convert_stay_as_written(tmp_path):
    text = TEXT.replace("id: tomato", "id: 010").replace("say: Put this away.", "say: No")
    query = load_text(tmp_path, text).queries[0]
    assert (query.id, query.requests[0].text) == ("010", "No")


def test_decomposed_korean_is_the_same_room(tmp_path):
    text = TEXT.replace("kitchen:", "부엌:")
    text = text.replace("start_in: kitchen", f"start_in: {unicodedata.normalize('NFD', '부엌')}")
    assert load_text(tmp_path, text).scene_spec.layout.rooms[0].name == "부엌"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("context:", "contxt:", ":22: contxt: unknown key 'contxt'; the nearest is 'context'"),
        ("[countertop]", "[counter top]", ":9: house.rooms.kitchen[0]: unknown receptacle kind 'counter top'; the nearest is 'countertop'"),
        ("kind: knife,", "kind: knive,", ":16: objects.knife 1.kind: unknown object kind 'knive'; the nearest is 'knife'"),
        ("to: desk}", "to: bed}", ":26: context[3].to: unknown receptacle 'bed'; the nearest is 'desk'"),
        ("move: potato", "move: potatoe", ":26: context[3].move: unknown object 'potatoe'; the nearest is 'potato'"),
        ("start_in: kitchen", "start_in: kitchn", "queries[0].start_in: unknown room 'kitchn'; the nearest is 'kitchen'"),
        ("start_in: kitchen", "start_in: bedroom", "queries[0].present: 'tomato' is not in the open in the bedroom"),
        ("{tomato: desk}", "{tomato: dsk}", "queries[0].expect.placed.tomato: unknown receptacle 'dsk'; the nearest is 'desk'"),
        ("untouched: [pen]", "untouched: [fork]", "'fork' can be only one of placed, untouched and held"),
        ("id: fork", "id: Tomato", ":42: queries[1].id: duplicate id"),
        ("id: tidy-a", "id: ../escape", ":3: id: '../escape' cannot be an id"),
        ("id: fork", "id: a/b", "the nearest is 'a-b'"),
        ("id: fork", "id: ..", "cannot be an id"),
        ("  egg:", "  Apple:", ":15: Apple: given twice; the first is on line 14"),
        ("format: 1", "format: 2", ":2: format: this release reads format 1, not '2'"),
        ("family: routine\n", "", "family: this key is required"),
        ("[countertop]", str(["desk"] * 7), "house.rooms.kitchen: 7 entries; the limit is 6"),
        ("Put this away.", "x" * 2001, "2001 characters; the limit is 2000"),
        ("seed: 1", "seed: one", "house.seed: should be a valid integer"),
        ("outcome: dropped", "outcome: droped", "the nearest is 'dropped'"),
        ("{move: potato, to: desk}", "{move: potato}", "context[3]: move and someone_moves need 'to'"),
        ("{move: potato, to: desk}", "{open: desk}", "a desk has no door or drawer"),
        ("  seed: 1", "\tseed: 1", ":7: not valid YAML: a tab is used"),
        ("objects:", "bomb: &a [*a, *a]\nobjects:", "past the limit"),
        ("objects:", "deep: " + "[" * 50 + "]" * 50 + "\nobjects:", "nested deeper than the limit"),
        pytest.param("objects:", "#" * 20_000_000 + "\nobjects:", "limit of 20,000,000", id="large"),
    ],
    ids=lambda value: value[:24],
)  # fmt: skip
def test_a_wrong_file_is_refused_with_its_place_and_cause(tmp_path, old, new, message):
    with pytest.raises(InputError) as refusal:
        load_text(tmp_path, TEXT.replace(old, new, 1))
    assert str(refusal.value).startswith(str(tmp_path / "episode.yaml"))
    assert message in str(refusal.value)


def test_text_in_another_encoding_is_refused(tmp_path):
    with pytest.raises(InputError, match="save the file as UTF-8"):
        load_text(tmp_path, TEXT.replace("kitchen", "부엌").encode("cp949"))


def test_a_receptacle_that_is_full_is_refused(tmp_path):
    plates = {f"plate {n}": {"kind": "plate", "at": "side table"} for n in range(20)}
    with pytest.raises(InputError, match="the side table in hall is full"):
        script_of(tmp_path, small(objects=plates))


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (small(id="A"), "duplicate id"),
        (small(id="b"), "names no twin"),
        (small(id="b", twin="a", house=small()["house"] | {"seed": 6}), "twins share a house"),
        (small(id="b", twin="a", queries=[query(budget=8)]), "twins have equal budgets"),
    ],
)
def test_files_that_disagree_are_refused(tmp_path, second, message):
    first = small(id="a", twin="b", queries=[query(budget=7)])
    with pytest.raises(InputError, match=message):
        load_suite([write(tmp_path, first, second)])


def test_the_budget_is_four_more_than_twice_the_longer_twins_shortest_solution(tmp_path):
    into_drawer = query(expect={"placed": {"tomato": "drawer"}})
    near = query(expect={"placed": {"tomato": "fridge"}})
    assert script_of(tmp_path / "alone", small(queries=[near])).queries[0].budget == 2 * 2 + 4
    twins = small(id="a", twin="b", queries=[near]), small(id="b", twin="a", queries=[into_drawer])
    assert [s.queries[0].budget for s in load_suite([write(tmp_path, *twins)])] == [2 * 4 + 4] * 2


def test_a_twin_that_is_run_alone_keeps_its_script():
    assert load_suite([EXAMPLES / "tidy-b-twin.yaml"])[0] == load_suite([EXAMPLES])[3]


@pytest.mark.parametrize(
    ("expect", "shortest"),
    [
        ({"placed": {"tomato": "side table", "pen": "desk"}}, 6),
        ({"placed": {"tomato": "side table", "pen": "desk"}, "order": ["pen", "tomato"]}, 8),
        ({"placed": {"tomato": ["desk", "fridge"]}, "closed": "fridge"}, 3),
        ({"placed": {"apple": "desk"}, "held": "pen"}, 2),
        ({"open": ["fridge", "drawer"]}, 3),
    ],
)
def test_the_budget_follows_the_shortest_solution(tmp_path, expect, shortest):
    episode = small(family="finding", queries=[query(expect=expect)])
    assert script_of(tmp_path, episode).queries[0].budget == 2 * shortest + 4


def test_chance_counts_staying_only_where_a_decoy_may_stay():
    direct, *_, clearing = load_suite([EXAMPLES / "tidy-a.yaml"])[0].queries
    assert direct.chance == 1 / 4
    assert clearing.chance == pytest.approx(5**-5)


def _places(value, place=()):
    yield place
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from _places(value[key], (*place, key))


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(max_size=8)
    | st.sampled_from(["desk", "*"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4), inner, max_size=2)
    ),
    max_leaves=4,
)


@settings(max_examples=200)
@given(st.sampled_from(list(_places(example("tidy-b")))[1:]), VALUES)
def test_any_value_in_any_place_loads_or_is_refused_clearly(tmp_path_factory, place, value):
    episode = holder = example("tidy-b")
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    folder = tmp_path_factory.mktemp("fuzz")
    try:
        outcome = load_text(folder, yaml.safe_dump(episode, sort_keys=False)).queries
    except InputError as error:
        outcome = str(error).startswith(str(folder))
    assert outcome


@pytest.mark.parametrize(
    ("changes", "chance"),
    [
        ({"expect": {"held": "pen"}}, 1 / 2),
        ({"add": {"egg": {"at": "drawer"}}, "present": None, "expect": {"held": "egg"}}, 1),
        ({"expect": {"placed": {"tomato": "desk"}, "avoid": "fridge"}}, 1 / 2),
        ({"expect": {"placed": {"tomato": "desk"}, "untouched": "pen"}}, 1 / 4),
        ({"expect": {"abstain": True}}, 1 / 5),
        ({"expect": {"open": "fridge"}}, None),
        ({"expect": {"open": "fridge"}, "chance": 0.5}, 0.5),
    ],
)
def test_chance_follows_the_expectation_unless_it_is_stated(tmp_path, changes, chance):
    assert script_of(tmp_path, small(queries=[query(**changes)])).queries[0].chance == chance


def test_chance_tells_two_desks_apart_only_where_the_expectation_does(tmp_path):
    house = {
        "rooms": {"kitchen": ["countertop"], "hall": ["desk", "side table"], "study": ["desk"]}
    }
    queries = [
        query(id=str(n), expect={"placed": {"tomato": to}})
        for n, to in enumerate(["desk", "desk in study"])
    ]
    assert [
        resolved.chance
        for resolved in script_of(tmp_path, small(house=house, queries=queries)).queries
    ] == [1 / 2, 1 / 3]


def test_a_request_that_undoes_another_has_a_budget_for_both(tmp_path):
    there_and_back = {
        "id": "q",
        "say": ["To the desk.", "And back."],
        "expect": {"placed": {"pen": "side table"}},
    }
    assert script_of(tmp_path, small(queries=[there_and_back])).queries[0].budget == 2 * 6 + 4
