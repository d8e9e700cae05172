"""A real Chromium on the real server. Every page fails its test on a console error or an outside request."""

import os
import threading
import warnings
from urllib.parse import urlsplit

import pytest
import uvicorn
from playwright.sync_api import expect

from benchmarks.browser import chromium, chromium_path, dashboard, settle
from engineer_brain.dashboard.guard import LaunchTokenGuard
from engineer_brain.dashboard.listener import listen
from engineer_brain.dashboard.live import LiveDashboard
from engineer_brain.dashboard.result_cache import ResultCache
from engineer_brain.dashboard.server import build_app
from engineer_brain.operations.run import begin
from tests.sandbox import NOW

expect.set_options(timeout=30_000)  # as for actions: a busy machine is no failure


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
    """Serves the sandbox from this process, which saves each test a start of Python. `box.run` stays in it too.

    `now` returns the moment of each run.
    """
    box.in_process = True
    running = []

    def started(now=lambda: NOW):
        listener = listen(0)
        live = LiveDashboard(ResultCache(lambda: begin(box.work, as_of=now())), sample=False)
        app = LaunchTokenGuard(build_app(live), listener.port, listener.token)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none", lifespan="off"))
        thread = threading.Thread(target=server.run, args=([listener.socket],), daemon=True)
        thread.start()
        running.append((server, thread))
        return listener.address

    yield started
    for server, thread in running:
        server.should_exit = True
        thread.join()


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
