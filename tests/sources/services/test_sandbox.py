"""No test can reach the accounts, keyring or browser of whoever runs it."""

import os
import subprocess
import sys

import pytest

from engineer_brain.core.services import CONNECTABLE
from tests.sandbox import PROJECT, impersonal

VARIABLES = {"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"} | {
    name
    for entry in CONNECTABLE.values()
    for name in (*entry.token_variables, *entry.address_variables, entry.detail and entry.detail.variable)
    if name
}


@pytest.fixture(scope="module")
def before_the_box():
    return dict(os.environ)


def test_no_variable_of_a_service_is_set(before_the_box):
    assert not VARIABLES & {*os.environ, *before_the_box}
    assert before_the_box["GH_PATH"] == os.devnull


def test_that_holds_where_the_machine_sets_them_all():
    test = f"{__file__}::test_no_variable_of_a_service_is_set"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    machine = dict.fromkeys(VARIABLES, "sample") | {"GH_PATH": "gh"}
    done = subprocess.run(command, cwd=PROJECT, env=os.environ | machine, capture_output=True, text=True)
    assert "1 passed" in done.stdout


def test_installs_get_the_package_index_and_no_account():
    assert list(impersonal(dict.fromkeys([*VARIABLES, "PIP_INDEX_URL"], "sample"))) == ["PIP_INDEX_URL"]


def test_a_subprocess_has_no_keyring_and_no_browser():
    code = "import keyring, webbrowser; print(type(keyring.get_keyring()).__module__, webbrowser.get().name)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["keyring.backends.fail", "true"]
