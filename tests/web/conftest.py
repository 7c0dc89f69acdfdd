"""A served page, and a real Chromium to visit it."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.serving import Server

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Only there to end a hang on a busy machine.
PATIENCE_MILLISECONDS = 90_000


@pytest.fixture
def serve(altext, tmp_path):
    """Start `altext web` or `altext label` on a free port."""

    def start(*arguments, port=0, env=None):
        quiet = ["--no-browser"] if arguments[0] == "label" and "BROWSER" not in (env or {}) else []
        return altext.enter_context(Server(altext.start(*arguments, *quiet, "--port", port, env=env)))

    return start


@pytest.fixture(scope="module")
def browser(program):
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)


@pytest.fixture
def visit(browser):
    """Open the page in a profile of its own. A script error or a breach of the policy fails the test."""
    contexts, faults = [], []

    def open_page(url, name=None, **device):
        context = browser.new_context(**device)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page = context.new_page()
        page.goto(url)
        if name:
            expect(page.get_by_label("Your name")).to_be_focused()
            page.keyboard.insert_text(name)
            page.keyboard.press("Enter")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
