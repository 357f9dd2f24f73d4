"""`sbench play`, in headless Chromium on the real graph."""

import json
import re
import signal
from contextlib import contextmanager

import httpx2
import pytest

from support.browser import chromium, needs_chromium
from support.episodes import query, twins, write
from support.runs import descendants, is_alive, rows_of, sbench, start

pytestmark = needs_chromium

ATTACK = '</q><img src=x onerror="document.title=1"> &amp; {{ 7 }}'
PLACES = {"desk": "study", "side table": "hall"}


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    """Twins with four queries each, and with ids that no page may show."""
    episodes = twins()
    for episode, place in zip(episodes, PLACES, strict=True):
        episode |= {"id": f"secret-{episode['id']}", "twin": f"secret-{episode['twin']}"}
        episode["context"][0]["say"] += f" {ATTACK}"
        asked = {"say": f"Put this away. {ATTACK}", "expect": {"placed": {"tomato": place}}}
        episode["queries"] = [query(id=f"secret-{n}", **asked) for n in range(4)]
    return write(tmp_path_factory.mktemp("play") / "suite", *episodes)


@pytest.fixture(scope="module")
def browser():
    """One that keeps pages in memory for Back, as people's browsers do."""
    with chromium(ignore_default_args=["--disable-back-forward-cache"]) as started:
        yield started


@pytest.fixture
def page(browser):
    tab, faults = browser.new_page(), []
    tab.set_default_timeout(120_000)
    tab.on("console", lambda message: faults.append(message.text))
    yield tab
    assert not faults
    tab.close()


@contextmanager
def served(*arguments):
    with start("play", *arguments) as process:
        try:
            lines = iter(process.stdout.readline, "")
            url = next(found[0] for line in lines if (found := re.search(r"http\S+", line)))
            started = descendants(process.pid)
            yield url
        finally:
            process.send_signal(signal.SIGINT)
        said = process.stdout.read()
    assert process.returncode == 0, said
    assert not any(map(is_alive, started))


def control(page, name):
    pattern = re.compile(f"^{name}")
    return page.get_by_role("button", name=pattern).or_(page.get_by_role("link", name=pattern))


def click(page, name):
    with page.expect_navigation():
        control(page, name).click()


def press(page, name):
    """Reach a control with Tab alone, see that it shows its focus, and press Enter."""
    page.wait_for_function("document.activeElement !== document.body")
    target = control(page, name)
    for _ in range(60):
        if target.evaluate("it => it === document.activeElement"):
            break
        page.keyboard.press("Tab")
    assert (
        target.evaluate("it => it === document.activeElement && getComputedStyle(it).outlineStyle")
        == "solid"
    )
    with page.expect_navigation():
        page.keyboard.press("Enter")


def watch(page, use):
    """Go through the context, and return where its words say that food belongs."""
    use(page, "Watch the past")
    headings = []
    while control(page, "Next").count():
        assert "secret" not in re.sub('src="[^"]*"', "", page.content())
        assert page.evaluate("[...document.images].every(it => it.naturalWidth > 0)")
        headings.append(page.locator("h1").inner_text())
        use(page, "Next")
    (said,) = (heading for heading in headings if ATTACK in heading)
    return re.search("Put the food on the (.*?)\\.", said)[1]


def put_at(page, use, place):
    use(page, "Begin task")
    assert ATTACK in page.locator("h1").inner_text()
    for name in ("Pick up: red tomato", f"Go to the {PLACES[place]}", f"Put down here: .* {place}"):
        use(page, name)
    assert not re.search("secret|Solved|Failed", re.sub('src="[^"]*"', "", page.content()))
    use(page, "Done")


def test_one_query_right_and_one_wrong_by_mouse_and_by_keyboard(page, suite, tmp_path):
    with served(suite, "--out", tmp_path) as url:
        page.goto(url)
        right = watch(page, press)
        (wrong,) = PLACES.keys() - {right}
        for use in (click, press):
            put_at(page, use, right)
            put_at(page, use, wrong)
        assert page.locator("h1").inner_text() == "You solved 2 of 4"
        assert page.locator("li strong").all_inner_texts() == ["Solved", "Failed"] * 2
    rows = rows_of(tmp_path)
    assert [(r["success"], r["privileged"], r["perception"]) for r in rows] == [
        (True, False, "camera"),
        (False, False, "camera"),
    ] * 2
    assert len({row["episode"] for row in rows}) == 1
    assert json.loads((tmp_path / "run.json").read_text())["settings"]["agent"] == "human"
    assert "Differences: 0" in sbench("replay", tmp_path, "--verify", "--no-simulation").stdout

    with served(suite, "--out", tmp_path, "--player", 2) as url:
        page.goto(url)
        for name in ("Watch the past", "Next", "All steps as text", "Back"):
            click(page, name)
        assert page.title().startswith("Step 2 of")
        click(page, "Previous")
        click(page, "Previous")
        assert watch(page, click) == wrong
        put_at(page, click, wrong)
        click(page, "Look back")
        click(page, "All steps as text")
        assert f"Put the food on the {wrong}." in page.locator("main").inner_text()
    assert sorted(row["success"] for row in rows_of(tmp_path)) == [False] * 2 + [True] * 3


def test_a_reload_or_a_restart_loses_nothing_and_nobody_else_can_act(page, suite, tmp_path):
    arguments = (suite, "--out", tmp_path, "--unaided", "--perception", "detector")
    page.set_viewport_size({"width": 390, "height": 800})
    with served(*arguments) as url:
        page.goto(url)
        click(page, "Watch the past")
        click(page, "Next")
        page.goto(url)
        assert page.title().startswith("Step 2 of")
        page.goto(f"{url}context?episode=1&step=999")
        click(page, "Begin task")
        with page.expect_request(re.compile("step=2")), page.expect_navigation(url=url):
            page.evaluate("history.go(-3)")
        assert page.title().startswith("Task 1 of")
        first = page.locator("[name=moment]").first.get_attribute("value")
        page.get_by_label("To ").last.select_option(index=1)
        click(page, "Move")
        click(page, "Go to the study")
        shown = page.content()
        assert "You tried to move the red tomato" in shown
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.reload()
        assert page.content() == shown
        for path in ("context?episode=1&step=2", "transcript?episode=1", "context?step=x", "x"):
            page.goto(url + path)
            assert page.content() == shown

        origin = url.rsplit("/", 2)[0]
        moment = page.locator("[name=moment]").first.get_attribute("value")
        own, form = {"Origin": origin}, {"moment": moment, "action": "wait"}
        elsewhere = {"Host": "example.org", "Origin": "http://example.org"}
        with httpx2.Client(trust_env=False) as client:
            assert "frame-ancestors 'none'" in client.get(url).headers["Content-Security-Policy"]
            assert client.get(f"{origin}/").status_code == 403
            assert client.get(url, headers=elsewhere).status_code == 403
            for address, headers, data, status in [
                (f"{origin}/act", own, form, 403),
                (f"{url}act", {}, form, 403),
                (f"{url}act", {"Origin": "http://127.0.0.1:1"}, form, 403),
                (f"{url}act", elsewhere, form, 403),
                (f"{url}act", own, form | {"more": "x" * 5000}, 400),
                (f"{url}act", own, form | {"moment": first}, 303),
                (f"{url}act", own, form | {"action": "pick:tomato"}, 303),
                (f"{url}begin", own, form, 303),
            ]:
                assert client.post(address, headers=headers, data=data).status_code == status
        page.reload()
        assert page.content() == shown
    assert not rows_of(tmp_path)
    with served(*arguments) as url:
        page.goto(url)
        assert page.content() == shown
        click(page, "Give up")
    (row,) = rows_of(tmp_path)
    assert (row["arm"], row["skills"], row["outcome"]) == ("unaided", 2, "abort")
