"""Runs the user's own git on our copy of the remote, so that their SSH keys and credential helpers work."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import shorten
from engineer_brain.notes.remote.address import Address
from engineer_brain.sources.git.runner import Git

CONTACT_SECONDS = 60
TRANSFER_SECONDS = 600
TRACKING_REF = "refs/remotes/origin/main"

_NETWORK_SECONDS = {"ls-remote": CONTACT_SECONDS, "fetch": TRANSFER_SECONDS, "push": TRANSFER_SECONDS}
# Other GIT_ variables, such as those a hook inherits, would point git at the wrong repository.
_KEPT_PREFIXES = ("GIT_CONFIG_", "GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_ASKPASS", "GIT_EXEC_PATH")
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


class Transport:
    """Runs git in one bare repository, whose `origin` is the address. git may prompt only on a terminal."""

    def __init__(self, folder: Path, address: Address) -> None:
        self._folder = folder
        self._address = address
        self._command = [*Git(folder).command, "--git-dir=."]
        self._has_terminal = os.isatty(0) and os.isatty(2)
        self._env = _environment(address)
        if not self._has_terminal:
            self._env |= _NO_PROMPTS

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        """Run a command and return its output. Raises `RefusedError` with git's reason."""
        done = self._finish(args, stdin)
        if done.returncode == 0:
            return done.stdout
        reason = shorten(one_line(self._address.redact(done.stderr.decode(errors="replace"))), 400).rstrip(".")
        if args[0] in _NETWORK_SECONDS:
            fix = "Check the address, that the repository exists, and that your git may read and write it."
            raise RefusedError(f"git {args[0]} failed for {self._address}: {reason}.", fix)
        message = f"Cannot use the copy of the remote in {self._folder}: {reason}."
        raise RefusedError(message, "Check the free space, or delete that folder: it is fetched again.")

    def ask(self, *args: str) -> str | None:
        """Run a command whose exit code is an answer. Return its output, or None for no."""
        done = self._finish(args, b"")
        if done.returncode != 0:
            return None
        return done.stdout.decode().strip()

    def _finish(self, args: tuple[str, ...], stdin: bytes) -> subprocess.CompletedProcess[bytes]:
        seconds = _NETWORK_SECONDS.get(args[0], TRANSFER_SECONDS)
        with subprocess.Popen(
            [*self._command, *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=self._env,
            start_new_session=not self._has_terminal,  # ssh then has no terminal to ask on
        ) as process:
            try:
                output, errors = process.communicate(stdin, timeout=seconds)
            except subprocess.TimeoutExpired:
                message = f"git {args[0]} did not finish in {seconds} seconds for {self._address}."
                raise RefusedError(message, "Check the network, then run the command again.") from None
            finally:
                if process.returncode is None:
                    self._kill(process)
        return subprocess.CompletedProcess(args, process.returncode, output, errors)

    def _kill(self, process: subprocess.Popen[bytes]) -> None:
        with suppress(OSError):
            if sys.platform != "win32" and not self._has_terminal:
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()


def _environment(address: Address) -> dict[str, str]:
    """Return git's variables. They carry the address, which other users could read on a command line."""
    env = {}
    for name, value in os.environ.items():
        if not name.startswith("GIT_") or name.startswith(_KEPT_PREFIXES):
            env[name] = value
    settings = {
        "remote.origin.url": address.url,
        "remote.origin.fetch": f"+refs/heads/main:{TRACKING_REF}",
        "gc.autoDetach": "false",
    }
    inherited = env.get("GIT_CONFIG_COUNT", "")
    count = int(inherited) if inherited.isdecimal() else 0
    for key, value in settings.items():
        env[f"GIT_CONFIG_KEY_{count}"] = key
        env[f"GIT_CONFIG_VALUE_{count}"] = value
        count += 1
    return env | {"GIT_CONFIG_COUNT": str(count), "GIT_ALLOW_PROTOCOL": address.protocols}
