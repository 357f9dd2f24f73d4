"""Stored runs and their bags: whole, damaged, cut off and thinned out."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rosbags.highlevel import AnyReader

from sbench_ros.core.errors import InputError
from sbench_ros.replay.bag_recovery import recover
from sbench_ros.storage.bag import STORAGE, load_bag, read_bag
from sbench_ros.storage.recording import SCORED, BagError, read_recording
from sbench_ros.storage.stored_run import id_of, open_run
from sbench_ros.validation import _recording as validation
from support.episodes import small, write
from support.replaying import EGG, RUN, UNIT, copy_of, replay, rewrite_bag, write_rows
from support.runs import rows_of, sbench

CONTENT = (RUN / UNIT / "bag" / STORAGE).read_bytes()
WHOLE = load_bag(RUN / UNIT / "bag").messages


def message_ends():
    ends, at = [], 0
    for _, time_ns, data in WHOLE:
        tail = time_ns.to_bytes(8, "little") + data
        ends.append(at := CONTENT.index(tail, at) + len(tail))
    return ends


ENDS = message_ends()


@pytest.fixture
def run(tmp_path):
    return copy_of(RUN, tmp_path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"success": "perhaps"}, "success"),
        ({"success": None}, "needs true or false"),
        ({"format": 2}, "reads format 1, not 2"),
        ({"episode": ".."}, "cannot name an episode"),
        ({"query": "q" * 300}, "cannot name an episode"),
        ({"cost": {"planner": {"usd": float("inf")}}}, "must be numbers from 0 up"),
    ],
)
def test_a_damaged_row_is_named_and_the_rest_is_used(run, change, cause):
    first, *others = rows_of(run)
    write_rows(run, [first | change, *others])
    stored = open_run(run)
    (problem,) = stored.problems
    assert "results.jsonl:1: skipped" in problem
    assert cause in problem
    assert [row.arm for row in stored.rows] == [row["arm"] for row in others]


def test_a_servers_words_cannot_command_the_terminal(run):
    error = {"status": "error", "success": None, "query": "other", "error": "a\x1b[2Jb"}
    write_rows(run, [rows_of(run)[0] | error])
    assert r"a\x1b[2Jb" in replay(run, "--failed")
    assert r"a\x1b[2Jb" in replay(run, "sample/notes/0/other", expect=2)


def test_half_a_last_line_loses_no_other(run):
    with (run / "results.jsonl").open("ab") as file:
        file.write(b'{"format":1,"episode":"\xff')
    stored = open_run(run)
    assert (id_of(stored.rows[0]), len(stored.rows), len(stored.problems)) == (EGG, 3, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 4}', "format 1 to 3, not 4"),
        ("[", "damaged"),
        ("[]", "damaged"),
        (None, "not a run"),
    ],
)
def test_what_is_no_run_of_ours_is_refused(tmp_path, text, cause):
    if text:
        (tmp_path / "run.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        open_run(tmp_path)


def test_only_the_topics_asked_for_are_decoded():
    recording = read_recording(RUN / UNIT / "bag", ["/agent/tick"])
    assert {message.topic for message in recording.messages} == {"/agent/tick", "/oracle/brief"}
    assert [tick.tool for tick in recording.of("/agent/tick") if tick.tool] == [
        "ExecuteRskill",
        "Done",
    ]
    assert (recording.unit.query.id, recording.damage) == ("egg", "")
    with pytest.raises(BagError, match="nowhere"):
        read_recording(RUN / "nowhere")


@settings(max_examples=20)
@given(
    st.integers(0, len(CONTENT) - 1) | st.sampled_from([e + d for e in ENDS for d in (-1, 0, 1)])
)
@example(0)
@example(len(CONTENT) - 1)
def test_every_reader_recovers_a_killed_bag_up_to_its_last_whole_message(cut):
    kept = WHOLE[: sum(end <= cut for end in ENDS)]
    with tempfile.TemporaryDirectory() as name:
        (bag := Path(name) / "bag").mkdir()
        (bag / STORAGE).write_bytes(CONTENT[:cut])

        assert [(topic, *rest) for topic, _, *rest in read_bag(bag)] == kept
        recording = read_recording(bag)
        assert recording.damage == f"{bag} is cut short"
        assert len(recording.messages) == sum(m[0] in (*SCORED, "/oracle/brief") for m in kept)
        pairs = min(len(recording.of("/observation")), len(recording.of("/oracle/state")))
        assert len(validation.read_history(bag).moments) == pairs

        list(recover(bag, whole := Path(name) / "whole"))
        with AnyReader([whole]) as reader:
            assert [(c.topic, at, bytes(data)) for c, at, data in reader.messages()] == kept


def test_the_unfinished_unit_of_a_killed_run_is_recovered_by_a_command(run, tmp_path):
    assert "Every bag is whole" in replay(run, "--recover", "--out", tmp_path / "out")
    (bag := run / ".partial/bag").mkdir(parents=True)
    (bag / STORAGE).write_bytes(CONTENT[: ENDS[20] + 5])
    assert "Its 21 whole messages" in replay(run, "--recover", "--out", tmp_path / "out")
    whole = load_bag(tmp_path / "out/partial/bag")
    assert (whole.messages, whole.damage) == (WHOLE[:21], "")
    assert "not an empty folder" in replay(run, "--recover", "--out", tmp_path / "out", expect=2)


def test_one_changed_byte_of_a_picture_is_noticed(run):
    rewrite_bag(bag := run / UNIT / "bag", lambda _, data: data)
    content = bytearray((bag / STORAGE).read_bytes())
    content[content.index(b"JFIF") + 900] ^= 1
    (bag / STORAGE).write_bytes(content)
    assert read_recording(bag).damage == f"{bag} is corrupt"


@pytest.mark.soak
def test_a_run_that_keeps_failures_only_resumes_and_verifies(tmp_path):
    out = tmp_path / "out"
    command = ["run", write(tmp_path / "suite", small()), "--arms", "notes,blind", "--out", out]
    sbench(*command, "--bags", "failed")
    rows = rows_of(out)
    assert [(row["success"], bool(row["bag"])) for row in rows] == [(True, False), (False, True)]
    assert {bag.parts[-4] for bag in out.glob("episodes/*/*/*/context/bag")} == {"blind"}
    assert "0 to go" in sbench(*command).stdout
    assert rows_of(out) == rows
    assert "Not fully checked: 1" in replay(out, "--verify", "--no-simulation")
    assert "only those of failures" in replay(out, "small/notes/0/tomato", expect=2)
    shutil.rmtree(out / rows[1]["bag"])
    replay(out, "--verify", "--no-simulation", expect=1)
