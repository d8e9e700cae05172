"""Real processes that start quickly: each is forked from one that has already imported the server and the commands."""

import multiprocessing
import os
import sys
import time
from multiprocessing.connection import Connection
from pathlib import Path
from unittest.mock import patch

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.team.preloaded"])
_PROJECT = Path(__file__).parents[2]


def team_brain(words, env, cwd, stdout, stderr):
    """Start the command with its output going to these file descriptors, and return its process."""
    outputs = [Connection(os.dup(descriptor)) for descriptor in (stdout, stderr)]
    process = _CONTEXT.Process(target=_run, args=(list(map(str, words)), env, Path(cwd), outputs), daemon=True)
    with patch.dict(os.environ, PYTHONPATH=str(_PROJECT)):  # the first start needs it to find what it preloads
        process.start()
    for output in outputs:
        output.close()
    return process


def _run(words, env, cwd, outputs):
    from engineer_brain.cli.main import team_main

    for descriptor, output in enumerate(outputs, 1):
        os.dup2(output.fileno(), descriptor)
    sys.stdout, sys.stderr = (os.fdopen(descriptor, "w", 1, closefd=False) for descriptor in (1, 2))
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    os.chdir(cwd)
    sys.argv = ["team-brain", *words]
    team_main()


class Running:
    """A command in a process of its own, with its output in pipes. It is killed at the end of a `with`."""

    def __init__(self, words, env, cwd):
        (out, out_end), (err, err_end) = os.pipe(), os.pipe()
        self._process = team_brain(words, env, cwd, out_end, err_end)
        os.close(out_end)
        os.close(err_end)
        self.stdout, self.stderr = os.fdopen(out), os.fdopen(err)

    def wait(self, seconds=60):
        self._process.join(seconds)
        return self._process.exitcode

    def kill(self):
        self._process.kill()
        self.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.stdout.close()
        self.stderr.close()
