import os
import time

import pytest

from tests.sandbox import ZONE, Sandbox

FIXED = {
    "TZ": ZONE,
    "LANG": "C.UTF-8",
    "GIT_CONFIG_NOSYSTEM": "1",
    "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",  # secrets go to a file in the throwaway home
    "GH_PATH": os.devnull,  # never the machine's own `gh`
}


@pytest.fixture(autouse=True)
def box(tmp_path, monkeypatch):
    """Every test runs in a throwaway home, with an empty workspace as its current folder."""
    sandbox = Sandbox(tmp_path.resolve())
    for name in list(os.environ):
        if name not in ("PATH", "SYSTEMROOT", "CI") and not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(sandbox.home))
    for name, value in FIXED.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(sandbox.work)
    time.tzset()
    return sandbox
