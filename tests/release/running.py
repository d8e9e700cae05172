"""Both command lines, through their real entry points, in this process."""

import io
import json
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stdout
from unittest.mock import patch

import uvicorn

from engineer_brain.cli.app import PROGRAM
from engineer_brain.cli.main import main, team_main
from engineer_brain.cli.team.app import PROGRAM as TEAM_PROGRAM
from tests.team.support import wait_for


def run(line, *, code=0, stdin=""):
    """`line` is what follows `engineer-brain`, or starts with `team-brain`. Returns stdout and stderr."""
    words = shlex.split(line)
    entry, argv = (team_main, words) if words[0] == "team-brain" else (main, ["engineer-brain", *words])
    out, err = io.StringIO(), io.StringIO()
    given = io.TextIOWrapper(io.BytesIO(stdin.encode()), encoding="utf-8")
    with patch.multiple(sys, argv=argv, stdin=given, stdout=out, stderr=err), patch("gc.set_threshold"):
        try:
            status = entry()
        except SystemExit as stop:
            status = stop.code
    assert (status or 0) == code, f"`{line}` exited with {status}:\n{err.getvalue()}"
    return out.getvalue(), err.getvalue()


def document(line, **options):
    return json.loads(run(f"{line} --json", **options)[0])


def serving(database):
    """`team-brain serve` in a thread, on a free port. Gives the document that it prints."""
    return _serving(TEAM_PROGRAM, "--database", str(database))


def hosting():
    """Likewise `engineer-brain serve`."""
    return _serving(PROGRAM)


@contextmanager
def _serving(program, *options):
    watched = patch.object(uvicorn.Server, "run", autospec=True, side_effect=uvicorn.Server.run)
    with ThreadPoolExecutor(1) as thread:
        try:
            with watched as started, redirect_stdout(io.StringIO()) as out:
                server = thread.submit(program.run, ["serve", "--port", "0", *options, "--json"])
                wait_for(lambda: server.done() or (started.called and out.getvalue().endswith("\n")))
            assert not server.done(), server.exception()
            yield json.loads(out.getvalue())
        finally:
            for call in started.call_args_list:
                call.args[0].should_exit = True


def leaves(value, path=""):
    """Each key path with its value, containers included. `notes[].title` is the title of any of `notes`."""
    yield path, value
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, f"{path}[]")
