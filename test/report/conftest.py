"""A tab of headless Chromium, which must log no error and ask for nothing but files."""

import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def tab():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    flags = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=chromium, args=flags) as browser,
    ):
        page = browser.new_page()
        page.set_default_timeout(120_000)
        page.faults, page.requests = [], []
        page.on("pageerror", lambda error: page.faults.append(error.message))
        page.on("console", lambda message: page.faults.append(message.text))
        page.on("request", lambda request: page.requests.append(request.url))
        yield page


@pytest.fixture
def page(tab):
    tab.goto("about:blank")
    tab.requests.clear()
    tab.faults.clear()
    tab.set_viewport_size({"width": 1400, "height": 800})
    tab.emulate_media(media="screen", color_scheme="light")
    yield tab
    assert not tab.faults
    assert all(url.startswith("file:") for url in tab.requests)


@pytest.fixture
def phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    return page
