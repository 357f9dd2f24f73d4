"""The tables and charts of lives, on made-up runs."""

import json

from support.reports import arm, columns, report, row, store, table


def life(steps, suite, houses=3, name="notes", anchor_wins=True):
    """In each house: an anchor, a query that was recalled, one that was not, and one unanswerable."""
    queries = {
        "whose-anchor": (anchor_wins, {"anchor": True, "age": steps - 50, "recalled": anchor_wins}),
        "latest-1": (True, {"age": 29, "rivals": 11, "recalled": True}),
        "latest-2": (False, {"age": 30, "recalled": None}),
        "unknown-1": (True, {"evidence": None, "rivals": None}),
    }
    alike = {"suite": suite, "suite_version": 1, "arm": name, "evidence": (3,), "rivals": 0}
    return [
        row(
            f"life{steps}-{house}",
            success,
            house=f"h{house}",
            query=query,
            ability=query.partition("-")[0],
            context_steps=steps + 10 * house,
            **alike | fields,
        )
        for house in range(houses)
        for query, (success, fields) in queries.items()
    ]


def stored(folder, rows, **settings):
    manifest = {"suite_hash": folder.name.encode().hex().ljust(64, "0")}
    return store(folder, rows, manifest=manifest, **{"memory_budget": 2000} | settings)


def three_lengths(folder, **month):
    return [
        stored(folder / "day", life(150, "life-day"), limit=6),
        stored(folder / "month", life(4000, "life-month", 2, anchor_wins=False), **month),
        stored(folder / "week", life(1000, "life-week")),
    ]


def test_three_lengths_make_one_curve_of_the_anchors_in_the_houses_that_they_share(tmp_path):
    said = report(*three_lengths(tmp_path), "--out", out := tmp_path / "out", "--pages", 0)
    assert columns(out, "length", "Mean length", "notes k", "notes n") == [
        ("160 steps (life-day v1)", "2", "2"),
        ("1,010 steps (life-week v1)", "2", "2"),
        ("4,005 steps (life-month v1)", "0", "2"),
    ]
    assert "The runs differ" not in said
    assert "not all have the same queries" not in said
    page = (out / "report.html").read_text()
    assert "In lives of 4,005 steps, notes · month succeeds in 50%" in page
    assert "Only the anchor queries" in page
    assert page.count('aria-label="Success against age in steps"') == 3
    assert page.count('aria-label="Success against mean length"') == 1
    assert "Distractors" not in page
    whose = [line for line in table(out, "ability") if line["Ability"] == "whose"]
    assert [(line["notes k"], line["notes n"]) for line in whose] == [("3", "3")] * 2 + [("0", "2")]
    assert "tab:length" in (out / "report/tables.tex").read_text()


def test_lengths_that_were_run_otherwise_are_not_one_curve(tmp_path):
    runs = three_lengths(tmp_path, memory_budget=8000)
    said = report(*runs, "--out", out := tmp_path / "out", "--pages", 0)
    assert "model or planner: memory_budget (2000 against 8000)." in said
    assert [n for (n,) in columns(out, "length", "notes · month n")] == ["0", "0", "2"]


def test_one_run_of_two_lengths_is_kept_apart_in_the_tables_of_lives(tmp_path):
    run = stored(tmp_path / "run", life(150, "own") + life(300, "own"))
    assert "Only the tables of lives keep them apart" in report(run, "--pages", 0)
    groups = [group for (group,) in columns(run, "recall", "Group")]
    assert groups == ["Lives of 160 steps (own v1)", "Lives of 310 steps (own v1)"]


def test_ages_and_rivals_are_in_bands_without_the_queries_that_have_none(tmp_path):
    report(run := stored(tmp_path / "run", life(150, "life-day")), "--pages", 0)
    dash = "\N{EN DASH}"
    assert columns(run, "age", "Age in steps", "notes k", "notes n") == [
        (f"0{dash}29", "3", "3"),
        (f"30{dash}99", "0", "3"),
        (f"100{dash}299", "3", "3"),
    ]
    assert columns(run, "rivals", "Rival steps", "notes n") == [("0", "6"), (f"11{dash}20", "3")]


def test_recall_needs_a_budget_and_stamps_and_giving_none_for_once_is_a_failure(tmp_path):
    silent = [r.model_copy(update={"recalled": None}) for r in life(150, "s", name="blind")]
    rows = life(150, "s") + silent
    wanted = ("Arm", "Budget in tokens", "Evidence recall k", "Evidence recall n")
    wanted += ("Success if recalled rate", "Success if not rate")
    report(run := stored(tmp_path / "run", rows), "--pages", 0)
    assert columns(run, "recall", *wanted) == [
        ("notes", "2000", "6", "9", "1", "0"),
        ("blind", "2000", "0", "0", "", ""),
    ]
    report(run := stored(tmp_path / "free", rows, memory_budget=None), "--pages", 0)
    assert columns(run, "recall", *wanted)[0] == ("notes", "", "0", "0", "", "")


def test_a_memorys_size_has_its_frames_and_an_empty_one_has_a_place_in_the_chart(tmp_path):
    run = stored(tmp_path / "run", life(150, "s", 1) + life(150, "s", 1, "blind"))
    for name in ("notes", "blind"):
        (memory := run / f"episodes/life150-0/{name}/0/context/memory").mkdir(parents=True)
        (memory / "memory.json").write_text("{}")
    context, digest = run / "episodes/life150-0/notes/0/context", "a" * 64
    (context / "memory/notes.txt").write_bytes(bytes(500))
    (context / "memory-frames.json").write_text(json.dumps({"frames": {"1.jpg": digest}}))
    (run / "frames").mkdir()
    (run / f"frames/{digest}.jpg").write_bytes(bytes(20_000))
    report(run, "--pages", 0)
    sizes = columns(run, "memory-size", "Arm", "Bytes", "Bytes of frames")
    assert sizes == [("notes", "20500", "20000"), ("blind", "0", "0")]
    page = (run / "report.html").read_text()
    assert all(text in page for text in (">empty<", ">100 kB<", "at 20.5 kB"))


def test_a_run_without_lives_has_none_of_their_tables(tmp_path):
    rows = arm("notes", "++", "+-", context_steps=20, age=3, evidence=(1,), recalled=True)
    report(run := stored(tmp_path / "run", rows), "--pages", 0)
    names = {path.stem for path in (run / "report/csv").iterdir()}
    assert not names & {"ability", "length", "age", "rivals", "recall", "memory-size"}
    assert "Lives" not in (run / "report.html").read_text()
