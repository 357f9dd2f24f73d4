"""Queries' pages in headless Chromium, on a real run of Finding in a generated home."""

from itertools import combinations

import pytest

from support.episodes import small, write
from support.reports import listed, report
from support.runs import rows_of, sbench

ROOMS = {
    "kitchen": ["countertop", "fridge", "sink", "dining table"],
    "hall": ["side table", "cabinet"],
    "study": ["desk", "drawer", "laundry basket", "shelf"],
    "bedroom": ["bed", "box", "coffee table"],
}
FETCH = {"id": "fetch", "variant": "which one", "start_in": "hall"}
FETCH |= {"say": "Bring me the hammer, the one you carried earlier."}
UNSEEN = {"id": "unseen", "start_in": "hall", "say": "Bring me the pen."}
UNSEEN |= {"expect": {"held": "pen", "may_abstain": True}}
PLACES = {"hammer 1": "desk in study", "hammer 2": "countertop in kitchen"}


def episode(name, twin, carried, other):
    """The robot carries one of two hammers. Each ends in the same place in both twins."""
    return small(
        id=name,
        twin=twin,
        family="finding",
        house={"seed": 5, "plan": "home", "rooms": ROOMS},
        objects={name: {"kind": "hammer", "at": "side table"} for name in PLACES}
        | {"pen": {"at": "drawer"}},
        context=[
            {"move": carried, "to": PLACES[carried]},
            {"someone_moves": other, "to": PLACES[other]},
        ],
        queries=[FETCH | {"expect": {"held": carried}}, UNSEEN],
    )


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finding")
    twins = episode("a", "b", *PLACES), episode("b", "a", *reversed(PLACES))
    sbench("run", write(folder / "suite", *twins), "--arms", "blind,notes", "--out", folder / "run")
    report(folder / "run")
    return folder / "run"


@pytest.fixture(scope="module")
def failed(run):
    """The episode in which a robot without memory takes the wrong hammer."""
    (row,) = (row for row in rows_of(run) if row["query"] == "fetch" and not row["success"])
    return row["episode"]


def open_query(page, run, search):
    page.goto(f"{(run / 'report.html').as_uri()}?text={search}")
    assert len(listed(page)) == 1
    with page.expect_navigation():
        page.click("#list a")
    return page.locator("#result article").first


def test_a_query_links_to_the_other_arms_with_their_results(page, run, failed):
    open_query(page, run, f"{failed}/blind which one")
    assert page.inner_text(".arms [aria-current]") == "blind failure write"
    assert page.locator(".arms a").all_inner_texts() == ["notes success"]
    with page.expect_navigation():
        page.click(".arms a")
    assert page.inner_text("h1") == f"{failed} / fetch"
    assert page.inner_text(".arms [aria-current]") == "notes success"
    assert page.locator(".outcome").first.inner_text() == "Success"


def test_a_finding_failure_says_what_was_picked_up_and_marks_the_right_place(phone, run, failed):
    right, wrong = PLACES if failed == "a" else reversed(PLACES)
    own = open_query(phone, run, f"{failed}/blind fetch")
    account = own.locator(".account").inner_text()
    assert f"picked up the other hammer ({wrong}) from the {PLACES[wrong]}." in account
    assert f"The right hammer ({right}) was on the {PLACES[right]}." in account
    assert f"picked up from the {PLACES[right]}" in own.locator(".checks").inner_text()
    assert "gripper" not in own.locator(".checks").inner_text()
    route = phone.locator(".route").first
    assert route.locator("g:has(.right) title").all_text_contents() == [PLACES[right]]
    ring, piece = (route.locator(name).bounding_box() for name in (".sought", ".right"))
    assert 0 < piece["x"] < ring["x"] + ring["width"] / 2 < piece["x"] + piece["width"] < 390
    assert piece["y"] < ring["y"] + ring["height"] / 2 < piece["y"] + piece["height"]


def test_an_allowed_give_up_says_so_in_the_list_and_on_its_page(page, run):
    own = open_query(page, run, "a/notes allowed")
    assert own.locator(".outcome").inner_text() == "Success"
    assert "allowed: this query accepts giving up" in own.locator(".account").inner_text()
    assert "unless it gives up\tleft at the drawer in study" in own.locator(".checks").inner_text()


def test_on_a_phone_a_page_is_short_and_its_links_open_its_sections(phone, run, failed):
    own = open_query(phone, run, f"{failed}/notes fetch")
    assert own.locator(".outcome").bounding_box()["y"] < 700
    assert phone.evaluate("document.body.scrollHeight") < 4500
    assert not phone.is_visible("#context .timeline >> nth=0")
    phone.click("nav >> text=Context")
    assert phone.is_visible("#context .timeline >> nth=0")
    bar, heading = (phone.locator(name).bounding_box() for name in ("nav", "#context h2"))
    assert bar["y"] + bar["height"] <= heading["y"] < 200


def test_no_label_of_a_homes_map_covers_another(page, run, failed):
    open_query(page, run, f"{failed}/blind fetch")
    labels = page.locator(".route").first.locator("text")
    assert labels.count() == len(ROOMS) + sum(map(len, ROOMS.values())) + len(PLACES)
    boxes = labels.evaluate_all("all => all.map(text => text.getBoundingClientRect().toJSON())")
    for a, b in combinations(boxes, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert min(across, down) < 2
