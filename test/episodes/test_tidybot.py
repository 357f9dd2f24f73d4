import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.cli._import import import_tidybot
from sbench_ros.episodes import InputError, read_episode
from sbench_ros.episodes.suite import load_suite
from support.runs import lines_of, rows_of, sbench

SCENARIOS = Path(__file__).parents[3] / "shared/data/tidybot/scenarios.yml"

TEXT = """\
- annotator_notes: Footwear belongs in the chest; produce, on the desk.
  room: hall
  receptacles: [Oak Chest, desk]
  seen_objects: [clogs, apple]
  seen_placements:
  - [clogs, oak chest]
  - [apple, desk]
  unseen_objects: [Wellington boots]
  unseen_placements:
  - [Wellington boots, Oak Chest]
  tags: [category]
"""


def scenario(seen, unseen, **changes):
    receptacles = [*dict.fromkeys(receptacle for _, receptacle in (*seen, *unseen))]
    return {
        "receptacles": receptacles,
        "seen_placements": seen,
        "unseen_placements": unseen,
    } | changes


def imported(folder, source):
    """The first episode, after checking that all of them load."""
    text = source if isinstance(source, str) else yaml.safe_dump([source])
    (folder / "scenarios.yml").write_text(text, "utf-8")
    assert import_tidybot(folder / "scenarios.yml", folder / "suite") == 0
    load_suite([folder / "suite"])
    return read_episode(folder / "suite/tidybot-01.yaml")


def kinds_of(objects):
    return [item.get("kind", name) for name, item in objects.items()]


def test_seen_placements_are_the_context_and_unseen_objects_the_queries(tmp_path):
    episode = imported(tmp_path, TEXT)
    assert episode["house"]["rooms"] == {"hall": ["unsorted pile", "oak chest", "desk"]}
    assert episode["context"] == [
        {"move": "clogs", "to": "oak chest"},
        {"move": "apple", "to": "desk"},
    ]
    assert episode["queries"] == [
        {
            "id": "1-wellington-boots",
            "mode": "direct",
            "variant": "tidybot",
            "say": [{"say": "Put this away."}],
            "clear": ["clogs", "apple"],
            "add": {"wellington boots": {"at": "unsorted pile"}},
            "present": "wellington boots",
            "chance": 0.5,
            "expect": {"placed": {"wellington boots": ["oak chest"]}},
        }
    ]


def test_kinds_without_a_model_are_stand_ins_in_a_text_only_suite_without_twins(tmp_path):
    episode = imported(tmp_path, TEXT)
    assert episode["stand_ins"] == ["clogs", "oak chest", "unsorted pile", "wellington boots"]
    (row,) = lines_of(tmp_path / "suite/queries.jsonl")
    assert (row["text_only"], row["twin"]) == (True, None)


def test_the_notes_and_tags_reach_no_file(tmp_path):
    imported(tmp_path, TEXT)
    written = "".join(file.read_text().lower() for file in (tmp_path / "suite").iterdir())
    assert not [word for word in ("footwear", "produce", "category") if word in written]


def test_the_neutral_receptacle_is_none_of_the_scenarios(tmp_path):
    episode = imported(tmp_path, scenario([["cap", "Unsorted pile"]], [["hat", "desk"]]))
    assert episode["objects"]["cap"]["at"] == "unsorted pile #2"
    assert episode["queries"][0]["chance"] == 0.5


def test_repeated_names_are_distinct_objects_of_one_kind(tmp_path):
    seen = [["Sock", "bed"], ["sock", "bed"], ["sock #2", "box"]]
    episode = imported(tmp_path, scenario(seen, [["SOCK", "bed"], ["sock", "bed"]]))
    assert kinds_of(episode["objects"]) == ["sock", "sock", "sock #2"]
    assert [kinds_of(query["add"]) for query in episode["queries"]] == [["sock"], ["sock"]]


def test_a_receptacle_that_is_listed_twice_is_one_candidate(tmp_path):
    source = scenario([["cap", "bed"]], [["hat", "box"]], receptacles=["bed", "box", "Bed"])
    assert imported(tmp_path, source)["queries"][0]["chance"] == 0.5


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Ben & Jerry's (pint), flavour: mint", "ben & jerry's pint flavour mint"),
        ("Crème brûlée 🍮", "crème brûlée 🍮"),
        ("zero\N{ZERO WIDTH SPACE}width", "zerowidth"),
        ("../up/and/out", "../up/and/out"),
        ("No", "no"),
        ("007", "007"),
        ("very " * 20 + "long", " ".join(["very"] * 13)),
        ("x" * 100, "x" * 64),
    ],
)
def test_an_odd_name_keeps_its_words(tmp_path, name, kind):
    episode = imported(tmp_path, scenario([[name, name]], [[name, name]], room=name))
    assert kinds_of(episode["objects"]) == kinds_of(episode["queries"][0]["add"]) == [kind]
    assert episode["context"][0]["to"] == kind


@pytest.mark.parametrize(
    "receptacles",
    [
        ["box", "box 1", "box 2"],
        ["shelf", "shelf in room", "shelf 1 in room"],
        ["shelf (top)", "shelf, top"],
        ["x" * 70 + "a", "x" * 70 + "b"],
        [f"bin {number}" for number in range(20)],
    ],
)
def test_each_receptacle_stays_an_answer_of_its_own(tmp_path, receptacles):
    placements = [["cap", receptacle] for receptacle in receptacles]
    imported(tmp_path, scenario(placements, placements))
    answers = [
        [*query.expect.placed.values()] for query in load_suite([tmp_path / "suite"])[0].queries
    ]
    assert len({name for ((name,),) in answers}) == len(receptacles)


def test_a_full_receptacle_gets_another_of_its_kind(tmp_path):
    seen = [["plate", "cabinet"]] * 9 + [[f"bead {number}", "drawer"] for number in range(180)]
    rooms = imported(tmp_path, scenario(seen, [["plate", "cabinet"]]))["house"]["rooms"]
    furniture = [kind for kinds in rooms.values() for kind in kinds]
    assert all(furniture.count(kind) > 1 for kind in ("cabinet", "drawer", "unsorted pile"))


_NAMES = st.text(max_size=70).map("a{}".format) | st.sampled_from(["plate", "fridge", "floor"])
_PLACEMENTS = st.lists(st.lists(_NAMES, min_size=2, max_size=2), min_size=1, max_size=4)


@settings(max_examples=60)
@given(_PLACEMENTS, _PLACEMENTS, _NAMES)
def test_any_names_make_an_episode_that_loads(tmp_path_factory, seen, unseen, room):
    episode = imported(tmp_path_factory.mktemp("any"), scenario(seen, unseen, room=room))
    assert (len(episode["context"]), len(episode["queries"])) == (len(seen), len(unseen))


def test_odd_names_and_full_containers_can_be_solved(tmp_path):
    odd, shelf = 'Ben & Jerry\'s (pint): "mint" 1/2 <crème>', "Kid's shelf, top/left"
    seen = [[odd, shelf], ["clogs", "floor"], *[["plate", "cabinet"]] * 5]
    imported(tmp_path, scenario(seen, seen[:3]))
    sbench("run", tmp_path / "suite", "--arms", "notes", "--out", tmp_path / "run")
    assert [row["success"] for row in rows_of(tmp_path / "run")] == [True] * 3


def test_json_with_windows_line_ends_gives_the_same_episode(tmp_path):
    file = tmp_path / "scenarios.json"
    file.write_text(json.dumps(yaml.safe_load(TEXT), indent="\t"), "utf-8-sig", newline="\r\n")
    import_tidybot(file, tmp_path / "other")
    assert read_episode(tmp_path / "other/tidybot-01.yaml") == imported(tmp_path, TEXT)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[apple, desk]", "[apple, dsk]", ":18: [1].seen_placements[1][1]: unknown receptacle 'dsk'; the nearest is 'desk'"),
        ("[apple, desk]", "[aple, desk]", ":18: [1].seen_placements[1][0]: unknown seen object 'aple'"),
        ("[apple, desk]", "[apple]", ":18: [1].seen_placements[1]: a placement is a list of two names"),
        ("[apple, desk]", "apple on desk", ":18: [1].seen_placements[1]: a placement is a list of two names"),
        ("[apple, desk]", "[(), desk]", ":18: [1].seen_placements[1][0]: '()' is not a name"),
        ("[apple, desk]", "[null, desk]", ":18: [1].seen_placements[1][0]: should be a valid string"),
        ("[clogs, apple]", "[clogs, apple, pear]", ":15: [1].seen_objects[2]: 'pear' is not in seen_placements"),
        ("receptacles:", "recepticles:", ":14: [1].recepticles: unknown key 'recepticles'"),
        ("  - [Wellington boots, Oak Chest]\n", "", "[1].unseen_placements: this key is required"),
        ("  - [apple, desk]\n", "  - [apple, desk]\n" * 199, ":12: [1]: 201 objects, seen and unseen; the limit is 200"),
        ("desk]\n  seen_o", f"desk, {', '.join(map(str, range(70)))}]\n  seen_o", ":14: [1].receptacles: no space for another '69'"),
        ("  room", "\troom", ":13: not valid YAML"),
    ],
    ids=lambda value: value[:20],
)  # fmt: skip
def test_a_wrong_scenario_is_refused_with_its_line_and_nothing_is_written(
    tmp_path, old, new, message
):
    with pytest.raises(InputError) as refusal:
        imported(tmp_path, TEXT + TEXT.replace(old, new))
    assert str(refusal.value).startswith(str(tmp_path / "scenarios.yml"))
    assert message in str(refusal.value)
    assert not (tmp_path / "suite").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "expected a list"), ("[]", "at least one"), ("room: hall", "expected a list")],
)
def test_a_file_without_scenarios_exits_with_2(tmp_path, text, cause):
    (file := tmp_path / "scenarios.yml").write_text(text)
    assert cause in sbench("import", "tidybot", file, "--out", tmp_path / "suite", expect=2).stderr
    assert not (tmp_path / "suite").exists()


def test_a_folder_that_is_in_use_is_left_alone(tmp_path):
    imported(tmp_path, TEXT)
    with pytest.raises(InputError, match="not an empty folder"):
        imported(tmp_path, TEXT)


@pytest.mark.skipif(not SCENARIOS.exists(), reason="no ../shared/data/tidybot/ beside the checkout")
def test_the_public_scenarios_load_in_one_room_each_with_their_known_chance(tmp_path):
    import_tidybot(SCENARIOS, tmp_path / "suite")
    episodes = load_suite([tmp_path / "suite"])
    assert (len(episodes), sum(len(episode.queries) for episode in episodes)) == (24, 160)
    assert all(len(episode.scene_spec.layout.rooms) == 1 for episode in episodes)
    assert sum(episode.queries[0].chance for episode in episodes) / 24 == pytest.approx(
        0.339, abs=5e-4
    )
