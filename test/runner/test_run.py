"""A run that is started from Python, and how it closes."""

import os
from contextlib import nullcontext
from unittest.mock import patch

from sbench_ros.runner.planning import make_plan
from sbench_ros.runner.run import run_locally
from support.episodes import query, small, write
from support.runs import sbench


class Listener:
    def __init__(self):
        self.told, self.rows = [], []

    def tell(self, text):
        self.told.append(text)

    def progress(self, done, missing):
        return nullcontext(self.rows.append)

    def context_progress(self, unit, steps):
        return nullcontext(lambda count: None)


def test_python_starts_a_run_and_a_report_that_cannot_be_written_does_not_fail_it(tmp_path):
    suite, out = (
        write(tmp_path / "suite", small(queries=[query(), query(id="again")])),
        tmp_path / "out",
    )
    sbench("run", suite, "--arms", "notes", "--out", out)
    sbench("report", out)
    next(out.glob("episodes/*/*/*/queries/again/verdict.json")).unlink()
    assert "out of date" in sbench("run", suite, "--arms", "notes", "--out", out).stdout

    (out / "report.html").unlink()
    (out / "report.html").mkdir()
    next(out.glob("episodes/*/*/*/queries/again/verdict.json")).unlink()
    listener = Listener()
    with patch.dict(os.environ):
        result = run_locally(
            make_plan(None, out, episodes=[str(suite)], arms="notes"), "", listener
        )
    assert [row.query for row in listener.rows] == ["again"]
    assert [row.success for row in result.rows] == [True, True]
    assert "report.html" in result.report_error
    assert "1 rows are there already" in listener.told[0]
