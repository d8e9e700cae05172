"""A real Chromium on the real command. Every page fails its test on a console error or an outside request."""

import os
import warnings
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from benchmarks.browser import chromium, chromium_path, dashboard, settle
from tests.sandbox import NOW


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright runs, no other test can start an event loop."""
    if not chromium_path():
        reason = "The dashboard was NOT tested in a browser: chromium is not on your PATH."
        if os.environ.get("CI"):
            pytest.fail(reason)
        warnings.warn(reason, stacklevel=1)
        pytest.skip(reason)
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def demo():
    with dashboard("--demo", "--as-of", NOW) as address:
        yield address


@pytest.fixture
def serve(box):
    with ExitStack() as stack:
        yield lambda *options: stack.enter_context(dashboard("--workspace", box.work, "--as-of", NOW, *options))


@pytest.fixture
def open_page(browser):
    """`refusals` are the statuses that the test means to provoke, which Chromium reports in its console."""
    problems, contexts = [], []

    def opened(address, *, refusals=(), **options):
        context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options)
        context.set_default_timeout(30_000)
        contexts.append(context)
        own = urlsplit(address)[:2]

        def logged(message):
            if message.type in ("error", "warning") and not any(str(each) in message.text for each in refusals):
                problems.append(message.text)

        def requested(request):
            if urlsplit(request.url)[:2] != own or (own[0] == "file" and request.url != address):
                problems.append(f"outside request: {request.url}")

        context.on("console", logged)
        context.on("request", requested)
        context.on("weberror", lambda error: problems.append(str(error.error)))
        context.on("dialog", lambda dialog: (problems.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        page = context.new_page()
        page.goto(address)
        settle(page)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert problems == []
