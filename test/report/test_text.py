"""Other people's text in what people open."""

import io
import json
import re
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.cli.terminal import exit_status, printable
from sbench_ros.core.escaping import visible
from sbench_ros.core.secrets import without_url_secrets
from support.reports import report, row, store

CONTROLS = "\x00\x07\x08\x1b\x7f\x85\x9b\r\u2028\u202e\u2066"
READABLE = "रसोई می\u200cروم 👩\u200d🍳"


def test_no_file_of_a_report_has_a_control_character_and_scripts_stay_readable(tmp_path):
    text = f"{READABLE} {CONTROLS}."
    rows = [row("a", None, error=text), row("b", False, faults=(text,), variant=text, arm="a\x1b")]
    run = store(tmp_path / "run", rows, model=f"m\ud83d{text}", manifest={"command": text})
    (memory := run / "episodes/a/notes/0/context/memory").mkdir(parents=True)
    (memory / "notes.txt").write_text(text, "utf-8")
    texts = {"terminal": report(run, "--pages", "all")}
    for file in (run / "report.html", *(run / "report").rglob("*.*")):
        texts[file.name] = file.read_bytes().decode().replace("\r\n", "\n")
    texts["list"] = "".join(
        map("".join, json.loads(re.search('id="data">(.*?)</script>', texts["report.html"])[1]))
    )
    assert {name for name, found in texts.items() if set(found) & set(CONTROLS)} == set()
    for name in ("report.html", "list", "error-messages.csv", "tables.md"):
        assert READABLE in texts[name]
        assert r"\x1b" in texts[name]


@settings(max_examples=100)
@given(st.text(st.characters(categories=["C", "Z", "L"])))
def test_a_terminal_gets_one_line_without_controls(text):
    line = printable(text)
    assert not {unicodedata.category(c) for c in line} & {"Cc", "Cs", "Zl", "Zp"}
    assert visible(line) == line


def test_a_terminal_without_a_names_letters_gets_their_escapes(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert exit_status(lambda: print(printable("र"), flush=True) or 0) == 0
    assert sys.stdout.buffer.getvalue() == b"\\u0930\n"


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("http://me:a/b@c@host/v1", "http://host/v1"),
        ("'ws://host?key=abc&api-version=1&sig=d'", "'ws://host?key=...&api-version=1&sig=...'"),
        ("http://host:8000/v1", "http://host:8000/v1"),
    ],
)
def test_a_url_is_shown_without_its_secrets(url, shown):
    assert without_url_secrets(f"at {url} by a@b") == f"at {shown} by a@b"
