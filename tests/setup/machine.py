"""For the tests that install the project for real."""

import os
import subprocess

from tests.sandbox import MACHINE_ENV


def index_env(**extra):
    """The throwaway home, with the machine's way to its package index."""
    personal = ("XDG_", "GIT_", "ENGINEER_BRAIN_", "PYTHON", "VIRTUAL_ENV", "EMAIL")
    machine = {name: value for name, value in MACHINE_ENV.items() if not name.startswith(personal)}
    return machine | dict(os.environ) | extra


def call(*words, code=0, cwd=None, env=None):
    done = subprocess.run(
        list(map(str, words)), cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == code, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done
