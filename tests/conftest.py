import os
import time

import pytest

from tests.sandbox import ZONE, Sandbox


@pytest.fixture(autouse=True)
def box(tmp_path, monkeypatch):
    """Every test runs in a throwaway home, with an empty workspace as its current folder."""
    sandbox = Sandbox(tmp_path.resolve())
    for name in list(os.environ):
        if name not in ("PATH", "SYSTEMROOT", "CI") and not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(sandbox.home))
    for name, value in {"TZ": ZONE, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(sandbox.work)
    time.tzset()
    return sandbox
