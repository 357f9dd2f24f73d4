"""What the tables say of made-up runs, read from their CSV files."""

import json
import re
import shutil
import subprocess

import pytest
from scipy import stats

from sbench_ros.episodes.unit import Cost, Usage
from sbench_ros.report.comparison import Comparison, ReportedRun
from sbench_ros.report.files import write_page
from sbench_ros.scoring.diagnosis import Diagnosis
from sbench_ros.scoring.statistics import Rate
from sbench_ros.storage.stored_run import open_run
from support.reports import arm, columns, report, row, store, table

BLIND = arm("blind", "+---", "----", "++--")
NOTES = arm("notes", "++++", "++--", "+++-")
ORACLE = arm("full-oracle", "++++", "++++", "++++", privileged=True)
HOSTILE = "=1+1 | <b>x</b> [a](http://x) \\input{y} 50% $_&#^~ 鍵\nnext"


def made(folder, rows, *flags):
    report(store(folder / "run", rows), "--pages", 0, *flags)
    return folder / "run"


def test_the_first_table_has_intervals_by_house_and_keeps_ceilings_out_of_the_headline(tmp_path):
    out = made(tmp_path, ORACLE + BLIND + NOTES)
    _, notes, oracle = table(out, "arms")
    assert (notes["Success k"], notes["Success n"], notes["Chance"]) == ("9", "12", "0.25")
    assert (float(notes["Success low"]), float(notes["Success high"])) == pytest.approx(
        Rate(9, 12, houses=((4, 4), (2, 4), (3, 4))).interval, abs=1e-6
    )
    assert (oracle["Arm"], oracle["Group"][:8]) == ("full-oracle*", "Ceilings")
    page = (out / "report.html").read_text()
    assert "notes leads blind by 50.0 points (75% against 25%)" in page
    assert "Too small" not in page


def test_holms_correction_counts_results_and_not_ceilings(tmp_path):
    out = made(tmp_path, BLIND + NOTES + arm("frames", "++--", "+---", "++--") + ORACLE)
    lines = table(out, "paired")
    assert [line["Group"] == "" for line in lines] == [True] * 3 + [False] * 3
    theirs = stats.ttest_rel([1, 0.5, 0.75], [0.25, 0, 0.5])
    assert (lines[0]["Arm"], lines[0]["Minus"], lines[0]["Difference mean"]) == (
        "notes",
        "frames",
        "0.333333",
    )
    assert (lines[1]["Minus"], lines[1]["Difference mean"]) == ("blind", "0.5")
    assert float(lines[1]["p"]) == pytest.approx(theirs.pvalue, rel=1e-4)
    least = min(lines[:3], key=lambda line: float(line["p"]))
    assert float(least["Holm's p"]) == pytest.approx(3 * float(least["p"]), rel=1e-4)


def test_errors_are_in_no_rate_and_bound_each(tmp_path):
    rows = [row("a", True, twin="b"), row("b", None, twin="a", error="dead")]
    rows += [
        row("a", False, twin="b", query="r"),
        row("b", None, twin="a", query="r", error="dead"),
    ]
    out = made(tmp_path, rows)
    assert columns(out, "arms", "Success k", "Success n", "Errors") == [("1", "2", "2")]
    bounds = columns(
        out, "errors", "Success low", "Success high", "Twin score low", "Twin score high"
    )
    assert bounds == [("0.25", "0.75", "0", "0.5")]
    assert columns(out, "error-messages", "Rows", "Message") == [("2", "dead")]
    assert "Too small" in (out / "report/tables.md").read_text()


def test_a_run_of_nothing_but_errors_has_a_report(tmp_path):
    out = made(tmp_path, arm("notes", "ee", "ee"), "--pages", "all")
    assert "No arm has a result to report." in (out / "report.html").read_text()
    assert len(list((out / "report/queries").iterdir())) == 4


def test_online_is_paired_with_executed_by_match(tmp_path):
    rows = [
        row(f"{variant}{h}{q}", sign == "+", house=f"h{h}", variant=variant, match=f"m{q}")
        for variant, houses in (("executed", ["++", "++", "+++"]), ("online", ["+-", "--", "++"]))
        for h, signs in enumerate(houses)
        for q, sign in enumerate(signs)
    ]
    found = columns(
        made(tmp_path, rows), "matched", "executed k", "online k", "Difference mean", "Queries"
    )
    assert found == [("6", "3", "-0.5", "6")]


def test_violations_induction_and_causes_are_counted(tmp_path):
    def ruled(name, success, induced, cause=None, **more):
        return row(
            name,
            success,
            diagnosis=Diagnosis(needs_rule=True, induced=induced, cause=cause, **more),
        )

    rows = [ruled("a", True, True), ruled("b", False, True, "read", model_labelled=True)]
    rows += [ruled("c", False, False, "write", misplaced="other_rule"), ruled("d", False, None)]
    rows += [
        row("e", False, subfamily="prohibition", shortfall="violation"),
        row("f", True, subfamily="prohibition"),
    ]
    rows += [row("g", True, subfamily="prohibition", chance=None)]
    out = made(tmp_path, rows)
    assert columns(out, "violations", "Violation k", "Incomplete k", "Violation n") == [
        ("1", "0", "2")
    ]
    wanted = ("Stated k", "Stated n", "Success when stated rate", "Undecided", "Model-labelled")
    assert columns(out, "induction", *wanted) == [("2", "3", "0.5", "1", "1")]
    assert columns(out, "causes", "Failures", "write", "read", "undecided") == [
        ("4", "1", "1", "2")
    ]
    assert columns(out, "wrong-places", "Another rule's destination") == [("1",)]


def test_a_context_is_paid_for_once(tmp_path):
    used = Usage(
        calls=2, cached=0, invalid=0, repaired=0, prompt_tokens=90, completion_tokens=10, seconds=1
    )
    both = {
        "usage": {"planner": used},
        "context_usage": {"writer": used},
        "cost": {"planner": Cost(usd=0.25)},
    }
    rows = [
        row("a", True, context_cost={"writer": Cost(usd=1)}, **both),
        row("a", True, query="r", **both),
    ]
    out = made(tmp_path, rows)
    assert columns(out, "cost", "Calls", "Tokens", "USD") == [("3", "150", "0.75")]
    assert columns(out, "roles", "Role", "USD") == [("planner", "0.25"), ("writer", "0.5")]


def test_lengths_of_context_are_banded_and_unknown_ones_are_not_dropped(tmp_path, capsys):
    run = store(tmp_path / "run", NOTES)
    write_page(Comparison([ReportedRun(open_run(run), context_steps={"e0": 9, "e1": 900})]), run)
    bands = (
        (run / "report.html").read_text().partition('id="distractors"')[2].partition("</table>")[0]
    )
    assert re.findall('"row">(.*?)<', bands) == ["0\N{EN DASH}9", "800 or more", "unknown"]


def test_runs_of_suites_with_more_distractors_make_one_curve_for_each_arm(tmp_path):
    suites = {"many": (40, arm("notes", "+---", "----", "----")), "few": (4, NOTES)}
    for name, (steps, rows) in suites.items():
        run = store(tmp_path / name, BLIND + rows, manifest={"suite_hash": name})
        lengths = {"e0": steps, "e1": steps + 1, "e2": steps + 2}
        closing = {"format": 1, "results": {}, "missing": 0, "context_steps": lengths}
        (run / "closing.json").write_text(json.dumps(closing))
    report(*(tmp_path / name for name in suites), "--out", tmp_path, "--pages", 0)
    assert columns(tmp_path, "distractors", "Mean steps of context", "blind k", "notes k") == [
        ("5.0 (few)", "3", "9"),
        ("41.0 (many)", "3", "1"),
    ]
    pairs = [(a.split(), b.split()) for a, b in columns(tmp_path, "paired", "Arm", "Minus")]
    others = [(a, b) for a, b in pairs if a != ["notes", "·", "few"]]  # The leader has every pair.
    assert [(a[0] == b[0]) + (a[-1] == b[-1]) for a, b in others] == [1] * 2


def test_two_models_are_compared_arm_by_arm_without_a_warning(tmp_path):
    runs = [store(tmp_path / name, BLIND + NOTES, model=name) for name in ("small", "large")]
    assert "differ" not in report(*runs, "--out", tmp_path, "--pages", 0)
    assert {(a.replace(" · ", " "), b.replace(" · ", " ")) for a, b in columns(tmp_path, "paired", "Arm", "Minus")} == {
        ("notes small", "blind small"), ("notes large", "blind large"),
        ("blind large", "blind small"), ("notes large", "notes small"),
        ("notes small", "blind large"), ("notes large", "blind small"),  # The leaders' other pairs.
    }  # fmt: skip


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 7}, "seed (0 against 7)"),
        ({"executor": "scripted"}, "executor (instant against scripted)"),
        ({"manifest": {"suite_hash": "other"}}, "episodes ("),
        ({"manifest": {"prompts_hash": "other"}}, "prompts of"),
        ({"manifest": {"format": 2}}, "run format (1 against 2)"),
    ],
)
def test_any_other_difference_between_runs_is_a_warning(tmp_path, change, named):
    runs = store(tmp_path / "a", NOTES), store(tmp_path / "b", NOTES, model="other", **change)
    assert named in report(*runs, "--out", tmp_path, "--pages", 0)
    assert named in (tmp_path / "report/tables.md").read_text()


@pytest.mark.parametrize(
    ("field", "key", "named"),
    [
        ("sources", "arms/notes", "hash of arms/notes"),
        ("servers", "model.base_url", "model.base_url of m"),
    ],
)
def test_runs_of_other_code_or_servers_are_told_apart_and_make_no_curve(
    tmp_path, field, key, named
):
    for steps, name in enumerate(("one", "two")):
        manifest = {"format": 2, "suite_hash": name, field: {key: name}}
        run = store(tmp_path / name, NOTES, manifest=manifest)
        lengths = dict.fromkeys(("e0", "e1", "e2"), steps)
        closing = {"format": 1, "results": {}, "missing": 0, "context_steps": lengths}
        (run / "closing.json").write_text(json.dumps(closing))
    said = report(tmp_path / "one", tmp_path / "two", "--out", tmp_path, "--pages", 0)
    assert f"{named} (one against two)" in said
    assert "Success against distractors" not in (tmp_path / "report/tables.md").read_text()


def test_a_subset_is_called_so(tmp_path):
    run = store(
        tmp_path / "run", NOTES, manifest={"format": 2, "subset": {"episodes": 3, "of": 244}}
    )
    report(run, "--pages", 0)
    for file in ("report.html", "report/tables.md"):
        assert "is a subset, 3 of 244 episodes" in (run / file).read_text()


def test_perceptions_are_neither_pooled_nor_paired(tmp_path):
    seeing = arm("notes", "----", "----", "----", perception="camera")
    report(
        store(tmp_path / "a", NOTES), store(tmp_path / "b", seeing), "--out", tmp_path, "--pages", 0
    )
    assert columns(tmp_path, "arms", "Arm", "Success k") == [
        ("notes · b · camera", "0"),
        ("notes · a · detector", "9"),
    ]
    assert not (tmp_path / "report/csv/paired.csv").exists()


def test_the_explorer_is_the_floor_of_as_left_and_a_fork_is_no_result(tmp_path):
    def rows(cleared, left):
        return [row("a", cleared), row("a", left, query="left", start="as_left"), row("b", True)]

    runs = [store(tmp_path / "a", rows(False, True)), store(tmp_path / "fork", rows(True, True))]
    runs.append(store(tmp_path / "b", rows(True, True), model="", agent="explorer"))
    (runs[1] / "fork.json").write_text("{}")
    report(*runs, "--out", tmp_path, "--pages", 0)
    assert columns(
        tmp_path, "as-left", "cleared k", "cleared n", "as_left k", "Explorer's floor k"
    )[0] == ("0", "1", "1", "1")
    assert "notes · m a succeeds in 67% (2/3;" in (tmp_path / "report.html").read_text()


@pytest.fixture
def hostile(tmp_path):
    rows = [*NOTES, row("x", None, error=HOSTILE), row("y", True, variant="[5]", mode=HOSTILE)]
    command = f"sbench run --base-url https://me:secret@host/v1 {HOSTILE}"
    report(store(tmp_path / "run", rows, manifest={"command": command}), "--pages", 0)
    return tmp_path / "run"


def test_text_stays_text_in_every_format(hostile):
    assert columns(hostile, "error-messages", "Message") == [("'" + HOSTILE,)]
    assert (
        r"| =1+1 \| \<b\>x\</b\> \[a\](http\://x) \\input{y} 50% \$\_\&\#^\~ 鍵 next |"
        in (hostile / "report/tables.md").read_text()
    )
    latex = (hostile / "report/tables.tex").read_text()
    assert (
        r"\textbackslash{}input\{y\} 50\% \$\_\&\#\textasciicircum{}\textasciitilde{} {[}U+9375] next"
        in latex
    )
    assert r"\input" not in latex
    assert not any(b"secret" in path.read_bytes() for path in (hostile / "report").rglob("*.*"))
    assert "secret" not in (hostile / "report.html").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(hostile):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "tables.tex"]
    done = subprocess.run(
        command, cwd=hostile / "report", capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == 0, done.stdout[-2000:]
