"""Whole runs against model servers."""

import json
import re
import socket

import numpy as np
import pytest

from support.chat_server import KEY_VARIABLE, ChatServer, call, images_of, refusal, text_of
from support.episodes import query, small, write
from support.llama import llama_server
from support.rules_server import by_rules
from support.runs import calls_of, rows_of, sbench, served_by, twin_pairs_won


def seen_in_passing(name, twin, colour, destination):
    """A ball in the hall, which the robot only drives past, says where things go."""
    rooms = {"kitchen": ["desk", "sofa", "box"], "hall": ["coffee table"], "porch": []}
    episode = small(id=name, twin=twin, house={"seed": 3, "rooms": rooms})
    episode["objects"] = {"sign": {"kind": "teddy bear", "color": colour, "at": "coffee table"}}
    episode["context"] = [{"go": "porch"}]
    episode["queries"] = [
        query(
            clear="sign",
            add={"egg": {"at": "box"}},
            present="egg",
            expect={"placed": {"egg": destination}},
        )
    ]
    return episode


def by_pixels(body):
    """Purple in any image means the desk. The text serves only to find the ids."""
    text = text_of(body)
    if "Last skill" in text:
        return call("Done")
    (image,) = images_of(body)
    red, green, blue = np.asarray(image.convert("RGB"), dtype=int).transpose(2, 0, 1)
    purple = ((red > green + 30) & (blue > green + 60)).sum()
    egg, place = (
        re.search(rf"- (\w+): \w+ {kind}", text)[1]
        for kind in ("egg", "desk" if purple > 20 else "sofa")
    )
    return call("ExecuteRskill", skill="pick_and_place", target=egg, destination=place)


def test_a_server_that_decides_from_pixels_gets_the_twin_pair_only_with_frames(tmp_path):
    twins = seen_in_passing("a", "b", "purple", "desk"), seen_in_passing("b", "a", "yellow", "sofa")
    with ChatServer(by_pixels) as server:
        flags = served_by(server, tmp_path, max_images=1)
        sbench(
            "run",
            write(tmp_path / "suite", *twins),
            *flags,
            "--arms",
            "blind,frames",
            "--out",
            tmp_path / "out",
        )
    rows = rows_of(tmp_path / "out")
    assert {row["perception"] for row in rows} == {"camera"}
    assert not any(re.search("purple|yellow|teddy", text_of(json.loads(b))) for b in server.bodies)
    assert twin_pairs_won([row for row in rows if row["arm"] == "frames"]) == 1
    assert twin_pairs_won([row for row in rows if row["arm"] == "blind"]) == 0


@pytest.mark.model
@pytest.mark.soak
def test_a_query_with_an_image_goes_through_a_real_model(tmp_path, record_property):
    suite = write(tmp_path / "suite", small(queries=[query(budget=2)]))
    with llama_server() as server:
        model = {"max_images": 1, "max_tokens": 64, "timeout_s": 300, "system_role": False}
        flags = served_by(server, tmp_path, name=server.model, **model)
        sbench("run", suite, *flags, "--arms", "blind", "--out", tmp_path / "out")
    (row,) = rows_of(tmp_path / "out")
    print(f"The real model's row: {row}")
    record_property("success", row["success"])
    assert (row["status"], row["perception"]) == ("scored", "camera")
    assert row["usage"]["planner"]["prompt_tokens"] > 300
    unit = (tmp_path / "out" / row["bag"]).parent
    picture = calls_of(unit)[0]["request"]["parts"][-1]
    assert (unit.parents[5] / "frames" / f"{picture['sha256']}.jpg").is_file()


def test_two_invalid_replies_in_a_row_fail_by_protocol_and_the_model_is_told_why(tmp_path):
    with ChatServer(lambda body: {"role": "assistant", "content": "Gladly!"}) as server:
        flags = served_by(server, tmp_path)
        suite = write(tmp_path / "suite", small(context=[]))
        done = sbench("run", suite, *flags, "--arms", "notes", "--out", tmp_path / "out")
    (row,) = rows_of(tmp_path / "out")
    assert (row["status"], row["success"], row["cause"]) == ("scored", False, "protocol")
    assert ["had no tool call" in text_of(json.loads(b)) for b in server.bodies] == [
        False,
        True,
    ] * 2
    assert "notes: 1 of 1 rows failed by invalid replies" in done.stdout
    assert "notes: 2 of 2 replies to write memory were invalid" in done.stdout


def test_a_failing_server_gives_an_error_row_and_resuming_pays_for_nothing_twice(tmp_path):
    def respond(body):
        return refusal(503, "overloaded") if len(server.bodies) == 9 else by_rules(body)

    with ChatServer(respond) as server:
        command = ["run", write(tmp_path / "suite", small()), *served_by(server, tmp_path)]
        command += ["--arms", "notes", "--perception", "detector", "--out", tmp_path / "out"]
        failed = sbench(*command, expect=1)
        (row,) = rows_of(tmp_path / "out")
        assert (row["status"], row["success"]) == ("error", None)
        assert "overloaded" in row["error"]
        assert "success over all lies from 0/1 to 1/1" in failed.stdout
        sbench(*command)
    (row,) = rows_of(tmp_path / "out")
    assert row["success"]
    assert sum(usage["cached"] for usage in row["usage"].values()) == 3
    assert len(server.bodies) == len(set(server.bodies)) + 1


def test_a_wrong_url_key_or_name_is_reported_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "not-the-key")
    out = ["--out", tmp_path / "out"]
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        refused = sbench(
            "run", "--agent", "openai", "--model", "m", "--base-url", url, *out, expect=2
        )
        assert url in refused.stderr
    with ChatServer(by_rules, key="the-key") as server:
        refused = sbench(
            "run", *served_by(server, tmp_path, api_key_env=KEY_VARIABLE), *out, expect=2
        )
        assert KEY_VARIABLE in refused.stderr
        assert "not-the-key" not in refused.stderr
    with ChatServer(by_rules) as server:
        refused = sbench("run", *served_by(server, tmp_path, name="test-modle"), *out, expect=2)
        assert "test-model" in refused.stderr
    assert not (tmp_path / "out").exists()


def test_the_key_is_written_nowhere(tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "sk-very-secret")
    with ChatServer(lambda body: call("Done"), key="sk-very-secret") as server:
        flags = served_by(server, tmp_path, api_key_env=KEY_VARIABLE)
        sbench(
            "run",
            write(tmp_path / "suite", small()),
            *flags,
            "--arms",
            "blind",
            "--out",
            tmp_path / "out",
        )
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert len(files) > 10
    assert not any(b"sk-very-secret" in path.read_bytes() for path in files)
