"""Forks of a query that failed for one wrong note."""

import json
from types import SimpleNamespace

import pytest

from sbench_ros.replay.fork import read_edits
from sbench_ros.storage.recording import read_recording
from sbench_ros.storage.stored_run import open_run
from sbench_ros.storage.unit_folder import UnitFolder
from support.chat_server import ChatServer
from support.episodes import small, write
from support.replaying import EGG, RUN, SAMPLES, copy_of, fingerprint, replay
from support.rules_server import by_rules
from support.runs import calls_of, rows_of, sbench, served_by

QUERY = "small/notes/0/tomato"
UNIT = "episodes/small/notes/0/queries/tomato"
EPISODE = small(context=[{"say": "Put the food on the desk."}])
RIGHT, WRONG = "food on the desk", "food on the side table"


def ticks_of(run):
    return read_recording(run / UNIT / "bag", ["/agent/tick"]).of("/agent/tick")


def mishearing(body):
    return json.loads(json.dumps(by_rules(body)).replace(RIGHT, WRONG))


@pytest.fixture(scope="module")
def failure(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fork")
    with ChatServer(mishearing) as server:
        flags = [*served_by(server, folder), "--arms", "notes", "--perception", "detector"]
        sbench("run", write(folder / "suite", EPISODE), *flags, "--out", folder / "run")
    (folder / "suite/episode-0.yaml").unlink()
    return SimpleNamespace(folder=folder, run=folder / "run")


def test_the_failure_is_listed_with_its_cause_and_its_ticks(failure):
    first = replay(failure.run, "--failed").splitlines()[0]
    assert first.split()[:2] == [QUERY, rows_of(failure.run)[0]["cause"] or "undecided"]
    assert "tomato is at: side table" in first
    assert '1      0  request        ExecuteRskill {"skill": "pick"' in replay(
        failure.run, QUERY, "--ticks"
    )


def test_fixing_one_wrong_note_turns_a_failure_into_a_success(failure, tmp_path):
    run, memory, fork = failure.run, tmp_path / "memory", tmp_path / "fork"
    before = fingerprint(run)
    sbench("replay", run, QUERY, "--fork", 2, "--save-memory", memory)  # The server is gone.
    notes = (memory / "notes.txt").read_text()
    assert notes.count(WRONG) == 1
    assert "tomato" in notes  # Which it wrote during the query.
    (memory / "notes.txt").write_text(notes.replace(WRONG, RIGHT), "utf-8-sig")

    with ChatServer(by_rules, ["other"]) as server:
        flags = ["--memory", memory, "--model", "other", "--base-url", server.url, "--out", fork]
        assert "The result has changed" in sbench("replay", run, QUERY, "--fork", 2, *flags).stdout
    assert (rows_of(run)[0]["success"], rows_of(fork)[0]["success"]) == (False, True)
    assert ticks_of(fork)[0] == ticks_of(run)[0]
    calls = calls_of(fork / UNIT)
    assert [call["cached"] for call in calls] == [True, True] + [False] * (len(calls) - 2)
    assert [WRONG in json.dumps(call["request"]) for call in calls[:3]] == [True, True, False]
    assert fingerprint(run) == before

    assert (open_run(fork).is_fork, open_run(run).is_fork) == (True, False)
    assert "This is a fork" in replay(fork)
    assert "Scored again: 1" in replay(fork, "--verify", "--no-simulation")
    assert "is a fork" in sbench("run", "--out", fork, expect=2).stderr


@pytest.mark.soak
def test_a_fork_keeps_the_ledger_the_budget_and_an_earlier_forks_edit(tmp_path):
    run, first, second = (tmp_path / name for name in ("run", "first", "second"))
    flags = ["--arms", "notes", "--planner", "ledger", "--out", run]
    sbench("run", write(tmp_path / "suite", EPISODE), *flags)
    ticks = ticks_of(run)
    notes = (run / "episodes/small/notes/0/context/memory/notes.txt").read_text()
    (tmp_path / "notes.txt").write_text(notes + "[t=2] A remark of no use.\n")
    sbench("replay", run, QUERY, "--fork", 1, "--memory", tmp_path / "notes.txt", "--out", first)
    sbench("replay", first, QUERY, "--fork", len(ticks) - 2, "--out", second)
    assert ticks_of(second) == ticks
    assert rows_of(second)[0]["skills"] == rows_of(run)[0]["skills"]
    memory = {file.name: file.data for file in UnitFolder(second / UNIT).read_memory()}
    assert b"of no use" in memory["notes.txt"]
    assert "Simulated again: 1" in sbench("replay", second, "--verify").stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--fork", 0], "has ticks 1 to"),
        (["--fork", 99], "has ticks 1 to"),
        (["--memory", "x"], "--memory needs --fork"),
        (["--fork", 1, "--loop"], "--loop does not go with --fork"),
        (["--fork", 1, "--memory", "nowhere"], "no such file"),
        (["--fork", 1, "--memory", "."], "lacks 'notes.txt'"),
        (["--fork", 1, "--agent", "external"], "cannot take over"),
        (["--fork", 1, "--agent", "referense"], "the nearest is 'reference'"),
        (["--fork", 1, "--agent", "reference", "--model", "m"], "uses no model"),
        (["--fork", 1, "--agent", "reference", "--out", "run/fork"], "inside the original run"),
        (["--fork", 1, "--save-memory", "."], "not an empty folder"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(tmp_path)
    run = copy_of(RUN, tmp_path)
    before = set(tmp_path.rglob("*"))
    assert cause in replay(run, EGG, *flags, expect=2)
    assert set(tmp_path.rglob("*")) == before


def test_a_stored_forks_edits_open():
    (file,) = read_edits(SAMPLES / "fork-1")[1]
    assert (file.name, file.data.endswith(b"Eggs are food.\n")) == ("notes.txt", True)
