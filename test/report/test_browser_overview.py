"""The main page in headless Chromium, on made-up runs: its headline, list, address and layout."""

import re
from itertools import product

import pytest

from sbench_ros.episodes.unit import Cost, Usage
from sbench_ros.report.comparison import Comparison
from sbench_ros.report.files import write_report
from support.reports import arm, listed, opened, report, store

HOUSES = {
    "notes": ("++++++++", "+++++++-", "++++++++", "++++++-e", "++++++++", "+++++++-"),
    "history": ("++++----", "+++-----", "+++++---", "++++----", "+++-----", "++++----"),
    "blind": ("+-------", "--------", "++------", "--------", "+-------", "--------"),
}
USED = Usage(calls=2, cached=0, invalid=0, repaired=0, prompt_tokens=90, completion_tokens=10, seconds=1)  # fmt: skip
IS_IN_VIEW = """element => {
  const box = element.getBoundingClientRect(), bar = document.querySelector("nav").getBoundingClientRect();
  const isUnderBar = !element.closest("nav") && box.top < bar.bottom && box.bottom > bar.top;
  return !isUnderBar && box.top >= 0 && box.top < innerHeight && box.left >= 0 && box.right <= innerWidth;
}"""


def rows_of(name, repeats=1, usd=0.01):
    def labelled(row):
        variant = "moved again" if row.query < "q4" else "which one"
        changes = {"family": "finding", "variant": variant}
        if row.status == "error":
            return changes | {"error": "the server is gone"}
        return changes | {"faults": () if row.success else ("hammer was not fetched",)}

    costs = {"usage": {"planner": USED}, "cost": {"planner": Cost(usd=usd)}}
    rows = (row for n in range(repeats) for row in arm(name, *HOUSES[name], repeat=n, **costs))
    return [row.model_copy(update=labelled(row)) for row in rows]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """A report with errors, two repeats and costs."""
    rows = rows_of("notes", 2, 0.04) + rows_of("history", 2, 0.02) + rows_of("blind", 2)
    report(run := store(tmp_path_factory.mktemp("overview") / "run", rows), "--pages", 150)
    return (run / "report.html").as_uri()


@pytest.fixture(scope="module")
def matrix(tmp_path_factory):
    """Two models by two planners by three arms, and people who played a few of the queries."""
    folder, runs = tmp_path_factory.mktemp("overview") / "matrix", []
    for model, planner in product(("small", "large"), ("stepwise", "plan-first")):
        best = "notes" if (model, planner) == ("large", "stepwise") else "history"
        rows = [row.model_copy(update={"arm": "notes"}) for row in rows_of(best, usd=0.04)]
        rows += rows_of("history", usd=0.02) + rows_of("blind")
        runs.append(
            opened(store(folder / f"{model}-{planner}", rows, f"org/{model}", planner=planner))
        )
    played = store(
        folder / "people", arm("look-back", "++", "+-", "++", twin="b"), "", agent="human"
    )
    runs.append(opened(played, missing=42))
    write_report(Comparison(runs), folder / "all", 0, ["e0/*/0/q0"])
    write_report(Comparison(runs[-1:]), folder / "alone", 1)
    return folder


def cells(page, table, line=0):
    return page.locator(f"#{table} tbody tr").nth(line).locator("th, td").all_inner_texts()


def wait_until_in_view(page, locator):
    page.wait_for_function(IS_IN_VIEW, arg=locator.element_handle(), timeout=30_000)


@pytest.mark.parametrize("width", [1400, 390])
def test_the_first_screen_has_the_winner_the_margin_and_the_p_that_decides(page, address, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(address)
    verdict = page.locator(".verdict")
    assert verdict.bounding_box()["y"] + verdict.bounding_box()["height"] < 400
    form = r"notes leads history by ([\d.]+) points \(94% against 49% .*\), which is significant after correction \(Holm's p . ([\d.]+)\)\."
    margin, p = re.fullmatch(form, verdict.inner_text()).groups()
    page.click("text=All differences")
    first, second, difference, deciding = cells(page, "paired")[:4]
    assert (first, second, difference.split()[0]) == ("notes", "history", f"+{margin}")
    assert deciding.lstrip("<").split() == [p, "significant"]
    wait_until_in_view(page, page.locator("#paired tbody td.number").first)
    assert "Holm's p decides" in page.inner_text("#paired .note")


def test_errors_repeats_and_costs_are_shown(page, address):
    page.goto(address)
    assert "Repeats\n2" in page.inner_text(".facts")
    assert "ended in error, and are in no rate: 2." in page.inner_text(".warnings")
    assert "88/94" in cells(page, "arms")[1]
    assert "88/96 to 90/96" in cells(page, "errors")[3]
    assert [cells(page, "cost", line)[5] for line in (1, 2)] == ["$0.0200", "$0.0100"]
    assert page.locator("#cost .trace circle").count() == 3
    page.select_option("[name=result]", "error")
    assert listed(page) == ["e3/notes/0/q7", "e3/notes/1/q7"]
    assert "the server is gone" in cells(page, "list")


@pytest.mark.parametrize(
    ("typed", "count"),
    [
        ("moved again", 144),
        ("Again   MOVED", 144),
        ("failure notes", 6),
        ("hammer, history e1", 10),
        ('"which one" notes error', 2),
        ('"one which"', 0),
        ("(.*", 0),
    ],
)
def test_search_takes_words_in_any_order_and_labels(page, address, typed, count):
    page.goto(address)
    page.fill("[name=text]", typed)
    assert page.inner_text("#found") == f"{count} of 288 queries"
    assert len(listed(page)) == min(count, 50)
    page.click("#clear")
    assert page.inner_text("#found") == "288 of 288 queries"
    assert "?" not in page.evaluate("location.href")


@pytest.mark.parametrize(
    ("way", "width"),
    [("link", 1400), ("link from another arm", 390), ("back", 390), ("reload", 1400), ("address", 390)],
)  # fmt: skip
def test_filters_and_place_are_kept(page, address, way, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(address)
    page.click("#family summary")
    is_open = page.evaluate("document.getElementById('family').open")
    page.select_option("[name=arm]", "blind")
    page.fill("[name=text]", "fetched hammer")
    page.click("#more")
    before = listed(page)
    link = page.locator("#list a").nth(len(before) - 12)
    link.scroll_into_view_if_needed()
    if way != "reload":
        link.click()
        page.wait_for_selector("#back")
    if way == "link from another arm":
        with page.expect_navigation():
            page.click(".arms a.query >> nth=0")
    if way.startswith("link"):
        page.click("#back")
    elif way == "reload":
        page.reload()
    else:
        page.go_back()
    if way == "address":
        copied = page.evaluate("location.href")
        page.goto("about:blank")
        page.goto(copied)
    wait_until_in_view(page, link)
    assert listed(page) == before
    assert (page.input_value("[name=arm]"), page.input_value("[name=text]")) == ("blind", "fetched hammer")  # fmt: skip
    assert page.evaluate("document.getElementById('family').open") == is_open


def test_an_address_from_another_report_hides_no_query(page, address):
    page.goto(f"{address}?arm=gone&rows=many&open=%3Cb%3E#nowhere")
    assert page.inner_text("#found") == "288 of 288 queries"
    assert len(listed(page)) == 50


def test_an_arm_without_a_page_is_linked_to_its_line_of_the_list(page, address):
    page.goto(f"{address}?text=e5/blind/1/q2")
    page.click("#list a")
    page.wait_for_selector(".arms")
    assert page.locator(".arms li").count() == 6
    page.click(".arms a:has-text('no page') >> nth=0")
    page.wait_for_selector("#list td")
    (found,) = listed(page)
    assert re.fullmatch("e5/(notes|history)/./q2", found)


def test_on_a_phone_the_page_is_short_and_results_sections_and_hidden_columns_show(phone, address):
    phone.goto(address)
    width, height = phone.evaluate("[document.body.scrollWidth, document.body.scrollHeight]")
    assert width == 390
    assert height < 6000
    assert "more: " in (cue := phone.locator("#arms .cue")).inner_text()
    assert cue.inner_text().endswith("Twin chance, Errors")
    phone.eval_on_selector("#arms .scroll", "box => box.scrollLeft = 9999")
    phone.wait_for_selector("#arms .cue:has-text('more: Success')")
    assert not phone.is_visible("#cost table")
    for link in phone.locator("nav a").all():
        assert link.evaluate(IS_IN_VIEW)
        link.click()
        wait_until_in_view(phone, phone.locator(f"{link.get_attribute('href')} h2"))
    assert phone.is_visible("#cost table")
    wait_until_in_view(phone, phone.locator("#list .of-result").first)


def test_a_wide_screen_has_no_cue_and_paper_has_every_table(page, address):
    page.goto(address)
    assert not page.is_visible("#arms .cue")
    page.click("#cost summary")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("details.fold:not([open])").count() == 0


@pytest.mark.parametrize("width", [1400, 390])
def test_focus_is_visible_and_never_under_the_top_bar(page, address, width):
    page.set_viewport_size({"width": width, "height": 500})
    page.goto(f"{address}?text=e0+blind+moved")
    page.locator("#list a").last.focus()
    outline = "getComputedStyle(document.activeElement).outline"
    for _ in range(100):
        page.keyboard.press("Shift+Tab")
        focused = page.locator(":focus")
        if focused.evaluate("element => element.matches('nav a')"):
            break
        assert "solid 3px" in page.evaluate(outline)
        wait_until_in_view(page, focused)
    assert focused.inner_text() == "Queries"


def test_a_matrix_has_short_labels_a_grid_and_people_beside_it(page, matrix):
    page.goto((matrix / "all/report.html").as_uri())
    assert page.inner_text("h1") == "5 runs in matrix"
    assert page.inner_text(".verdict").startswith("notes · large stepwise leads ")
    assert "all 66 pairs of arms" in page.inner_text(".remarks")
    assert "human succeeds in 83% (5/6" in page.inner_text("#headline")
    assert "on the 6 queries that both scored" in page.inner_text("#headline")
    assert not re.search("unfinished|runs differ", page.inner_text(".warnings"))
    assert page.locator("#matrix tbody th").all_inner_texts() == [
        "small stepwise", "small plan-first", "large stepwise", "large plan-first",
    ]  # fmt: skip
    assert [text.split()[0] for text in cells(page, "matrix", 2)[1:]] == ["94%", "48%", "8%"]
    page.click("#variant summary")
    assert page.locator("#variant thead th").last.inner_text() == "finding: which one"
    assert page.locator("#cost text.number").count() == 12
    page.click("#list a >> nth=0")
    page.wait_for_selector(".arms")
    assert page.locator(".arms li").count() == 13
    assert page.locator(".arms a.query").last.inner_text() == "look-back · human success"


def test_people_alone_have_a_rate_and_no_twin_score(page, matrix):
    page.goto((matrix / "alone/report.html").as_uri())
    assert page.inner_text(".verdict").startswith(
        "look-back · human succeeds in 83% (5/6; 95% interval"
    )
    assert cells(page, "arms")[5] == "\N{EN DASH}"
    assert "never gets both twins" in page.inner_text("#arms .note")
    assert "Planner" not in page.inner_text(".facts")
