"""The one place that starts git: read-only, offline, and within a time limit."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from functools import cache
from pathlib import Path

from engineer_brain.core.background import in_background
from engineer_brain.core.errors import InputError

_SETTINGS = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_FLUSH": "0",
    "LC_ALL": "C",
}
# Other GIT_ variables, such as those a hook inherits, would point git at the wrong repository.
_KEPT = {"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_COUNT", "GIT_EXEC_PATH"}
_KEPT_PREFIXES = ("GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_")

Process = subprocess.Popen[bytes]


class GitError(Exception):
    """git failed. The message is its own; `output` is what it had printed by then."""

    def __init__(self, message: str, output: bytes = b"", *, timed_out: bool = False) -> None:
        super().__init__(message)
        self.output = output
        self.timed_out = timed_out


class StartError(GitError):
    """The machine had no process or file to spare, so this says nothing about the repository."""


class _Watchdog:
    """Kills the processes that overstay. One thread serves all: a timer for each would cost more than git does."""

    def __init__(self) -> None:
        self.deadlines: dict[Process, float] = {}
        self.killed: set[Process] = set()
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while True:
            time.sleep(0.2)
            for process, deadline in self.deadlines.copy().items():
                if deadline < time.monotonic():
                    self.killed.add(process)
                    _kill(process)


@cache
def _watchdog() -> _Watchdog:
    return _Watchdog()


def _kill(process: Process) -> None:
    """With its children: a filter that hangs would keep the pipe open."""
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        else:
            os.killpg(process.pid, signal.SIGKILL)


def stop_all() -> None:
    """After an interrupt. git runs in its own process group, which the terminal's signal does not reach."""
    for process in _watchdog().deadlines.copy():
        _kill(process)


@cache
def _program(search_path: str | None) -> str:
    if program := shutil.which("git", path=search_path):
        return program
    raise InputError("git is not on your PATH.", "Install git 2.39 or later.")


class Git:
    """git in a folder, or in the repository above it."""

    def __init__(self, path: Path, timeout: int = 20) -> None:
        self.timeout = timeout
        self.command = [_program(os.environ.get("PATH")), "-C", str(path), "-c", "core.fsmonitor="]
        self._env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name in _KEPT or name.startswith(_KEPT_PREFIXES)
        } | _SETTINGS

    def at(self, repository: Path) -> "Git":
        """git in that very repository: one with an empty `.git` must not resolve to the one above."""
        git = copy(self)
        git.command = [*self.command[:2], str(repository), *self.command[3:]]
        git._env = self._env | {"GIT_CEILING_DIRECTORIES": str(repository.parent)}
        return git

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        with self._started(args, subprocess.PIPE if stdin else subprocess.DEVNULL) as process:
            output, errors = process.communicate(stdin or None)
            self._check(process, errors, output)
        return output

    def ask(self, *args: str, stdin: bytes = b"") -> bytes | None:
        """For questions that git answers with its exit code: None means no."""
        try:
            return self.run(*args, stdin=stdin)
        except GitError as error:
            if error.timed_out or isinstance(error, StartError):
                raise
            return None

    def stream(self, *args: str, stdin: bytes, separator: bytes) -> Iterator[list[bytes]]:
        """Batches of whole records as they arrive. The time limit applies to each silence, not to the whole.

        For a command that reads all its input before it answers. No temporary file is used, as the disk may be full.
        """
        with self._started(args, subprocess.PIPE) as process:
            assert process.stdin and process.stdout and process.stderr
            errors = in_background(process.stderr.read)
            try:
                with suppress(OSError), process.stdin:  # where git has given up, it says why
                    while stdin:
                        stdin = stdin[process.stdin.write(stdin) :]
                rest = b""
                while chunk := os.read(process.stdout.fileno(), 1 << 20):
                    *records, rest = (rest + chunk).split(separator)
                    _watchdog().deadlines[process] = float("inf")
                    yield records
                    _watchdog().deadlines[process] = time.monotonic() + self.timeout
                process.wait()
            except BaseException:
                _kill(process)
                raise
            finally:
                said = errors.result()  # before its pipe is closed
            self._check(process, said)

    @contextmanager
    def _started(self, args: tuple[str, ...], stdin: int) -> Iterator[Process]:
        try:
            process = subprocess.Popen(
                [*self.command, *args],
                bufsize=0,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=self._env,
                start_new_session=True,
            )
        except OSError as error:
            raise StartError(f"git could not be started: {error.strerror}") from error
        with process:
            _watchdog().deadlines[process] = time.monotonic() + self.timeout
            try:
                yield process
            finally:
                del _watchdog().deadlines[process]
                _watchdog().killed.discard(process)
                if process.returncode is None:
                    _kill(process)

    def _check(self, process: Process, errors: bytes, output: bytes = b"") -> None:
        if process.returncode == 0:
            return
        if process in _watchdog().killed:
            raise GitError(f"git gave no answer in {self.timeout} s", timed_out=True)
        lines = errors.decode(errors="replace").strip().splitlines() or [f"git exited with {process.returncode}"]
        reason = next((line for line in lines if line.startswith("fatal: ")), lines[0])
        raise GitError(reason.removeprefix("fatal: ").removeprefix("error: ").rstrip("."), output)
