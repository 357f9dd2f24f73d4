"""`sbench report` on a stored run with bags, whole and damaged."""

import json
import shutil

import pytest

from support.reports import SAMPLE, arm, columns, report, row, store

FAILED = "episodes/sample/frames/0/queries/egg/bag"


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "run")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def pages(run, pattern="*"):
    return sorted((run / "report/queries").glob(pattern))


def test_a_stored_run_is_reported_whole_and_left_as_it_was(run):
    before = contents(run)
    said = report(run)
    assert "sbench:" not in said
    assert len(pages(run)) == len((run / "results.jsonl").read_text().splitlines())
    first = contents(run)
    assert first.items() >= before.items()
    assert {path.relative_to(run).parts[0] for path in first.keys() - before.keys()} == {
        "report",
        "report.html",
    }
    report(run)
    assert contents(run) == first


def test_a_damaged_row_is_named_and_the_rest_is_used(run):
    with (run / "results.jsonl").open("r+") as file:
        file.write("{{{")
    assert "results.jsonl:1: skipped" in report(run)
    assert "results.jsonl:1: skipped" in (run / "report.html").read_text()
    assert ("frames",) in columns(run, "arms", "Arm")


@pytest.mark.parametrize("kept", [None, 0, 0.5])
def test_a_damaged_bag_is_named_and_its_query_keeps_a_page(run, kept):
    file = run / FAILED / "bag_0.mcap"
    if kept is None:
        shutil.rmtree(file.parent)
    else:
        file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    assert FAILED in report(run)
    (page,) = pages(run, "sample-frames-*")
    assert FAILED in page.read_text()
    assert "egg is at: side table in kitchen" in page.read_text()


def test_a_bag_whose_names_disagree_is_named(run):
    file = run / FAILED / "bag_0.mcap"
    file.write_bytes(file.read_bytes().replace(b'"placed":{"egg"', b'"placed":{"eel"'))
    assert FAILED in report(run)
    assert ("frames", "1") in columns(run, "causes", "Arm", "undecided")


def test_the_bag_of_a_success_may_have_been_dropped(run):
    for bag in list(run.glob("episodes/sample/notes/**/bag")):
        shutil.rmtree(bag)
    assert "sbench:" not in report(run)
    assert "was not kept" in pages(run, "sample-notes-0-*")[0].read_text()


def test_failures_of_every_arm_get_pages_first_and_others_on_demand(tmp_path):
    run = store(tmp_path / "run", arm("blind", "-" * 20) + arm("notes", "+" * 19 + "-"))
    assert "4 of 40 queries have a page" in report(run, "--pages", 3, "--query", "*/notes/0/q7")
    assert [page.name[:-14] for page in pages(run)] == [
        "e0-blind-0-q0",
        "e0-notes-0-q0",
        "e0-notes-0-q19",
        "e0-notes-0-q7",
    ]


def test_where_the_failures_fit_each_has_a_page_and_then_their_other_arms(tmp_path):
    run = store(tmp_path / "run", arm("blind", "++-+-") + arm("notes", "+++++"))
    report(run, "--pages", 3)
    names = [page.name[:-14] for page in pages(run)]
    assert names == ["e0-blind-0-q2", "e0-blind-0-q4", "e0-notes-0-q2"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--pages", "some"], "--pages: expected a whole number or all"),
        (["--pages", "-1"], "--pages: expected a whole number or all"),
        (["--query", "nothing"], "--query: no EPISODE/ARM/REPEAT/QUERY matches 'nothing'"),
        (["--base-url", "http://127.0.0.1:1/v1"], "--judge-model"),
        (["no-such-run"], "there is no such folder"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(run, flags, cause):
    before = contents(run)
    assert cause in report(run, *flags, expect=2)
    assert contents(run) == before


def test_a_newer_format_is_refused(run):
    manifest = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(json.dumps(manifest | {"format": 4}))
    assert "reads runs of format 1 to 3, not 4" in report(run, expect=2)


@pytest.mark.parametrize(
    "name", ["report.html", "report", "report/thesis.tex", "report/csv/mine.csv"]
)
def test_a_users_own_files_are_never_replaced(run, tmp_path, name):
    out = tmp_path / "out"
    if "/" in name:
        report(run, "--out", out, "--pages", 0)
    out.mkdir(exist_ok=True)
    (out / name).write_text("mine")
    assert "move it" in report(run, "--out", out, expect=2)
    assert (out / name).read_text() == "mine"


def test_a_querys_page_does_not_round_a_small_chance_to_none(tmp_path):
    run = store(tmp_path / "run", [row("e", False, chance=0.0002)])
    report(run)
    (page,) = (run / "report/queries").rglob("*.html")
    assert "&lt;1%" in page.read_text(encoding="utf-8")
