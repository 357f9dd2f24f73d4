import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from sbench_ros.cli._app import app
from support.runs import sbench

SAMPLES = Path(__file__).parents[1] / "samples"
UNITS = SAMPLES / "format-1/run/episodes/sample"
SECTIONED = SAMPLES / "memory-1/sectioned"
FILES = [*UNITS.glob("*/0/context/memory/*"), *SAMPLES.glob("memory-1/*/*")]


def shown(path, expect=0):
    result = CliRunner().invoke(app, ["memory", "show", str(path)], catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result.output


def test_a_folder_shows_the_file_its_archive_and_the_graph():
    out = sbench("memory", "show", SECTIONED).stdout
    assert "    0.80  000026  current  Knock,\\nthen wait for C:\\new\n" in out
    assert out.count("lessons  0.50  000026  current  Knock first") == 1
    assert "red sock (oc6e848), in the closed drawer (r976944), in the study" in out
    assert "bathroom <> study" in out
    assert "`Water the fern`" in out


@pytest.mark.parametrize("file", sorted(FILES), ids=lambda file: file.name)
def test_every_stored_file_is_shown_under_any_name(file, tmp_path):
    body = shown(file).partition("\n")[2]
    assert body.strip()
    if file.name not in ("memory.json", "writer.json", "frames.json"):
        copy = shutil.copy(file, tmp_path / "copy")
        assert shown(copy).split("\n")[1:3] == body.split("\n")[:2]


def test_a_units_folder_shows_its_memory():
    assert "[t=1] kitchen: frame-000.jpg\n" in shown(UNITS / "frames/0/context")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(encoding, tmp_path):
    (file := tmp_path / "MEMORY.md").write_bytes("## lessons\r\n- 수건\r\n".encode(encoding))
    assert "current  수건\n" in shown(file)


def test_a_users_arm_has_its_files_shown_and_cannot_drive_the_terminal(tmp_path):
    shutil.copy(SECTIONED / "memory.json", tmp_path)
    (tmp_path / "diary.md").write_text("\x1b[2Jhello")
    (tmp_path / "index.bin").write_bytes(b"\x80\x81")
    assert "  \\x1b[2Jhello\n" in (out := shown(tmp_path))
    assert "2 bytes, not text" in out


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("gone.txt", None, "No such file"),
        ("", None, "is not a memory folder"),
        ("episode.yaml", b"format: 1", "is not a memory file"),
        ("MEMORY.md", b"## lessons\nprose", "MEMORY.md, line 2: 'prose' is not an entry"),
        ("MEMORY.md", b"## lessons\n- caf\xe9", "MEMORY.md:2: not UTF-8 text"),
        ("MEMORY.md.archive.jsonl", b"\n{", "line 2: '{' is not JSON"),
        ("graph.json", b'{"format": 1, "rooms": 3}', "graph.json: rooms:"),
        ("graph.json", b"[]", "key 'format'"),
        ("frames.json", b'[{"file": 1}]', "file, t and room"),
        ("memory.json", b'{"format": 2}', "reads format 1, not 2"),
        ("frame-000.jpg", b"\xff\xd8", "damaged"),
    ],
)
def test_bad_input_is_named(name, data, cause, tmp_path):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    assert cause in shown(tmp_path / name, expect=2)


def test_a_runs_folder_is_answered_with_the_memories_in_it():
    assert "frames/0/context/memory" in shown(UNITS, expect=2)
