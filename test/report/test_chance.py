"""A rate and the chance beside it cover the same queries."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.report.closing_table import closing_table
from sbench_ros.scoring.statistics import summarise
from support.reports import arm, columns, report, row, store

CHOICE = {"arm": "blind", "subfamily": "prohibition", "variant": "choice"}
# A guess wins one twin, and the sibling that forbids nothing.
SIBLINGS = [
    row("a", True, twin="b", chance=0.5, **CHOICE),
    row("b", False, twin="a", chance=0.5, **CHOICE),
    row("c", True, chance=None, **CHOICE),
]


def made(folder, rows, **settings):
    report(store(folder / "run", rows, **settings), "--pages", 0)
    return folder / "run"


def test_a_guess_is_reported_at_chance(tmp_path):
    out = made(tmp_path, SIBLINGS)
    assert columns(out, "arms", "Success n", "Chance", "Twin chance") == [("3", "", "0.25")]
    for name in ("family", "subfamily", "mode", "variant", "start"):
        assert columns(out, name, "blind n", "Chance", "blind chance") == [("3", "", "")]
    lines = columns(out, "chance", "Queries", "Chance", "blind rate")
    assert lines[:2] == [("all", "0.5", "0.5"), ("twin pairs", "0.25", "0")]
    assert ("prohibition: choice", "0.5", "0.5") in lines


def test_the_closing_table_has_a_line_for_the_queries_with_a_chance():
    table, _ = closing_table(SIBLINGS + arm("notes", "+-"))
    success, chance = (list(table.columns[index].cells) for index in (1, 3))
    assert (success, chance) == (["2/3", "1/2", "1/2"], ["-", "50%", "25%"])


def test_arms_that_scored_other_queries_share_no_chance_and_are_ranked_on_the_same(tmp_path):
    rows = [row("easy", True, chance=0.5), row("hard", False, chance=0.1)]
    rows += [row("easy", True, chance=0.5, arm="frames"), row("hard", None, arm="frames")]
    out = made(tmp_path, rows)
    assert columns(out, "family", "Chance", "notes chance", "frames chance") == [("", "0.3", "0.5")]
    page = (out / "report.html").read_text()
    assert "frames and notes tie at 100% on the queries that they share." in page
    assert not (out / "report/csv/chance.csv").exists()


@settings(max_examples=50)
@given(st.lists(st.tuples(*[st.sampled_from([None, 0, 0.25, 1])] * 2), min_size=1, max_size=4))
def test_a_chance_is_given_only_if_every_query_has_one(pairs):
    rows = [
        row(name, True, twin=twin, query=str(index), chance=chance)
        for index, pair in enumerate(pairs)
        for name, twin, chance in zip("ab", "ba", pair, strict=True)
    ]
    [found] = summarise(rows)
    if any(None in pair for pair in pairs):
        assert (found.chance, found.twin_chance) == (None, None)
    else:
        assert found.chance == pytest.approx(sum(map(sum, pairs)) / len(rows))
        assert found.twin_chance == pytest.approx(sum(a * b for a, b in pairs) / len(pairs))


def test_an_explorer_that_lacks_some_of_the_queries_is_no_floor(tmp_path):
    starts = [{"query": "cleared"}, {"query": "left", "start": "as_left"}]
    rows = [row(episode, True, **start) for episode in "ab" for start in starts]
    runs = store(tmp_path / "a", rows), store(tmp_path / "b", rows[:2], model="", agent="explorer")
    report(*runs, "--out", tmp_path, "--pages", 0)
    assert columns(tmp_path, "as-left", "as_left n", "Explorer's floor n") == [("2", "0")]


def test_lengths_that_are_known_only_for_failures_make_no_bands(tmp_path):
    run = store(tmp_path / "run", arm("notes", "--", "++"), bags="failed")
    closing = {"format": 1, "results": {}, "missing": 0, "context_steps": {"e0": 3}}
    (run / "closing.json").write_text(json.dumps(closing))
    report(run, "--pages", 0)
    assert columns(run, "distractors", "Steps of context", "notes rate") == [("unknown", "0.5")]
