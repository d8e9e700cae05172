import gc
import os
import time
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from tests.sandbox import PROJECT, ZONE, Sandbox

# Every run tries the same examples, however busy the machine is. A test sets only its `max_examples`.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

FIXED = {
    "TZ": ZONE,
    "LANG": "C.UTF-8",
    "GIT_CONFIG_NOSYSTEM": "1",
    "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",  # secrets go to a file in the throwaway home
    "GH_PATH": os.devnull,  # never the machine's own `gh`
    "ENGINEER_BRAIN_SEMANTIC": "0",  # only the tests of search by meaning load the model
    "BROWSER": "true",  # it succeeds, so `webbrowser` tries no real one
}
NO_SCHEDULER = PROJECT / "tests/scheduling/refusing"  # first on the PATH, so that no test reaches the machine's own


# Left out by `scripts/check --quick`: they need a server, a browser, a model or pip, or make many runs.
SLOW = (
    "cli/framework/test_completion.py",
    "cli/test_",
    "core/text/test_front_matter.py",
    "dashboard/",
    "delivery/test_no_damage.py",
    "delivery/test_placement.py",
    "delivery/test_scopes.py",
    "delivery/test_settings_files.py",
    "delivery/test_write.py",
    "docs/test_commands.py",
    "faults/",
    "hosted/",
    "joined/test_captures.py",
    "joined/test_profile.py",
    "mcp/test_budget.py",
    "mcp/test_server.py",
    "mcp/test_table.py",
    "mcp/tools/test_proposals.py",
    "notes/inbox/test_capture.py",
    "notes/proposals/test_review.py",
    "notes/recall/test_files.py",
    "notes/recall/test_meaning.py",
    "notion/test_interruptions.py",
    "operations/test_demo.py",
    "operations/test_doctor.py",
    "operations/test_highlight.py",
    "operations/test_install.py",
    "operations/test_update.py",
    "operations/test_whoami.py",
    "release/",
    "setup/",
    "sources/git/index/",
    "sources/services/",
    "team/",
)
# In these, `box.run` starts each command as a process of its own. In all others it calls the entry point.
AS_PROCESSES = (
    "cli/",
    "dashboard/",
    "faults/",
    "mcp/test_server.py",
    "notes/recall/test_meaning.py",
    "operations/test_demo.py",
    "setup/",
)
# These take the longest. They start first, so that no worker is still on one when the others have finished.
FIRST = ("setup/", "release/test_templates.py", "team/test_end_to_end.py", "team/server/")


def pytest_configure():
    """Collect garbage rarely, as the commands do. It took a third of the time to gather the tests."""
    gc.set_threshold(50_000)


def _is_in(item, places):
    return item.nodeid.removeprefix("tests/").startswith(places)


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if _is_in(item, SLOW):
            item.add_marker("slow")
    items.sort(key=lambda item: not _is_in(item, FIRST))


def _isolate(monkeypatch, home):
    """Subprocesses inherit this, so no token or address of the machine's reaches them either."""
    for name in list(os.environ):
        if name not in ("PATH", "SYSTEMROOT", "CI") and not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name, value in (FIXED | dict.fromkeys(("HOME", "USERPROFILE"), str(home))).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", str(NO_SCHEDULER), prepend=os.pathsep)
    time.tzset()


@pytest.fixture(autouse=True, scope="session")
def _outer_home(tmp_path_factory):
    """For fixtures of a wider scope than `box`, which are set up before it."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        _isolate(monkeypatch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture
def _environment():
    """Undone after `monkeypatch`, which can bring back a variable that a stand-in had set."""
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture(autouse=True)
def box(_environment, tmp_path, monkeypatch, request):
    """Every test runs in a throwaway home, with an empty workspace as its current folder."""
    sandbox = Sandbox(tmp_path.resolve(), in_process=not _is_in(request.node, AS_PROCESSES))
    _isolate(monkeypatch, sandbox.home)
    monkeypatch.chdir(sandbox.work)
    return sandbox
