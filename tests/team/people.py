"""Users of the `team-brain` command, each with a home and a workspace. They are sample data."""

import io
import json
import os
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from types import SimpleNamespace
from unittest.mock import patch

from engineer_brain.cli.main import team_main
from tests.sandbox import Sandbox
from tests.team.forked import Running


class Person:
    """`ada("recall", "PAY-7")` runs the command in this process, and `ada.json(...)` returns its document."""

    def __init__(self, root, name):
        (root / name).mkdir()
        self.name, self.box = name, Sandbox(root / name)
        self.home, self.work, self.folder = self.box.home, self.box.work, self.box.work / ".team-brain"
        self.page, self.said = self.folder / "TEAM.md", ""

    @property
    def env(self):
        return dict.fromkeys(("HOME", "USERPROFILE"), str(self.home))

    def __call__(self, *words, code=0, cwd=None, **env):
        status, out, err = self._run(list(map(str, words)), cwd or self.work, self.env | env)
        crash = "".join(log.read_text() for log in self.home.rglob("crash.log"))
        assert status == code, f"exit {status}\n{out}{err}{crash}"
        self.said += out + err
        return SimpleNamespace(out=out, err=err)

    def json(self, *words, **options):
        document = json.loads(self(*words, "--json", **options).out)
        assert isinstance(document["warnings"], list)
        return document

    def texts(self, *words):
        return [result["text"] for result in self.json("recall", *words)["results"]]

    def start(self, *words):
        """In a process of its own."""
        return Running(words, os.environ | self.env, self.work)

    def command(self, *words):
        return [sys.executable, "-m", "engineer_brain.cli.team", *map(str, words)]

    def keys(self):
        return {file.read_text() for file in self.home.glob(".config/engineer-brain/secrets/*")}

    def _run(self, words, cwd, env):
        out, err = io.StringIO(), io.StringIO()
        arguments = patch.object(sys, "argv", ["team-brain", *words])
        with patch.dict(os.environ, env), arguments, chdir(cwd), redirect_stdout(out), redirect_stderr(err):
            try:
                team_main()
            except SystemExit as end:
                return end.code, out.getvalue(), err.getvalue()
        return 0, out.getvalue(), err.getvalue()


def warned(document):
    return "\n".join(f"{notice['message']} {notice['fix']}" for notice in document["warnings"])
