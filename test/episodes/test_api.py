import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import MappingProxyType

import pytest
import yaml
from jsonschema import Draft202012Validator

from sbench_ros import episodes
from sbench_ros.core.file_models import FileModel
from sbench_ros.episodes import (
    InputError,
    check_episode,
    episode_schema,
    read_episode,
    write_episode,
)
from sbench_ros.episodes import schema as schema_module
from sbench_ros.episodes.life.generator import life_episodes
from sbench_ros.episodes.suite import load_suite
from sbench_ros.episodes.tidybot import read_tidybot
from support.episodes import EXAMPLES, query, script_of, small
from support.runs import sbench

DOCS = EXAMPLES.parent / "docs"
FILES = sorted(file for file in EXAMPLES.rglob("*.yaml") if file.stem != "categories")
SCHEMA = Draft202012Validator(episode_schema())


def asking(**changes):
    return small(queries=[query(**changes)])


def test_the_api_is_these_names():
    names = ["InputError", "check_episode", "episode_schema", "read_episode", "write_episode"]
    assert episodes.__all__ == names


def test_importing_the_package_loads_no_library():
    code = "import sys, sbench_ros.episodes; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "yaml", "numpy", "mujoco", "rclpy"} & set(modules)


def test_reading_gives_plain_data_in_one_spelling(tmp_path):
    (file := tmp_path / "a.yaml").write_text(
        "Format: 1\nID: 010\nFamily: Routine\ntwin:\nhouse: {seed: '3', rooms: {Hall: Side_Table}}\n"
        "objects: {Apple: {at: side table}}\n"
        "queries: [{id: a, say: No, Start In: hall, expect: {untouched: apple, avoid: side table}}]"
    )
    episode = read_episode(str(file))
    assert yaml.safe_load(yaml.safe_dump(episode)) == {
        "format": 1,
        "id": "010",
        "family": "routine",
        "house": {"seed": 3, "rooms": {"hall": ["side table"]}},
        "objects": {"apple": {"at": "side table"}},
        "queries": [
            {
                "id": "a",
                "say": [{"say": "No"}],
                "start_in": "hall",
                "expect": {"untouched": ["apple"], "avoid": {"*": ["side table"]}},
            }
        ],
    }
    SCHEMA.validate(episode)


def test_reading_names_the_line_of_a_fault(tmp_path):
    text = (EXAMPLES / "tidy-a.yaml").read_text().replace("format: 1", "format: 1\nremove: ghost")
    (file := tmp_path / "a.yaml").write_text(text)
    line = text.split("\n").index("remove: ghost") + 1
    with pytest.raises(InputError, match=rf"a.yaml:{line}: remove\[0\]: unknown object 'ghost'"):
        read_episode(file)


@pytest.mark.parametrize("suffix", [".yaml", ".json"])
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_an_example_survives_reading_and_writing(tmp_path, file, suffix):
    shutil.copytree(file.parent, tmp_path, dirs_exist_ok=True)
    write_episode(read_episode(file), copy := tmp_path / f"copy{suffix}")
    assert read_episode(copy) == read_episode(file)
    SCHEMA.validate(yaml.safe_load(copy.read_text("utf-8")))


@pytest.mark.parametrize("suffix", [".yaml", ".json"])
def test_a_written_episode_runs_as_its_data_would(tmp_path, suffix):
    data = asking(say=[{"say": "Wait: 🍅 no", "interrupted_after": 1}, "null"])
    write_episode(data, file := tmp_path / "new" / f"a{suffix}")
    assert load_suite([file]) == [script_of(tmp_path / "plain", data)]
    assert data == asking(say=[{"say": "Wait: 🍅 no", "interrupted_after": 1}, "null"])


def test_any_mapping_tuple_or_path_will_do():
    check_episode(MappingProxyType(small(queries=(query(),))))
    flat = read_episode(EXAMPLES / "scene/flat.yaml")
    flat["house"]["molmospaces"] = Path("flat.xml")
    check_episode(flat, folder=EXAMPLES / "scene")
    with pytest.raises(InputError, match="cannot be read"):
        check_episode(flat, folder=EXAMPLES)


def _holding_itself():
    data = small()
    data["rules"] = data
    return data


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "expected keys with values"),
        (small(objects={1: {"at": "desk"}}), "objects: the key 1 is not text"),
        (small(objects={"pen": {"at": "desk"}, "Pen": {"at": "desk"}}), "objects.Pen: given twice"),
        (small(context=[{"move": "apple", "to": "dsk"}]), "context[0].to: unknown receptacle 'dsk'"),
        (small(id=object()), "id: should be a valid string"),
        (_holding_itself(), "nested deeper"),
    ],
)  # fmt: skip
def test_wrong_data_is_refused_with_its_place_and_not_written(tmp_path, data, message):
    with pytest.raises(InputError, match=re.escape(message)):
        check_episode(data)
    with pytest.raises(InputError, match=re.escape(message)):
        write_episode(data, tmp_path / "new/a.yaml")
    assert not any(tmp_path.iterdir())


def test_an_episode_too_large_to_read_does_not_replace_a_file(tmp_path):
    write_episode(small(), file := tmp_path / "a.yaml")
    with pytest.raises(InputError, match=re.escape(f"{file}: larger than the limit")):
        write_episode(small(context=[{"say": "x" * 2000}] * 10_100), file)
    assert [*tmp_path.iterdir()] == [file]
    assert len(read_episode(file)["context"]) == 2


def test_a_suffix_that_no_suite_would_load_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"ends in \.yaml"):
        write_episode(small(), tmp_path / "a.txt")


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (DOCS / "episodes.md").read_text()
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, {})
    assert len(load_suite([tmp_path / "suite"])) == 2


def test_the_published_schema_is_the_one_that_the_command_prints():
    published = json.loads((DOCS / "episode.schema.json").read_text())
    printed = json.loads(sbench("schema").stdout)
    assert published == printed, "run: sbench schema > docs/episode.schema.json"
    Draft202012Validator.check_schema(printed)


def test_the_schema_describes_every_key_of_the_model():
    schema = episode_schema()
    parts = {"Episode": schema, **schema["$defs"]}
    models = [m for m in FileModel.__subclasses__() if m.__module__ == schema_module.__name__]
    assert {name: [*part["properties"]] for name, part in parts.items()} == {
        model.__name__: [*model.model_fields] for model in models
    }
    for name, part in parts.items():
        for key, entry in {"": part, **part["properties"]}.items():
            assert entry.get("description"), f"describe {name}.{key} in _schema.py"


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_the_schema_accepts_every_example(file):
    SCHEMA.validate(yaml.safe_load(file.read_text("utf-8")))


def test_the_schema_accepts_generated_episodes(tmp_path):
    sbench("generate", "--family", "all", "--houses", 1, "--out", tmp_path)
    generated = [yaml.safe_load(file.read_text("utf-8")) for file in tmp_path.glob("*.yaml")]
    for episode in generated:
        SCHEMA.validate(episode)
    families = episode_schema()["properties"]["family"]["enum"]
    assert {episode["family"] for episode in generated} == set(families) - {"life"}
    SCHEMA.validate(life_episodes(0, 3, 1)[0])


def test_the_schema_accepts_imported_episodes(tmp_path):
    pairs = "[[Crème (pot), tray]]"
    text = f"- {{receptacles: tray, seen_placements: {pairs}, unseen_placements: {pairs}}}"
    (file := tmp_path / "scenarios.yml").write_text(text, "utf-8")
    SCHEMA.validate(read_tidybot(file)[0])


@pytest.mark.parametrize(
    "data",
    [
        small(id="Küche 1.b", stand_ins="vase"),
        small(house={"rooms": {"kitchen": "countertop", "hall": ["side table", "desk"]}}),
        asking(say=["Wait.", {"say": "Put this away.", "clear": "pen"}], clear="apple"),
        asking(expect={"placed": {"tomato": ["desk", "drawer"]}, "avoid": "fridge"}),
        asking(expect={"held": "tomato", "avoid": ["fridge"], "open": "drawer"}),
        asking(expect={"abstain": True, "avoid": {"tomato": "desk", "pen": ["desk"]}}),
    ],
)
def test_the_schema_and_the_reader_accept_one_or_many(data):
    check_episode(data)
    SCHEMA.validate(data)


@pytest.mark.parametrize(
    "data",
    [
        small(format=2),
        small(id="../up"),
        small(id=" "),
        small(family="cooking"),
        small(family="finding", subfamily="placement"),
        small(colour="red"),
        small(queries=[]),
        small(house={"seed": 1}),
        small(house={"rooms": {"hall": "desk"}, "molmospaces": "flat.xml"}),
        small(house={"rooms": {"hall": "desk"}, "labels": {"hall": "den"}}),
        small(house={"rooms": {"hall": ["desk"] * 7}}),
        small(house={"molmospaces": {"dataset": "ithor"}}),
        small(objects={"apple": {"color": "red"}}),
        small(objects={"apple": {"at": "desk", "color": "mauve"}}),
        small(objects={"apple": {"at": "desk", "kind": "apple (ripe)"}}),
        small(objects={" ": {"at": "desk"}}),
        small(context=[{}]),
        small(context=[{"say": "Go.", "go": "hall"}]),
        small(context=[{"move": "apple"}]),
        small(context=[{"go": "hall", "to": "desk"}]),
        small(context=[{"go": "hall", "outcome": "dropped"}]),
        small(context=[{"move": "apple", "to": "desk", "outcome": "lost"}]),
        asking(say=[]),
        asking(say=" "),
        asking(say={"say": "Put this away."}),
        asking(say=[{"clear": "pen"}]),
        asking(budget=0),
        asking(chance=1.5),
        asking(expect={}),
        asking(expect={"abstain": False}),
        asking(expect={"placed": {"tomato": []}}),
        asking(expect={"abstain": True, "held": "tomato"}),
    ],
)
def test_the_schema_and_the_reader_refuse_the_same_wrong_files(data):
    assert not SCHEMA.is_valid(data)
    with pytest.raises(InputError):
        check_episode(data)
