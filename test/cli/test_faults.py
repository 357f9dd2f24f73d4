"""Ctrl-C, and folders that a run must refuse. test_ordeals.py has the other faults."""

import signal

import pytest

from sbench_ros.runner.planning import make_plan
from sbench_ros.storage.run_folder import check_folder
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


def test_a_run_killed_while_it_wrote_its_first_file_is_no_foreign_folder(command):
    command[-1].mkdir()
    (command[-1] / ".run.json.tmp").write_text('{"form')
    assert not check_folder(make_plan(None, command[-1], episodes=[str(command[1])]))


def test_a_bad_episode_is_refused_before_anything_starts(tmp_path):
    suite = write(tmp_path / "suite", small(), small(id="other", objects={"aple": {"at": "desk"}}))
    refused = sbench("run", suite, "--out", tmp_path / "out", expect=2)
    assert "episode-1.yaml:16: objects.aple: unknown object kind 'aple'" in refused.stderr
    assert not (tmp_path / "out").exists()
