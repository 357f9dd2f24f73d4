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
    assert re.search(r"tidy/impossible: unsolved: the ideal solver fails: tomato is at", report)
    assert re.search(
        r"find/mug: .*sofa in hall in 400 pixels, though the inventory listed it", report
    )
    assert "tidy/identical: twin pair won: usual place solves both it and its twin" in report
    assert re.search(r"tidy/cluttered: .*shirt lies in view at: sofa in hall", report)


@pytest.mark.soak
def test_an_interrupted_validation_leaves_no_process_and_a_sound_suite_then_passes(tmp_path):
    suite, out = write(tmp_path / "suite", *SOUND), tmp_path / "out"
    with start("validate", suite, "--out", out) as process:
        first = wait_for(lambda: next(out.glob("blind/episodes/*/*/0/context"), None))
        made = first.stat().st_mtime_ns
        lists = Path(f"/proc/{process.pid}/task").glob("*/children")
        children = [child for path in lists for child in path.read_text().split()]
        process.send_signal(signal.SIGINT)
        assert "interrupted" in process.communicate()[0]
    assert process.returncode == 130
    assert children
    assert not any(map(is_alive, children))

    report = sbench("validate", suite, "--out", out).stdout
    assert "Sound. Queries checked: 2." in report
    assert re.search(r"^placement: observed +2/2 ", report, re.MULTILINE)
    assert first.stat().st_mtime_ns == made


def test_bad_input_is_refused_before_anything_runs(tmp_path):
    suite = write(tmp_path / "suite", *SOUND)
    for flags, cause in (
        ((suite, "--houses", 3), "--houses goes with --quick, in place of a suite"),
        ((suite, "--quick", "--out", suite), "--out does not go with --quick"),
        (("--quick",), "name a suite"),
        (("--quick", "--houses", 0), "from 1 to 1000"),
        (("--quick", "--family", "findng"), "finding"),
    ):
        assert cause in sbench("validate", *flags, expect=2).stderr
    assert "no such file" in sbench("validate", tmp_path / "no" / "suite", expect=2).stderr


def test_a_guess_that_ignores_the_request_fails_a_suite_in_which_the_answer_has_no_rival(tmp_path):
    def moved(place):
        return {
            "objects": {"mug": {"at": "countertop"}},
            "context": [{"move": "mug", "to": place}],
            "queries": [{"id": "mug", "say": "Pick up the mug.", "expect": {"held": "mug"}}],
        }

    pairs = [e for n in range(3) for e in twins(f"find-{n}", "finding", moved, "sofa", "desk")]
    report = sbench("validate", "--quick", write(tmp_path, *pairs), expect=1).stdout
    assert re.search(r"^finding: direct +6/6 .*last used 3/3", report, re.MULTILINE)
    assert "finding: direct: shortcut: last used wins 3 of 3 twin pairs" in report
