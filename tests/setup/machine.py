"""For the tests that install the project for real."""

import json
import os
import subprocess

from tests.sandbox import MACHINE_ENV, NOW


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


def run_the_main_job(box, scripts, name):
    box.repo(f"{name}/api").commit("feat: send receipts by email")
    workspace = box.work / name
    call(scripts / "engineer-brain", "install", "all", workspace, "--as-of", NOW)
    call(scripts / "engineer-brain", "update", "--as-of", NOW, cwd=workspace)
    assert "Sam Sample" in (workspace / ".engineer-brain/BRAIN.md").read_text()
    assert list((workspace / ".aiassistant/rules").iterdir())
    assert "receipts by email" in call(scripts / "engineer-brain", "sync", "--as-of", NOW, cwd=workspace).stdout
    scan = json.loads(call(scripts / "engineer-brain", "scan", workspace, "--json", "--as-of", NOW).stdout)
    assert scan["velocity"]["total"] == 1
    where = call(scripts / "python", "-c", "import engineer_brain as it; it.scan; print(it.__file__)").stdout
    assert where.startswith(str(scripts.parent))
