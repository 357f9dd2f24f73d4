"""What the report keeps apart: versions, channels, and the two findings of Routine."""

import shutil

import pytest

from sbench_ros.episodes.resolved import Expectation
from sbench_ros.report.closing_table import closing_table
from sbench_ros.report.expected import checks
from sbench_ros.report.failures import MEANINGS
from sbench_ros.scoring.diagnosis import CAUSES, Diagnosis
from support.replaying import replay, write_rows
from support.reports import SAMPLE, arm, columns, report, row, store
from support.runs import rows_of

CORE = {"suite": "core", "suite_version": 2}


def page_of(out):
    return (out / "report.html").read_text()


@pytest.mark.parametrize(
    ("other", "labels"),
    [({"scoring": 1}, ("scoring 2", "scoring 1")), ({"suite_version": 3}, ("core v2", "core v3"))],
)
@pytest.mark.parametrize("is_one_run", [True, False])
def test_versions_are_neither_pooled_nor_compared(tmp_path, other, labels, is_one_run):
    first = arm("notes", "++", "++", **CORE)
    second = arm("notes", "--", "-+", repeat=1, **CORE | other)
    parts = [first + second] if is_one_run else [first, second]
    runs = [store(tmp_path / f"run{n}", rows) for n, rows in enumerate(parts)]
    assert "neither pooled nor compared" in report(*runs, "--out", tmp_path, "--pages", 0)
    found = columns(tmp_path, "arms", "Arm", "Success k")
    assert [(name.rpartition(" · ")[2], k) for name, k in found] == [
        *zip(labels, "41", strict=True)
    ]
    assert not (tmp_path / "report/csv/paired.csv").exists()
    assert " leads " not in page_of(tmp_path).partition("<main>")[0]
    assert "since their versions differ" in page_of(tmp_path)


def test_episodes_of_a_named_suite_are_not_paired_with_others_of_the_same_id(tmp_path):
    runs = (
        store(tmp_path / "a", arm("notes", "++", "++", **CORE)),
        store(tmp_path / "b", arm("notes", "--", "--")),
    )
    report(*runs, "--out", tmp_path, "--pages", 0)
    assert not (tmp_path / "report/csv/paired.csv").exists()


def test_the_suite_and_the_scoring_version_are_named(tmp_path):
    report(run := store(tmp_path / "run", arm("notes", "+-", **CORE)))
    assert "<dt>Suite</dt><dd>core v2</dd>" in page_of(run)
    assert "Suite: core v2. Scoring version: 2." in (run / "report/tables.md").read_text()


def test_a_ceiling_is_scored_only_on_the_channels_that_it_logs(tmp_path):
    channels = {
        "heard": True,
        "heard and done": True,
        "seen in passing": False,
        "done and seen at a stop": False,
    }
    rows = [
        row(f"e{n}", is_logged or name == "full-oracle", arm=name, privileged=True, channel=channel)
        for name in ("textlog-oracle", "full-oracle")
        for n, (channel, is_logged) in enumerate(channels.items())
    ]
    run = store(tmp_path / "run", rows)
    assert "are in no table: 2." in report(run, "--pages", 0)
    assert columns(run, "arms", "Success k", "Success n") == [("2", "2"), ("4", "4")]
    found = columns(run, "channel", "Channel of evidence", "textlog-oracle* n", "full-oracle* n")
    assert set(found) == {(channel, str(int(logged)), "1") for channel, logged in channels.items()}
    table, notes = closing_table(rows)
    assert list(table.columns[1].cells) == ["2/2", "4/4"]
    assert "are in no table: 2." in " ".join(notes)


def test_a_ceiling_with_none_of_the_evidence_has_no_score(tmp_path):
    rows = arm("textlog-oracle", "--", privileged=True, channel="seen in passing")
    report(run := store(tmp_path / "run", rows))
    assert columns(run, "arms", "Success n") == [("0",)]
    assert not closing_table(rows)[0].rows


def test_the_evidence_and_the_rule_are_counted_apart(tmp_path):
    findings = [
        (True, False, True),
        (True, False, False),
        (False, False, False),
        (None, True, True),
    ]
    rows = [
        row(f"e{n}", won, diagnosis=Diagnosis(needs_rule=True, has_evidence=kept, induced=stated))
        for n, (kept, stated, won) in enumerate(findings)
    ]
    said = report(run := store(tmp_path / "run", rows), "--pages", 0)
    assert columns(run, "evidence", "In memory k", "In memory n", "Undecided") == [("2", "3", "1")]
    assert columns(run, "induction", "Stated k", "Stated n") == [("1", "4")]
    assert all("sbench diagnose" in text for text in (said, page_of(run)))


def test_every_cause_has_a_meaning_and_a_colour(tmp_path):
    rows = [row(cause, False, diagnosis=Diagnosis(cause=cause)) for cause in CAUSES]
    report(run := store(tmp_path / "run", rows), "--pages", 0)
    page = page_of(run)
    assert all(f'<i class="{cause}">' in page for cause in CAUSES)
    colours = {page.partition(f".{cause} {{ color: ")[2].partition(";")[0] for cause in MEANINGS}
    assert len(colours - {""}) == len(CAUSES) + 1
    assert "sbench diagnose" not in page


def test_a_fetch_is_worded_by_the_rows_own_rules():
    old, new = (
        next(checks(Expectation(held="mug"), row("a", True, scoring=n), [])) for n in (1, 2)
    )
    assert (old.expected, "or set down" in new.expected) == ("picked up, and held", True)


@pytest.mark.parametrize(("stored", "shown"), [("control", "control"), (None, "undecided")])
def test_an_old_failure_that_todays_rules_would_pass_keeps_its_verdict(tmp_path, stored, shown):
    run = shutil.copytree(SAMPLE, tmp_path / "run")
    write_rows(
        run, [rows_of(run)[0] | {"success": False, "cause": stored, "faults": ["over budget"]}]
    )
    report(run)
    assert columns(run, "causes", "Failures", shown) == [("1", "1")]
    listed = replay(run)
    assert listed.split()[1] == shown
    assert "by scoring version 1" in listed
    assert "sbench diagnose" not in listed
