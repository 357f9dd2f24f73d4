"""The pages in headless Chromium."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from sbench_ros.bench._report import multiply
from sbench_ros.core.dialogue import Skill
from sbench_ros.report.html import render
from sbench_ros.report.timeline import moments
from sbench_ros.storage.recording import BagMessage, Recording
from support.episodes import small, write
from support.reports import listed, report
from support.runs import rows_of, sbench

ATTACK = '</script><img src=x onerror="document.title=1">  &amp; {{ 7 }}'
SAID = f"Put the food on the desk. {ATTACK}"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Twins whose words hold markup. A robot with no memory must fail one of them."""
    folder = tmp_path_factory.mktemp("report")
    one = small(id="a", twin="b", context=[{"say": SAID}, {"move": "apple", "to": "desk"}])
    context = [{"say": "Put the food on the side table."}, {"move": "apple", "to": "side table"}]
    other = small(id="b", twin="a", context=context)
    other["queries"][0]["expect"] = {"placed": {"tomato": "side table"}}
    out = folder / "run <b>"
    sbench("run", write(folder / "suite", one, other), "--arms", "blind,full-oracle", "--out", out)
    shutil.copy(out / "report.html", folder / "closing.html")
    report(out)
    return out


def test_a_run_closes_with_a_page_that_needs_no_other_file(page, run):
    page.goto((run.parent / "closing.html").as_uri())
    assert len(page.requests) == 1
    assert page.inner_text("h1") == "run <b>"
    assert page.locator("h2").all_inner_texts() == [
        "Results", "Differences", "Kinds of query", "Failures", "Distractors", "Cost", "Errors", "Repeat", "Queries",
    ]  # fmt: skip
    assert "2/2" in page.locator("#arms tr", has_text="full-oracle*").inner_text()
    assert page.inner_text(".command").startswith("sbench run ")
    assert len(listed(page)) == 4
    assert page.locator("a:not([href^='#'])").count() == 0


def test_the_list_filters_and_leads_to_a_failure_with_its_twin(page, run):
    failed = [row for row in rows_of(run) if not row["success"]]
    page.goto((run / "report.html").as_uri())
    page.select_option("[name=family]", "routine")
    page.select_option("[name=arm]", "full-oracle*")
    assert listed(page) == ["a/full-oracle/0/tomato", "b/full-oracle/0/tomato"]
    page.select_option("[name=cause]", "write")
    assert listed(page) == []
    page.select_option("[name=arm]", "blind")
    assert listed(page) == [f"{row['episode']}/blind/0/tomato" for row in failed]
    page.click("#list a >> nth=0")

    own, twin = page.locator("#result article").all()
    assert "Failure · Write" in own.inner_text()
    assert failed[0]["faults"][0] in own.inner_text()
    assert own.locator(".evidence li").count() > 0
    assert (
        own.locator(".command").inner_text()
        == f"sbench replay '{run}' {failed[0]['episode']}/blind/0/tomato"
    )
    expected = {each.locator(".checks td >> nth=1").inner_text() for each in (own, twin)}
    assert expected == {"desk in study", "side table in hall"}
    twin.locator("h3 a").click()
    assert page.inner_text("h1") == f"{failed[0]['twin']} / tomato"
    page.click("#back")
    assert listed(page) == [f"{row['episode']}/blind/0/tomato" for row in failed]


def test_a_querys_page_quotes_words_and_memory_and_shows_frames_and_the_path(page, run):
    (file,) = (run / "report/queries").glob("a-full-oracle-*")
    page.goto(file.as_uri())
    assert page.inner_text("#context .user .quote >> nth=0") == SAID
    memory = (run / "episodes/a/full-oracle/0/context/memory/log.txt").read_text()
    assert page.text_content("#memory .file >> nth=0") == memory
    added = page.locator("#context article >> nth=0").locator(".added").all_text_contents()
    assert added == memory.splitlines()
    skills = page.locator("#query article >> nth=0").locator(".skill .text").all_inner_texts()
    assert skills == ["pick(tomato)", "navigate(study)", "place(tomato, desk in study)"]
    assert page.locator("#query .call").count() >= 8
    frame = page.locator("#query img >> nth=0")
    frame.scroll_into_view_if_needed()
    assert frame.evaluate("image => image.decode().then(() => image.naturalWidth)") == 640
    route = page.locator(".route >> nth=0")
    end, desk = (route.locator(name).last.bounding_box() for name in (".item", ".right"))
    assert desk["x"] < end["x"] + end["width"] / 2 < desk["x"] + desk["width"]
    assert route.locator(".path").bounding_box()["width"] > desk["width"]


def test_a_policys_sentences_and_the_end_of_each_skill_are_told(page):
    said = BagMessage("/policy/call", 10**9, SimpleNamespace(sentence=ATTACK, problem=""))
    end = SimpleNamespace(skill=Skill("pick", "o1"), reason="no_grasp", policy_steps=64)
    recording = Recording(Path(), (said, said, said, BagMessage("/skill_end", 10**9, end)), "")
    page.set_content(render("timeline", moments=moments(recording, str)))
    assert page.locator(".policy .quote").all_text_contents() == [ATTACK]
    assert "3 calls" in page.inner_text(".policy")
    assert page.inner_text(".ended .text") == "pick(o1): no_grasp, after 64 steps of the policy"


def test_pages_fit_a_phone_and_are_dark_on_screen_but_not_on_paper(page, run):
    page.set_viewport_size({"width": 360, "height": 700})
    for file in (run / "report.html", min((run / "report/queries").iterdir())):
        page.emulate_media(media="screen", color_scheme="dark")
        page.goto(file.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        paper = "getComputedStyle(document.body).backgroundColor"
        assert page.evaluate(paper) == "rgb(20, 23, 27)"
        page.emulate_media(media="print")
        assert page.evaluate(paper) == "rgb(255, 255, 255)"


def test_a_large_run_lists_fifty_queries_at_a_time_and_its_text_stays_text(page, run, tmp_path):
    large = tmp_path / "large"
    multiply(run, large, 400)
    first = rows_of(large)[0] | {"query": "x", "status": "error", "success": None, "error": ATTACK}
    with (large / "results.jsonl").open("a") as file:
        file.write(json.dumps(first) + "\n")
    report(large, "--pages", 2)
    page.goto((large / "report.html").as_uri())
    assert (len(listed(page)), page.locator("#list a").count()) == (50, 2)
    page.click("#more")
    assert len(listed(page)) == 100
    page.fill("[name=text]", "ONERROR")
    assert page.locator("#list tbody td:last-child").all_text_contents() == [ATTACK]
    assert page.text_content("#error-messages td.words") == ATTACK
    assert page.locator("img").count() == 0
