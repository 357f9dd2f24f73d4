"""The examples, through the whole graph."""

import json
import shutil

import pytest
from rosbags.highlevel import AnyReader

from support.episodes import EXAMPLES, query, small, write
from support.replaying import replay
from support.runs import calls_of, rows_of, sbench, twin_pairs_won

ARMS = "blind,notes,textlog-oracle,full-oracle"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("run") / "out"
    return out, sbench("run", EXAMPLES, "--arms", ARMS, "--out", out)


def arm(run, name):
    rows = [row for row in rows_of(run[0]) if row["arm"] == name]
    assert len(rows) == 24
    return rows


def test_full_oracle_solves_every_query(run):
    assert all(
        r["success"] and r["object_match"] and r["procedure_match"] for r in arm(run, "full-oracle")
    )


def test_notes_solve_nearly_every_query(run):
    assert sum(row["success"] for row in arm(run, "notes")) >= 22


def test_the_text_log_knows_what_was_done_and_not_what_was_seen(run):
    rows = arm(run, "textlog-oracle")
    assert all(row["success"] for row in rows if row["variant"] == "executed")
    assert twin_pairs_won([row for row in rows if row["variant"] == "observed"]) == 0


def test_blind_gets_no_twin_pair(run):
    assert twin_pairs_won(arm(run, "blind")) == 0


def test_only_oracle_rows_are_privileged(run):
    for row in rows_of(run[0]):
        assert row["privileged"] == row["arm"].endswith("oracle")
        assert (row["status"], row["perception"], row["breaches"]) == ("scored", "detector", [])


def test_the_closing_table_gives_intervals(run):
    line = next(line for line in run[1].stdout.splitlines() if line.startswith("full-oracle*"))
    assert line.split()[1:3] == ["24/24", "32-100%"]  # The demo has two houses.


def test_rosbags_reads_every_message_of_a_bag(run):
    bags = sorted(path.parent for path in run[0].rglob("metadata.yaml"))
    assert len(bags) == 4 * (6 + 24)
    assert {run[0] / row["bag"] for row in rows_of(run[0])} <= set(bags)
    for bag in bags[::7]:  # Contexts and queries of every arm. Each takes long to open.
        with AnyReader([bag]) as reader:
            messages = {connection.topic: [] for connection in reader.connections}
            for connection, _, data in reader.messages():
                messages[connection.topic].append(reader.deserialize(data, connection.msgtype))
        seen = messages["/observation"]
        assert [o.index for o in seen] == list(range(1, len(seen) + 1))
        assert len(messages["/exo_camera/image_raw/compressed"]) == len(seen)
        assert len(messages["/oracle/state"]) == len(messages["/tf"]) == len(seen)
        assert sum(not o.passing for o in seen) == 1 + len(messages.get("/oracle/skill", ()))
        verdict = json.loads(messages["/oracle/verdict"][0].row_json)
        assert verdict == json.loads((bag.parent / "verdict.json").read_text())
        beats = [
            tick.step for tick in messages.get("/agent/tick", ()) if tick.trigger == "heartbeat"
        ]
        assert beats == [beat.step for beat in messages.get("/heartbeat", ())]


def test_a_second_run_gives_the_same_rows_and_prompts(run, tmp_path):
    files = [EXAMPLES / "tidy-c-twin.yaml"]
    sbench("run", *files, "--arms", ARMS, "--out", tmp_path / "again")
    first = [row for row in rows_of(run[0]) if row["episode"] == "tidy-c-twin"]
    assert rows_of(tmp_path / "again") == [row | {"suite": "tidy-c-twin.yaml"} for row in first]
    units = [calls.parent for calls in (tmp_path / "again").rglob("calls.jsonl.zst")]
    assert units
    for unit in units:
        assert calls_of(unit) == calls_of(run[0] / unit.relative_to(tmp_path / "again"))


def test_the_same_command_again_does_only_what_is_missing(run, tmp_path):
    out = shutil.copytree(run[0], tmp_path / "out")
    lost = out / "episodes/tidy-b/notes/0/queries/fork"
    shutil.rmtree(lost)
    written = {path: path.stat().st_mtime_ns for path in out.rglob("*.mcap")}
    again = sbench("run", EXAMPLES, "--arms", ARMS, "--out", out)
    assert "95 rows are there already; 1 to go" in again.stdout
    assert {path: path.stat().st_mtime_ns for path in written} == written
    assert set(out.rglob("*.mcap")) - set(written) == {lost / "bag/bag_0.mcap"}
    assert rows_of(out) == rows_of(run[0])


def test_a_context_whose_memory_was_emptied_is_done_again_with_its_queries(run, tmp_path):
    out = shutil.copytree(run[0], tmp_path / "out")
    notes = out / "episodes/tidy-b/notes/0/context/memory/notes.txt"
    written = notes.read_bytes()
    notes.write_bytes(b"")
    query = "tidy-b/notes/0/fork"
    assert "notes.txt is empty" in replay(out, query, "--verify", "--no-simulation", expect=1)
    assert "notes.txt is empty" in replay(out, query, "--fork", 1, expect=2)
    again = sbench("run", EXAMPLES, "--arms", ARMS, "--out", out).stdout
    assert "episodes/tidy-b/notes/0/context: memory/notes.txt is empty" in again
    assert "92 rows are there already; 4 to go" in again
    assert (notes.read_bytes(), rows_of(out)) == (written, rows_of(run[0]))
    replay(out, query, "--verify", "--no-simulation")


def test_other_settings_are_refused_in_a_used_folder(run):
    before = rows_of(run[0])
    refused = sbench("run", EXAMPLES, "--arms", ARMS, "--seed", 4, "--out", run[0], expect=2)
    assert "seed was 0, and is now 4" in refused.stderr
    assert rows_of(run[0]) == before


def test_containers_other_expectations_and_korean_go_through_the_graph(tmp_path):
    episode = small(id="정리")
    episode["house"]["rooms"] = {"부엌": ["countertop", "fridge"], "서재": ["desk", "drawer"]}
    episode["objects"] = {"사과": {"kind": "apple", "at": "countertop"}, "pen": {"at": "desk"}}
    episode["context"] = [
        {"say": "음식은 냉장고에 넣어 줘."},
        {"move": "사과", "to": "fridge"},
        {"close": "fridge"},
        {"move": "pen", "to": "drawer"},
        {"close": "drawer"},
    ]
    mug = {"add": {"mug": {"at": "countertop"}}, "present": "mug"}
    episode["queries"] = [
        query(id="토마토", say="이것 좀 치워 줘.", expect={"placed": {"tomato": "fridge"}}),
        {"id": "find", "say": "Pick up the pen.", "budget": 3, "expect": {"held": "pen"}},
        {"id": "open", "say": "Open the drawer.", "expect": {"open": "drawer"}},
        query(id="unknown", **mug, expect={"abstain": True}),
        query(
            id="pointed-later",
            say=["Open the drawer.", "Put this away."],
            expect={"placed": {"tomato": "fridge"}},
        ),
        {"id": "hurried", "say": "Pick up the pen.", "budget": 2, "expect": {"held": "pen"}},
    ]
    suite = write(tmp_path / "모음", episode)
    sbench("run", suite, "--arms", "notes,full-oracle", "--out", tmp_path / "결과")
    rows = rows_of(tmp_path / "결과")
    assert [row["success"] for row in rows] == [True, True, True, True, True, False] * 2
    assert (rows[5]["outcome"], rows[5]["skills"]) == ("stopped", 2)
    notes = tmp_path / "결과/episodes/정리/notes/0/context/memory/notes.txt"
    assert "음식은 냉장고에 넣어 줘." in notes.read_text("utf-8")
