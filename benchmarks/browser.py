"""A real Chromium and a running dashboard, for the benchmark, the screenshots and the tests."""

import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

# Without these, Chromium calls home at every start.
_FLAGS = ("gpu", "quic", "background-networking", "component-update", "sync")


def chromium_path() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    if not (path := chromium_path()):
        sys.exit("error: Chromium is not on your PATH. Install it: apt-get install chromium")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=[f"--disable-{flag}" for flag in _FLAGS])
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def dashboard(*options: object, env: Mapping[str, str] | None = None) -> Iterator[str]:
    """The real command on a free port. Gives its launch address."""
    command = [sys.executable, "-m", "engineer_brain", "dashboard", "--no-open", "--quiet", "--port", "0"]
    with subprocess.Popen([*command, *map(str, options)], stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            assert process.stdout
            if not (address := process.stdout.readline().strip()):
                raise RuntimeError(f"The dashboard exited with {process.wait()}.")
            yield address
        finally:
            process.terminate()


def settle(page: Page) -> None:
    """Wait until the view and all its slower parts are in place."""
    page.wait_for_selector("body:has(#view > *):not(:has([aria-busy]))", timeout=120_000)


def visit(page: Page, route: str) -> None:
    """Go to a view of the page that is open, as a link would."""
    page.evaluate(
        """hash => new Promise(done => {
            if (location.hash === hash) return done();
            addEventListener("hashchange", () => done(), {once: true});
            location.hash = hash;
        })""",
        f"#/{route}",
    )
    settle(page)
