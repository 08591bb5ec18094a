import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.participant import Participant
from tests.browser.policy import Watch
from tests.conftest import ROOT

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PATIENCE_MS = 60_000


def find_chromium(*preferred):
    names = [os.environ.get("TEST_CHROMIUM", ""), *preferred]
    names += ["chromium", "chromium-browser", "google-chrome"]
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on the PATH: install it, or set TEST_CHROMIUM")
    return path


@pytest.fixture(scope="package")
def browser():
    # The shell draws no window around each page, which saves a third of these tests' work.
    path = find_chromium("chromium-headless-shell")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(autouse=True)
def violations(request, monkeypatch):
    """Any breach of the content policy fails the test, however its context was made."""
    watch = Watch()
    if "browser" in request.fixturenames:
        browser = request.getfixturevalue("browser")
        make = browser.new_context
        monkeypatch.setattr(browser, "new_context", lambda **options: watch.over(make(**options)))
    yield watch.found
    assert watch.found == []


@pytest.fixture
def new_context(browser, violations):
    contexts, errors = [], []

    def make(**options):
        context = browser.new_context(**options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: errors.append(error.error))
        contexts.append(context)
        return context

    yield make
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def person(site, new_context):
    return Participant(new_context().new_page(), site.url)


@pytest.fixture(scope="package")
def axe_source():
    file = ROOT / "node_modules" / "axe-core" / "axe.min.js"
    if not file.is_file():
        pytest.skip("axe-core is not installed: run npm install")
    return file.read_text()
