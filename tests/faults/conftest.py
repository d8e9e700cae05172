import os
import signal
import sys
import traceback
import warnings
from types import SimpleNamespace

import pytest

from engineer_brain.cli.app import build_app
from engineer_brain.cli.main import main
from tests.sandbox import NOW


def _forked(*words, code=0, first=lambda: None):
    """The command in a fork, which spares the start-up time. `first` sets up the fault there. None takes any code."""
    reading, writing = os.pipe()
    with warnings.catch_warnings(action="ignore"):  # about other tests' threads, which the child does not use
        child = os.fork()
    if not child:
        status = 0
        try:
            sys.stdout = sys.stderr = os.fdopen(writing, "w", buffering=1)
            sys.argv = ["engineer-brain", *map(str, words)]
            signal.alarm(60)
            signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
            first()
            main()
        except SystemExit as end:
            status = end.code
        except BaseException:
            status = 99
            traceback.print_exc()
        finally:
            os._exit(status)
    os.close(writing)
    with os.fdopen(reading) as output:
        done = SimpleNamespace(said=output.read(), code=os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    assert code in (None, done.code), f"exit {done.code}\n{done.said}"
    return done


@pytest.fixture
def run():
    build_app()  # imports every verb, once
    return _forked


@pytest.fixture
def used(box, run):
    """A workspace with an assistant, text of the user's in each kind of file, and a commit that is not yet counted."""
    api = box.repo("api")
    api.commit("feat: add refunds")
    (box.work / "AGENTS.md").write_text("Mine\n")
    run("install", "codex", box.work, "--as-of", NOW)
    box.brain.write_text(box.brain.read_text() + "\n## Hobbies\n\nMine\n")
    run("remember", "Mine", "--title", "Hooks", "--as-of", NOW)
    api.commit("feat: add a worker", "worker.go")
    return box
