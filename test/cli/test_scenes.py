"""Scenes from files through the commands and the graph, on both worlds."""

import json
import os
import re
import shutil
from dataclasses import is_dataclass

import numpy as np
import pytest
import yaml
from PIL import Image
from rosbags.highlevel import AnyReader

from support.chat_server import ChatServer, call, images_of, text_of
from support.episodes import EXAMPLES, example, write
from support.molmo import needs_molmo, stand_in_robot
from support.offline import offline_environment
from support.rules_server import by_rules
from support.runs import rows_of, sbench, served_by

SCENE = EXAMPLES / "scene"
BODY = re.compile(r"(_[0-9a-f]{32}_\d+_\d+_)(\d+)")
VERDICT = ("episode", "query", "arm", "status", "success", "object_match", "procedure_match")


def in_molmospaces():
    return ["--world", "molmospaces", "--robot-dir", stand_in_robot()]


def copy_of_the_example(folder):
    """With its first query only."""
    shutil.copytree(SCENE, folder)
    for path in folder.glob("flat*.yaml"):
        episode = yaml.safe_load(path.read_text())
        path.write_text(yaml.safe_dump(episode | {"queries": episode["queries"][:1]}))
    return folder


def requests_of(episode, respond, *flags):
    out = episode.with_suffix("")
    with ChatServer(respond) as server:
        sbench("run", episode, *served_by(server, episode.parent), "--out", out, *flags)
    return server.bodies


def plain(value):
    """A message as data that compares, without the time that a model call took."""
    if is_dataclass(value):
        return {name: plain(field) for name, field in vars(value).items() if name != "seconds"}
    if isinstance(value, list):
        return [plain(each) for each in value]
    return value.tobytes() if isinstance(value, np.ndarray) else value


def agent_side_of(out):
    """The messages of each unit, by topic."""
    found = {}
    for bag in (path.parent for path in out.rglob("metadata.yaml")):
        with AnyReader([bag]) as reader:
            for connection, _, data in reader.messages():
                if not connection.topic.startswith("/oracle/"):
                    message = plain(reader.deserialize(data, connection.msgtype))
                    found.setdefault((bag.relative_to(out), connection.topic), []).append(message)
    return found


@needs_molmo
@pytest.mark.soak
def test_molmospaces_gives_the_verdicts_of_builtin_on_a_scene_from_disk_offline(tmp_path):
    sbench("house", "export", EXAMPLES / "tidy-a.yaml", "--out", tmp_path / "house.xml")
    pair = [example("tidy-a"), example("tidy-a-twin")]
    house = {"seed": pair[0]["house"]["seed"], "molmospaces": "../house.xml"}
    generated = write(tmp_path / "generated", *pair)
    from_disk = write(tmp_path / "from disk", *(episode | {"house": house} for episode in pair))
    log, arms = tmp_path / "attempts", ("--arms", "blind,notes")
    sbench("run", generated, *arms, "--out", tmp_path / "builtin")
    offline = os.environ | offline_environment(log)
    sbench("run", from_disk, *arms, *in_molmospaces(), "--out", tmp_path / "molmo", env=offline)

    ours, theirs = (
        sorted(tuple(row[field] for field in VERDICT) for row in rows_of(tmp_path / name))
        for name in ("builtin", "molmo")
    )
    assert theirs == ours
    assert [success for _, _, arm, _, success, _, _ in theirs if arm == "notes"] == [True] * 8
    assert [success for _, _, arm, _, success, _, _ in theirs if arm == "blind"].count(False) >= 4
    assert log.read_text() == ""


@needs_molmo
def test_no_body_name_and_nothing_of_the_spawn_room_reaches_the_agent(tmp_path):
    first, second = (copy_of_the_example(tmp_path / name) for name in ("first", "second"))
    for path in (second / "flat.xml", second / "flat_metadata.json"):
        text = BODY.sub(lambda found: f"{found[1]}{7 - int(found[2])}", path.read_text())
        text = re.sub(r'(?<="room_id": )\d|(?<=\|)\d(?=\|)', lambda n: str(7 - int(n[0])), text)
        assert text != path.read_text()
        path.write_text(text)
    flags = ("--arms", "notes", "--perception", "detector", *in_molmospaces())
    asked = requests_of(first / "flat.yaml", by_rules, *flags)
    assert asked == requests_of(second / "flat.yaml", by_rules, *flags)
    messages = agent_side_of(first / "flat")
    assert messages == agent_side_of(second / "flat")
    assert {"/observation", "/prompt", "/tf"} <= {topic for _, topic in messages}
    assert [row["success"] for row in rows_of(second / "flat")] == [True]

    told = "\n".join(text_of(json.loads(body)) for body in asked)
    assert "spray bottle" in told
    everything = told + str(messages)
    bodies = json.loads((SCENE / "flat_metadata.json").read_text())["objects"]
    secrets = [body.split("_")[1][:12] for body in bodies]
    secrets += ["room_2", "room_5", "Irishpotato", "atomizer", "chestofdrawers", "scene potato"]
    assert [secret for secret in secrets if secret in everything] == []
    assert "apple" not in told


@pytest.mark.soak
def test_twins_in_a_scene_that_start_cleared_look_identical(tmp_path):
    folder = shutil.copytree(SCENE, tmp_path / "scene")
    # Each twin has a run of its own, since the cache would answer for the second.
    first, second = (
        requests_of(folder / name, lambda body: call("Done"), "--arms", "blind")
        for name in ("flat.yaml", "flat-twin.yaml")
    )
    assert [len(images_of(json.loads(body))) for body in first] == [3, 3]
    assert first == second


def test_house_show_lists_a_scene_and_draws_it(tmp_path):
    shown = sbench("house", "show", SCENE / "flat.xml", cwd=tmp_path).stdout
    assert "bedroom 2 (room_5), opening to living room" in shown
    assert re.search(r"fridge in kitchen: white, closed\n +scene apple 1: red apple \(food", shown)
    assert len(Image.open(tmp_path / "flat.png").getcolors(10_000)) > 10


def test_house_show_uses_an_episodes_names(tmp_path):
    shown = sbench("house", "show", SCENE / "flat.yaml", "--out", tmp_path / "a" / "b.png").stdout
    assert all(words in shown for words in ("side table 2 in guest room", "loaf:", "toy robot"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["show", "absent.xml"], "no such file"),
        (["show", SCENE / "flat.xml", "--categories", "absent.yaml"], "absent.yaml"),
        (["show", SCENE / "flat.xml", "--out", "taken.xml"], "must end in .png"),
        (["export", SCENE / "flat.yaml", "--out", "new.xml"], "is a scene already"),
        (["export", EXAMPLES / "tidy-a.yaml", "--out", "taken.xml"], "must be a new file"),
        (["export", EXAMPLES / "tidy-a.yaml", "--out", "taken.xml/a.xml"], "cannot write"),
    ],
)
def test_house_refuses_bad_input_and_writes_nothing(tmp_path, arguments, message):
    (tmp_path / "taken.xml").write_text("mine")
    assert message in sbench("house", *arguments, cwd=tmp_path, expect=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
