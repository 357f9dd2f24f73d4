"""`sbench validate` on the real graph: one suite with planted defects, beside a sound pair."""

import re
import signal
from pathlib import Path

import pytest

from support.episodes import write
from support.runs import is_alive, sbench, start, wait_for

HOUSE = {
    "seed": 5,
    "rooms": {
        "kitchen": ["countertop"],
        "hall": ["side table", "sofa"],
        "study": ["desk", "fridge"],
    },
}


def twins(name, family, make, *answers):
    ids = (name, f"{name}-twin")
    return [
        {"format": 1, "id": ours, "twin": theirs, "family": family, "house": HOUSE} | make(answer)
        for ours, theirs, answer in zip(ids, reversed(ids), answers, strict=True)
    ]


def put_away(name, kind, home, objects, /, **changes):
    return {
        "id": name,
        "clear": list(objects),
        "add": {kind: {"at": "countertop"}},
        "present": kind,
        "say": "Put this away.",
        "expect": {"placed": {kind: home}},
    } | changes


def sound(home):
    """The rule is seen on the way through the hall."""
    objects = {"apple": {"at": home}, "banana": {"at": home}}
    query = put_away("tomato", "tomato", home, objects, variant="observed")
    return {"objects": objects, "context": [{"go": "study"}], "queries": [query]}


def placement(home):
    """In one twin a shirt lies where clothes do not go."""
    objects = {"apple": {"at": "countertop"}, "shirt": {"at": "sofa"}}
    context = [
        {"say": f"Put the food on the {home}."},
        {"say": "Put the stationery on the desk."},
        {"say": f"Put the clothes on the {home}."},
        {"move": "apple", "to": home},
    ]
    doubled = {"tomato": {"at": "countertop"}, "double": {"kind": "tomato", "at": "countertop"}}
    queries = [
        put_away("impossible", "tomato", home, objects, budget=1),
        put_away("doubled", "tomato", home, objects, add=doubled),
        put_away("identical", "pencil", "desk", objects),
        put_away("cluttered", "glove", home, objects),
    ]
    return {"objects": objects, "context": context, "queries": queries}


def restoring(first_place):
    """In one twin the book is back already."""
    return {
        "objects": {"book": {"at": first_place}},
        "context": [{"go": "hall"}, {"move": "book", "to": "sofa"}],
        "queries": [
            {
                "id": "book",
                "say": "Put the book back where it was.",
                "expect": {"placed": {"book": first_place}},
            }
        ],
    }


def finding(is_behind):
    """In one twin the mug comes into the hall while the robot faces the side table."""
    behind = [{"move": "pen", "to": "side table"}, {"someone_moves": "mug", "to": "sofa"}]
    return {
        "objects": {"mug": {"at": "desk"}, "pen": {"at": "side table"}},
        "context": behind if is_behind else [{"go": "study"}],
        "queries": [{"id": "mug", "say": "Pick up the mug.", "expect": {"held": "mug"}}],
    }


SOUND = twins("sound", "routine", sound, "side table", "sofa")
PLANTED = [
    *twins("tidy", "routine", placement, "side table", "sofa"),
    *twins("restore", "restoring", restoring, "sofa", "side table"),
    *twins("find", "finding", finding, True, False),
]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    suite = write(tmp_path_factory.mktemp("planted"), *PLANTED)
    return sbench("validate", suite, expect=1).stdout


def test_it_names_each_planted_defect_and_nothing_else(report):
    assert set(re.findall(r"^(\S+/\S+): ([a-z ]+): ", report, re.MULTILINE)) == {
        ("restore/book", "answer visible"),
        ("tidy/identical", "same answer"),
        ("tidy-twin/identical", "same answer"),
        # Common sense puts a pencil on the desk, which is right in both.
        ("tidy/identical", "twin pair won"),
        ("tidy-twin/identical", "twin pair won"),
        ("find/mug", "evidence unseen"),
        ("tidy/impossible", "unsolved"),
        ("tidy-twin/impossible", "unsolved"),
        ("tidy/doubled", "duplicate kind"),
        ("tidy-twin/doubled", "duplicate kind"),
        ("tidy/cluttered", "contradicting clutter"),
    }
    assert "Queries with one: 9 of 12." in report


def test_it_says_why(report):
    assert re.search(r"tidy/impossible: .*went past the budget of 1 skills", report)
    assert re.search(r"find/mug: .*sofa in hall, though the inventory listed it", report)
    assert "tidy/identical: twin pair won: common sense solves both it and its twin" in report
    assert re.search(r"tidy/cluttered: .*shirt lies in view at: sofa in hall", report)


def test_an_interrupted_validation_leaves_no_process_and_a_sound_suite_then_passes(tmp_path):
    suite, out = write(tmp_path / "suite", *SOUND), tmp_path / "out"
    with start("validate", suite, "--out", out) as process:
        first = wait_for(lambda: next(out.glob("full-oracle/episodes/*/*/0/context"), None))
        made = first.stat().st_mtime_ns
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        process.send_signal(signal.SIGINT)
        assert "interrupted" in process.communicate()[0]
    assert process.returncode == 130
    assert children
    assert not any(map(is_alive, children))

    report = sbench("validate", suite, "--out", out).stdout
    assert "Sound. Queries checked: 2." in report
    assert re.search(r"^placement +0\.5 +2/2 ", report, re.MULTILINE)
    assert first.stat().st_mtime_ns == made


def test_bad_input_is_refused_before_anything_runs(tmp_path):
    suite = write(tmp_path / "suite", *SOUND)
    assert "neither a validation nor" in sbench("validate", suite, "--out", suite, expect=2).stderr
    assert "no such file" in sbench("validate", tmp_path / "no" / "suite", expect=2).stderr
