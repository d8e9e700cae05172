"""A real OpenID provider on loopback, and the hosted application in the test's process."""

import json
from contextlib import ExitStack

import httpx
import pytest
from starlette.testclient import TestClient

from engineer_brain.core.workspace import Workspace
from engineer_brain.hosted.server import hosted_app
from engineer_brain.hosted.settings import read_settings, settings_file
from engineer_brain.mcp.scope import Scope
from tests.hosted.provider import SECRET, running_provider
from tests.sandbox import NOW

URL = "https://brain.test"


@pytest.fixture(scope="session")
def provider():
    with running_provider() as issuer:
        yield issuer


@pytest.fixture
def configure(provider):
    """Call it to write the owner's settings."""

    def write(**changes):
        values = {"url": URL, "provider": provider, "client_id": "brain", "client_secret": SECRET}
        values |= {"emails": ["sam@example.com"], **changes}
        settings_file().parent.mkdir(parents=True, exist_ok=True)
        settings_file().write_text("".join(f"{name} = {json.dumps(value)}\n" for name, value in values.items()))

    return write


@pytest.fixture
def start(box):
    """Call it for the application, on a machine with no repositories and no git identity."""
    (box.home / ".gitconfig").unlink()
    with ExitStack() as stack:
        yield lambda: stack.enter_context(hosted_app(Scope(Workspace(box.work), as_of=NOW), read_settings()))


def new_token(box, name, *scopes):
    return box.json("token", "new", name, *[f"--scope={scope}" for scope in scopes], as_of=None)["token"]


def client_of(app, token=None, url=URL):
    headers = {"authorization": f"Bearer {token}"} if token else {}
    return TestClient(app, url, headers=headers, follow_redirects=False)


def answer_of_provider(browser, person):
    """Start a sign-in, and return the address that the provider sends the browser back to."""
    form = browser.get("/sign-in").headers["location"]
    return httpx.post(form, data={"sub": person}).headers["location"]


def signed_in(app, person="sam"):
    browser = client_of(app)
    assert browser.get(answer_of_provider(browser, person)).status_code == 303
    browser.headers["origin"] = URL
    return browser
