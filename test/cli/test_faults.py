"""Ctrl-C, and nodes that die."""

import os
import re
import signal
from pathlib import Path

import pytest

from support.episodes import query, small, write
from support.runs import children_of, is_alive, rows_of, sbench, start, wait_for


@pytest.fixture
def command(tmp_path):
    suite = write(tmp_path / "suite", small(queries=[query(id=f"q{n}") for n in range(12)]))
    return ["run", suite, "--arms", "notes", "--out", tmp_path / "out"]


@pytest.mark.parametrize(("how", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_ending_the_command_leaves_no_process_and_keeps_finished_rows(command, how, status):
    out = command[-1]
    with start(*command) as process:
        finished = wait_for(lambda: rows_of(out))
        graph = children_of(process)
        process.send_signal(how)
        output = process.communicate()[0]
    assert process.returncode == status, output
    assert "Traceback" not in output
    assert set(graph) == {"world", "reasoner", "harness"}
    wait_for(lambda: not any(map(is_alive, graph.values())), 20)
    assert rows_of(out)[: len(finished)] == finished
    assert len(rows_of(out)) < 12
    sbench(*command)
    assert [row["success"] for row in rows_of(out)] == [True] * 12


@pytest.mark.parametrize("victim", ["world", "reasoner", "harness"])
def test_a_dead_node_restarts_the_graph_and_the_unit(command, victim):
    with start(*command) as process:
        wait_for(lambda: rows_of(command[-1]))
        graph = children_of(process)
        maps = Path(f"/proc/{graph[victim]}/maps").read_text()
        segments = set(re.findall(r"/dev/shm/fast\w+_[0-9a-f]{16}", maps))
        os.kill(graph[victim], signal.SIGKILL)
        output = process.communicate()[0]
    assert process.returncode == 0, output
    assert not any(map(is_alive, graph.values()))
    assert segments
    assert not any(Path(segment).exists() for segment in segments)
    assert [(r["success"], r["privileged"]) for r in rows_of(command[-1])] == [(True, False)] * 12


def test_two_runs_cannot_write_one_folder(command):
    with start(*command) as process:
        wait_for((command[-1] / "run.json").exists)
        process.send_signal(signal.SIGSTOP)
        try:
            assert "another run is writing" in sbench(*command, expect=2).stderr
        finally:
            process.send_signal(signal.SIGINT)
            process.send_signal(signal.SIGCONT)


def test_a_folder_with_other_files_is_left_alone(command):
    command[-1].mkdir()
    (command[-1] / "thesis.tex").write_text("years of work")
    assert "neither a run nor an empty folder" in sbench(*command, expect=2).stderr
    assert [path.name for path in command[-1].iterdir()] == ["thesis.tex"]


def test_a_bad_episode_is_refused_before_anything_starts(tmp_path):
    suite = write(tmp_path / "suite", small(), small(id="other", objects={"aple": {"at": "desk"}}))
    refused = sbench("run", suite, "--out", tmp_path / "out", expect=2)
    assert "episode-1.yaml:16: objects.aple: unknown object kind 'aple'" in refused.stderr
    assert not (tmp_path / "out").exists()
