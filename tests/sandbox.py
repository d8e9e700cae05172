"""A throwaway home and real git repositories. The people in the tests are sample data."""

import io
import json
import os
import re
import subprocess
import sys
import threading
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

PROJECT = Path(__file__).parent.parent
_PERSONAL = re.compile(
    r"(GH|GITHUB|GITLAB|JIRA|LINEAR|GCAL|GOOGLE|NOTION|SLACK|CLAUDE|CODEX|AIDER|DBUS)_.*|.*(TOKEN|API_KEY|DISPLAY)"
    r"|ENGINEER_BRAIN_MODEL.*"
)


def impersonal(variables):
    """Without what leads to someone's accounts, transcripts, keyring or screen."""
    return {name: value for name, value in variables.items() if not _PERSONAL.fullmatch(name)}


MACHINE_ENV = impersonal(os.environ)  # for the few tests that need the machine's package index

ME = "Sam Sample <sam@example.com>"
OTHER = "Robin Example <robin@example.com>"
ZONE = "America/New_York"
NOW = "2026-06-17T10:00"  # a Wednesday
YESTERDAY = "2026-06-16T11:00"
LONG_AGO = "2025-01-15T11:00"


class Repo:
    def __init__(self, path):
        self.path = path
        self.made = 0

    def git(self, *args, at=YESTERDAY, stdin=None, **env):
        moment = f"{at}:00" if len(at) == 16 else at
        dates = {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
        done = subprocess.run(
            ["git", *map(str, args)], cwd=self.path, env=os.environ | dates | env, input=stdin, capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return done.stdout.decode(errors="replace").strip()

    def write(self, name, text):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    def commit(self, message, *paths, at=YESTERDAY, by=ME, lines=1):
        self.made += 1
        for name in paths or [f"app/{self.path.name}_{self.made}.py"]:
            self.write(name, f"{self.path.name} {self.made}\n" * lines)
        self.git("add", "--all")
        self.git("commit", "--message", message, "--author", by, at=at)
        return self.git("rev-parse", "HEAD")

    def branch(self, name, start="HEAD"):
        self.git("switch", "--create", name, start)

    def merge(self, branch, message, at=YESTERDAY, into="main", **env):
        self.git("switch", into)
        self.git("merge", "--no-ff", branch, "--message", message, at=at, **env)
        return self.git("rev-parse", "HEAD")

    def squash(self, branch, message, at=YESTERDAY, by=ME):
        self.git("switch", "main")
        self.git("merge", "--squash", branch)
        self.git("commit", "--message", message, "--author", by, at=at)
        return self.git("rev-parse", "HEAD")


class Sandbox:
    def __init__(self, root, in_process=False):
        self.in_process = in_process
        self.root, self.home, self.work = root, root / "home", root / "work"
        self.brain = self.work / ".engineer-brain/BRAIN.md"
        self.home.mkdir()
        self.work.mkdir()
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Sam Sample\nemail = sam@example.com\n"
            '[init]\ndefaultBranch = main\n[protocol "file"]\nallow = always\n[maintenance]\nauto = false\n'
        )

    def repo(self, name, *init_args):
        """A repository in the workspace, begun long ago by someone else."""
        repo = Repo(self.work / name)
        repo.path.mkdir(parents=True, exist_ok=True)
        repo.git("init", "--template=", *init_args)
        repo.commit(f"Begin {name}", "README.md", at=LONG_AGO, by=OTHER)
        return repo

    def clone(self, origin, name, *args):
        Repo(self.work).git("clone", *args, origin.path.resolve().as_uri(), name)
        return Repo(self.work / name)

    def configure(self, text):
        self.brain.parent.mkdir(exist_ok=True)
        self.brain.with_name("config.toml").write_text(text, encoding="utf-8")

    def command(self, *args):
        return [sys.executable, "-m", "engineer_brain", *map(str, args)]

    def run(self, *args, code=0, cwd=None, stdin=None, **env):
        """Run the real command, and require its exit code."""
        if self.in_process and not env and threading.current_thread() is threading.main_thread():
            with chdir(cwd or self.work):
                done = run_in_process(["engineer-brain", *map(str, args)], stdin or "")
        else:
            done = self._run_as_process(args, cwd, stdin, env)
        assert done.returncode == code, f"exit {done.returncode}\n{done.stderr}{self._crash_log()}"
        assert "Traceback" not in done.stderr
        return done

    def _run_as_process(self, args, cwd, stdin, env):
        return subprocess.run(
            self.command(*args),
            cwd=cwd or self.work,
            env=os.environ | env,
            stdin=subprocess.DEVNULL if stdin is None else None,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    def json(self, *args, as_of=NOW, **options):
        return json.loads(self.run(*args, "--json", *(["--as-of", as_of] if as_of else []), **options).stdout)

    def _crash_log(self):
        return "".join(log.read_text() for log in self.home.rglob("crash.log"))


def run_in_process(words, stdin=""):
    """Run either program through its real entry point, without the cost of starting Python."""
    from engineer_brain.cli.main import main, team_main

    entry = team_main if words[0] == "team-brain" else main
    out, err = io.StringIO(newline=None), io.StringIO(newline=None)
    given = io.TextIOWrapper(io.BytesIO(stdin.encode()), encoding="utf-8")
    with patch.multiple(sys, argv=words, stdin=given, stdout=out, stderr=err), patch("gc.set_threshold"):
        try:
            status = entry()
        except SystemExit as stop:
            status = stop.code
    return subprocess.CompletedProcess(words, status or 0, out.getvalue(), err.getvalue())


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
