"""Headless Chromium, which can reach nothing but loopback."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")


@contextmanager
def chromium(**options):
    flags = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=CHROMIUM, args=flags, **options) as started,
    ):
        yield started


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started
