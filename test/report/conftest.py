"""A tab of headless Chromium, which must log no error and ask for nothing but files."""

import pytest

from support.browser import CHROMIUM, browser  # noqa: F401


@pytest.fixture(scope="module")
def tab(request):
    if not CHROMIUM:
        pytest.skip("needs chromium on the PATH")
    page = request.getfixturevalue("browser").new_page()
    page.set_default_timeout(120_000)
    page.faults, page.requests = [], []
    page.on("pageerror", lambda error: page.faults.append(error.message))
    page.on("console", lambda message: page.faults.append(message.text))
    page.on("request", lambda sent: page.requests.append(sent.url))
    return page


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
