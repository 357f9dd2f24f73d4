"""A suite's export: what it holds, what it must not hold, and that `datasets` loads it."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from sbench_ros.core.templates import render
from support.episodes import write
from support.exports import INPUTS, TABLES, card, contents, table
from support.offline import offline_environment
from support.replaying import SAMPLES, in_process
from support.runs import sbench

SUITE = "<b>[x](http://a.example)|"
MUGS = {"red": "zebra", "blue": "walrus"}  # Their names, which no agent is told.


def twin(name, other, owned, answer, **labels):
    """The child owns one of two mugs. The twins differ in which."""
    wanted = {"say": "Bring me the child's mug.", "budget": 6, "day": 2, "time": "09:30"}
    wanted |= {"expect": {"held": MUGS[answer]}, "evidence": {"channel": "heard", "steps": [0]}}
    interrupted = {
        "id": "interrupted",
        "say": [{"say": "Put the mugs on the desk.", "interrupted_after": 1}, "Put this away."],
        "add": {"otter": {"at": "shelf", "kind": "pen"}},
        "present": "otter",
        "budget": 2,
        "expect": {"placed": {"otter": "desk"}},
    }
    return {
        "format": 1,
        "id": name,
        "twin": other,
        "family": "finding",
        "suite": {"name": SUITE, "version": 7},
        "house": {"rooms": {"hall": ["shelf"], "study": ["desk"]}},
        "objects": {n: {"at": "shelf", "kind": "mug", "color": c} for c, n in MUGS.items()},
        "context": [
            {"say": f"The {owned} mug is mine.", "by": "child", "day": 1, "time": "08:00"},
            {"go": "study"},
        ],
        # The last looks to the agent just like the first.
        "queries": [wanted | {"id": "whose"} | labels, interrupted, wanted | {"id": "lookalike"}],
    }


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    twins = twin("first", "second", "red", "red"), twin("second", "first", "blue", "blue")
    (folder / "matrix.yaml").write_text("agent: openai\nmodels: [a, b]\nplanners: [ledger]")
    flags = "--perception", "camera", "--config", "matrix.yaml"
    sbench("export", write(folder / "mugs", *twins), *flags, cwd=folder)
    return folder / "mugs-parquet"


@pytest.fixture(scope="module")
def queries(export):
    """Each query's request and answer, by episode and query."""
    pairs = zip(table(export, "requests"), table(export, "answers"), strict=True)
    return {(answer["episode"], answer["query"]): (request, answer) for request, answer in pairs}


def test_datasets_loads_every_table_with_frames_as_images(export, tmp_path):
    program = """
import json, sys
from datasets import load_dataset
found = {}
for folder in sys.argv[1:]:
    loaded = {n: load_dataset(folder, n, split="test") for n in ("contexts", "requests", "frames", "answers")}
    images = {row["frame"]: row["image"] for row in loaded.pop("frames")}
    default = next(iter(load_dataset(folder, split="test", streaming=True)))
    view = images[default["observation"]["frames"][0]["frame"]]
    found[folder] = {n: list(rows) for n, rows in loaded.items()} | {"view": [view.mode, *view.size]}
print(json.dumps(found))
"""
    folders = [export, SAMPLES / "export-1"]
    environment = os.environ | offline_environment(log := tmp_path / "network.log")
    environment |= {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    environment |= {"HF_DATASETS_CACHE": str(tmp_path / "datasets")}
    command = [sys.executable, "-c", program, *map(str, folders)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for folder in folders:
        expected = {name: table(folder, name) for name in TABLES if name != "frames"}
        assert json.loads(done.stdout)[str(folder)] == expected | {"view": ["RGB", 640, 368]}
    assert not log.read_text()


def test_a_request_has_all_that_a_prompt_needs(queries):
    request, _ = queries["first", "whose"]
    assert request["text"] == "Bring me the child's mug."
    assert request["time"] == "Tuesday (day 2), 09:30"
    assert request["budget"] == 6
    assert request["house_rules"] == render("core/prompts/house_rules.j2")
    assert (request["rooms"], request["receptacle_kinds"]) == (["hall", "study"], ["desk", "shelf"])
    mug = next(item for item in request["observation"]["inventory"] if item["color"] == "red")
    assert f"- {mug['id']}: red mug\n" in request["observation_text"] + "\n"


def test_the_answer_names_what_the_agent_sees_and_the_step_that_tells(export, queries):
    steps = {(step["context"], step["stamp"]): step for step in table(export, "contexts")}
    for episode, color in (("first", "red"), ("second", "blue")):
        request, answer = queries[episode, "whose"]
        seen = {item["id"]: item for item in request["observation"]["inventory"]}
        assert seen[answer["expect"]["held"]]["color"] == color
        truth = next(thing for thing in answer["things"] if thing["name"] == MUGS[color])
        assert (truth["id"], truth["room"]) == (answer["expect"]["held"], "hall")
        assert seen[truth["support"]]["kind"] == "shelf"
        [step] = (steps[request["context"], stamp] for stamp in answer["evidence_stamps"])
        assert (step["speaker"], step["time"]) == ("child", "Monday (day 1), 08:00")
        assert step["text"] == f"The {color} mug is mine."
        assert f'The child said: "{step["text"]}"' in step["sentences"]
        drive = steps[request["context"], step["stamp"] + 1]
        assert drive["skill"] == {"name": "navigate", "target": "study", "destination": ""}
        assert drive["observations"][-1]["room"] == "study"


def test_a_later_request_is_given_without_when_it_comes(queries):
    request, answer = queries["first", "interrupted"]
    pen = next(thing["id"] for thing in answer["things"] if thing["name"] == "otter")
    assert request["later_requests"] == [{"text": "Put this away.", "indicated": pen}]
    assert answer["interrupted_after"] == [1, 0]
    assert [place["object"] for place in answer["expect"]["placed"]] == [pen]
    assert answer["evidence_stamps"] is None


def test_twins_have_the_same_request_but_for_its_keys(queries):
    assert len({request["request"] for request, _ in queries.values()}) == 6
    for (_, query), (request, answer) in queries.items():
        other, _ = queries[answer["twin"], query]
        assert (answer["request"], answer["twin_request"]) == (request["request"], other["request"])
        assert {name for name in request if request[name] != other[name]} == {"request", "context"}


def test_names_answers_labels_order_and_a_privileged_arm_change_no_byte_of_the_inputs(
    export, tmp_path
):
    labels = {"id": "renamed", "variant": "which one", "ability": "whose", "chance": 0.25}
    labels |= {"evidence": {"channel": "done", "steps": [1], "rivals": [0]}}
    twins = twin("a", "z", "blue", "red", **labels), twin("z", "a", "red", "blue", **labels)
    others = {"rules": {"tableware": "desk"}, "suite": {"name": "other", "version": 1}}
    suite = write(tmp_path / "suite", *(episode | others for episode in twins))
    run, out = tmp_path / "run", tmp_path / "out"
    sbench("run", suite, "--arms", "full-oracle", "--perception", "camera", "--out", run)
    in_process("export", run, "--out", out)
    was, now = contents(export), contents(out)
    assert {name for name in was if was[name] != now[name]} == {"answers.parquet", "README.md"}


def test_the_inputs_hold_no_name_and_nothing_that_only_a_detector_gives(export):
    contexts, requests = table(export, "contexts"), table(export, "requests")
    text = json.dumps([contexts, [request | {"house_rules": ""} for request in requests]])
    for word in (*MUGS.values(), "otter", "first", "second", "whose", "finding", "lookalike"):
        assert word not in text
    seen = [each for step in contexts for each in step["observations"]]
    items = [i for each in seen + [r["observation"] for r in requests] for i in each["inventory"]]
    assert {i[name] for i in items for name in ("relation", "support", "support_kind")} == {""}


def test_rows_are_in_the_order_of_their_keys_and_each_frame_comes_once(export):
    contexts, requests, frames = (table(export, name) for name in INPUTS)
    for keys in ([(s["context"], s["stamp"]) for s in contexts], [r["request"] for r in requests]):
        assert keys == sorted(set(keys))
    seen = [each for step in contexts for each in step["observations"]]
    used = [
        f["frame"] for each in seen + [r["observation"] for r in requests] for f in each["frames"]
    ]
    assert len(used) > len(frames)
    assert [row["frame"] for row in frames] == sorted(set(used))
    assert all(hashlib.sha256(row["image"]["bytes"]).hexdigest() == row["frame"] for row in frames)


def test_the_card_describes_the_tables_and_keeps_an_episodes_text_plain(export):
    front, text = card(export)
    assert front["license"] == ["apache-2.0"]
    assert [config["config_name"] for config in front["configs"]] == list(TABLES)
    for name in TABLES:
        section, rows = text.split(f"## `{name}`")[1].split("\n## ")[0], table(export, name)
        assert f"Rows: {len(rows)}." in section
        assert all(f"| `{column}` |" in section for column in rows[0])
    assert r"| \<b\>\[x\](http\:\/\/a.example)\|, version 7 | finding | 6 |" in text
    assert "The perception is `camera`" in text
    assert "TidyBot" not in text
    citation = yaml.safe_load((Path(__file__).parents[2] / "CITATION.cff").read_text())
    assert citation["title"] in text.replace("\\_", "_")
