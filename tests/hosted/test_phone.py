"""The real command, in a real Chromium of a phone's size."""

import json
import subprocess
from contextlib import contextmanager

import httpx

from engineer_brain.hosted.access import STRANGER_RATE
from tests.dashboard.conftest import browser  # noqa: F401
from tests.team.support import free_port

LEFT_BEHIND = """async () => {
    const cached = {};
    for (const name of await caches.keys()) {
        const cache = await caches.open(name);
        for (const request of await cache.keys()) cached[request.url] = await (await cache.match(request)).text();
    }
    const workers = await navigator.serviceWorker.getRegistrations();
    return {cached, workers: workers.length, stored: {...localStorage, ...sessionStorage}};
}"""


@contextmanager
def serving(box, port):
    with subprocess.Popen(box.command("serve", "--port", port, "--json"), stdout=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stdout.readline())["sign_in"] is True
            yield
        finally:
            process.terminate()


def shows(page, text):
    page.get_by_text(text).first.wait_for()


def test_it_installs_opens_offline_and_leaves_nothing_behind(box, configure, browser):  # noqa: F811
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    configure(url=url, proxies=["127.0.0.2"])
    box.run("remember", "Quokka takes orders.", "--title", "Orders")
    context = browser.new_context(viewport={"width": 390, "height": 800})
    context.set_default_timeout(60_000)
    page = context.new_page()
    with serving(box, port):
        page.goto(url)
        page.get_by_role("link", name="Sign in").click()
        page.get_by_role("button", name="sam").click()
        page.wait_for_url(f"{url}/#/notes")  # since there are no repositories
        page.get_by_role("button", name="Dark theme").click()
        page.goto(f"{url}/#/notes?note=Orders")
        shows(page, "Quokka")
        page.evaluate("navigator.serviceWorker.ready")
        devtools = context.new_cdp_session(page)
        assert devtools.send("Page.getAppManifest")["errors"] == []
        faults = devtools.send("Page.getInstallabilityErrors")["installabilityErrors"]
        assert {fault["errorId"] for fault in faults} <= {"in-incognito"}

    page.reload()
    shows(page, "Your server cannot be reached")
    kept = page.evaluate(LEFT_BEHIND)
    assert list(kept["cached"]) == [f"{url}/"]
    assert "Quokka" not in str(kept) + page.content()
    page.get_by_role("button", name="Sign out").click()
    shows(page, "You are still signed in")

    with serving(box, port):
        page.get_by_role("main").get_by_role("button", name="Try again").click()
        other_tab = context.new_page()
        other_tab.goto(page.url)
        for tab in (page, other_tab):
            shows(tab, "Quokka")
        page.get_by_role("button", name="Sign out").click()
        for tab in (page, other_tab):
            shows(tab, "This brain is private")
        assert page.evaluate(LEFT_BEHIND) == {"cached": {}, "workers": 0, "stored": {}}
        assert context.cookies() == []
        page.go_back()
        shows(page, "This brain is private")

        # We are not the listed proxy, so the addresses that we claim are not believed.
        with httpx.Client() as stranger:
            claims = [{"x-forwarded-for": f"198.51.100.{number}"} for number in range(2 * STRANGER_RATE + 1)]
            assert any(stranger.get(url, headers=claim).status_code == 429 for claim in claims)
