"""What `sbench run` prints of long contexts, and of many queries."""

from types import SimpleNamespace

from typer.testing import CliRunner

from sbench_ros.cli import _progress
from sbench_ros.cli._app import app
from sbench_ros.storage.step_count import StepCount
from support.episodes import query, small, write

UNIT = SimpleNamespace(meta=SimpleNamespace(episode="life"), arm="notes")


def test_off_a_terminal_a_context_gets_a_line_now_and_then(monkeypatch, capsys):
    now = [0]
    monkeypatch.setattr(_progress, "time", SimpleNamespace(monotonic=lambda: now[0]))
    bars = _progress.ProgressBars()
    bars._bars.get_time = lambda: now[0]
    with bars.rows(0, 1), bars.context(UNIT, 1000) as on_count:
        for now[0] in range(1, 70):
            on_count(StepCount(10 * now[0], is_played=now[0] > 40))
    assert capsys.readouterr().err.splitlines() == [
        "300/1000 steps, recording life, notes, about 0:01:10 left",
        "600/1000 steps, only writing life, notes, about 0:00:40 left",
    ]


def test_a_dry_run_counts_many_queries_and_names_a_few(tmp_path):
    many = small(id="many", queries=[query(id=f"q{n}", budget=20 + n) for n in range(13)])
    suite = write(tmp_path / "suite", many, small(queries=[query(budget=9)]))
    flags = ["--arms", "blind", "--dry-run", "--out", str(tmp_path / "out")]
    lines = CliRunner().invoke(app, ["run", str(suite), *flags]).stdout.splitlines()
    assert "many: 13 queries (20 to 32), after 2 steps" in lines
    assert "small: tomato (9)" in lines
