"""The one place that starts git or jj: offline, within a time limit, and without locks that a user would wait for."""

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

from engineer_brain.core.background import run_in_background
from engineer_brain.core.errors import InputError

_READ_ONLY_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_FLUSH": "0",
    "LC_ALL": "C",
    "MALLOC_TRIM_THRESHOLD_": "67108864",  # or glibc spends most of a `fast-import` shrinking and growing the heap
}
# Other GIT_ variables, such as those a hook inherits, would point git at the wrong repository.
_KEPT = {"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_COUNT", "GIT_EXEC_PATH"}
_KEPT_PREFIXES = ("GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_")
_BATCH_BYTES = 1 << 20

Process = subprocess.Popen[bytes]


class GitError(Exception):
    """git failed. The message is its own reason, `stderr` all that it said, and `output` what it had printed."""

    def __init__(self, message: str, output: bytes = b"", stderr: str = "", *, timed_out: bool = False) -> None:
        super().__init__(message)
        self.output = output
        self.stderr = stderr
        self.timed_out = timed_out


class StartError(GitError):
    """git could not be started. The machine had no process or file to spare, so the repository is not at fault."""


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
    """Kill a process and its children, since a filter that hangs would keep the pipe open."""
    with suppress(OSError):
        if sys.platform == "win32":
            taskkill = Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")  # never a clone's own
            subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        else:
            os.killpg(process.pid, signal.SIGKILL)


def stop_all() -> None:
    """Kill every running git. Each has its own process group, which the terminal's Ctrl-C does not reach."""
    for process in _watchdog().deadlines.copy():
        _kill(process)


def _widen_pipe(pipe: int) -> None:
    """Let git write its next batch while we parse the last, where the system allows it."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _BATCH_BYTES)


@cache
def _find_program(name: str, search_path: str) -> str | None:
    """Return a program's path. The current folder, where Windows looks first, may be a clone and does not count."""
    for folder in search_path.split(os.pathsep):
        for ending in (".exe", "") if sys.platform == "win32" else ("",):
            if Path(folder).is_absolute() and (found := shutil.which(str(Path(folder, name + ending)))):
                return found
    return None


class Git:
    """Runs git in a folder, which may lie inside a repository."""

    def __init__(self, path: Path, timeout: int = 20) -> None:
        program = _find_program("git", os.environ.get("PATH", os.defpath))
        if not program:
            raise InputError("git is not on your PATH.", "Install git 2.39 or later.")
        self.timeout = timeout
        self.command = [program, "-C", str(path), "-c", "core.fsmonitor="]
        self._env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name in _KEPT or name.startswith(_KEPT_PREFIXES)
        } | _READ_ONLY_VARIABLES

    def at(self, repository: Path) -> "Git":
        """Return git for exactly that repository. One with an empty `.git` does not resolve to the one above."""
        git = copy(self)
        git.command = [*self.command[:2], str(repository), *self.command[3:]]
        git._env = self._env | {"GIT_CEILING_DIRECTORIES": str(repository.parent)}
        return git

    def as_program(self, name: str, *options: str) -> "Git":
        """Return a runner for another program that reads the repository, with the same variables and time limit."""
        path = _find_program(name, os.environ.get("PATH", os.defpath))
        if not path:
            raise GitError(f"{name} is not on your PATH")
        runner = copy(self)
        runner.command = [path, *options]
        return runner

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        """Run a command and return its output. Raises `GitError` if it fails."""
        with self._started(args, subprocess.PIPE if stdin else subprocess.DEVNULL) as process:
            output, errors = process.communicate(stdin or None)
            self._check(process, errors, output)
        return output

    def ask(self, *args: str, stdin: bytes = b"") -> bytes | None:
        """Run a command whose exit code is an answer. Return its output, or None for no."""
        try:
            return self.run(*args, stdin=stdin)
        except GitError as error:
            if error.timed_out or isinstance(error, StartError):
                raise
            return None

    def stream(self, *args: str, stdin: bytes, separator: bytes) -> Iterator[bytes]:
        """Yield a command's output in batches of about a megabyte, each of which ends with `separator`.

        The command must read all its input before it answers. The time limit applies to each silence, not to the
        whole. No temporary file is used, as the disk may be full.
        """
        with self._started(args, subprocess.PIPE) as process:
            assert process.stdin
            assert process.stderr
            errors = run_in_background(process.stderr.read)
            try:
                with suppress(OSError), process.stdin:  # where git has given up, it says why
                    while stdin:
                        stdin = stdin[process.stdin.write(stdin) :]
                unfinished = b""
                while output := self._read_batch(process):
                    records, end, unfinished = (unfinished + output).rpartition(separator)
                    _watchdog().deadlines[process] = float("inf")  # the caller's time is not git's
                    yield records + end
                process.wait()
            except BaseException:
                _kill(process)
                raise
            finally:
                message = errors.result()  # before its pipe is closed
            self._check(process, message)

    def _read_batch(self, process: Process) -> bytes:
        assert process.stdout
        _widen_pipe(process.stdout.fileno())
        batch = bytearray()
        while len(batch) < _BATCH_BYTES:
            _watchdog().deadlines[process] = time.monotonic() + self.timeout
            output = os.read(process.stdout.fileno(), _BATCH_BYTES)
            if not output:
                break
            batch += output
        return bytes(batch)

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
        """Raise `GitError` with git's own reason if the process failed."""
        if process.returncode == 0:
            return
        if process in _watchdog().killed:
            raise GitError(f"git gave no answer in {self.timeout} s", timed_out=True)
        lines = errors.decode(errors="replace").strip().splitlines() or [f"git exited with {process.returncode}"]
        fatal = [line for line in lines if line.startswith("fatal: ")]
        reason = (fatal or lines)[0]
        raise GitError(reason.removeprefix("fatal: ").removeprefix("error: ").rstrip("."), output, "\n".join(lines))
