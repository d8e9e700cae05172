"""What a scheduler's module offers, and how it calls the scheduler's own command."""

import os
import shutil
import subprocess
from typing import Protocol

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.programs import find_program
from engineer_brain.core.text.wording import excerpt
from engineer_brain.scheduling.jobs import Job

_ANSWER_SECONDS = 30


class Scheduler(Protocol):
    """A module that has one of the system's schedulers start `job.command`.

    It may do so more often than the timetable says, since the command itself decides whether the job is due.
    """

    def is_available(self) -> bool: ...

    def add(self, job: Job) -> None:
        """Enter the job, in place of any earlier entry for it."""

    def remove(self, job: Job) -> None:
        """Take the job out. It is no error if it is not there."""

    def has(self, job: Job) -> bool:
        """Return whether the job is entered and switched on."""


def entry_name(job: Job) -> str:
    return f"engineer-brain-{job.id}"


def ask(program: str, *words: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Run a scheduler's command, in English, and return its answer. Raises `RefusedError` if there is none."""
    path = find_program(program)
    if not path:
        raise RefusedError(f"{program} is not on your PATH.", "Install it, or put it on your PATH.")
    try:
        environment = os.environ | {"LC_ALL": "C"}
        return subprocess.run(
            [path, *words], input=stdin, env=environment, capture_output=True, timeout=_ANSWER_SECONDS, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise RefusedError(f"{program} gave no answer: {error}.", f"Check that {program} works.") from error


def succeeds(program: str, *words: str) -> bool:
    return bool(shutil.which(program)) and ask(program, *words).returncode == 0


def require(program: str, *words: str, stdin: bytes = b"") -> None:
    """Run a scheduler's command, and raise `RefusedError` with its own words if it fails."""
    answer = ask(program, *words, stdin=stdin)
    if answer.returncode:
        raise refusal(program, answer)


def refusal(program: str, answer: subprocess.CompletedProcess[bytes]) -> RefusedError:
    said = excerpt((answer.stderr or answer.stdout).decode(errors="replace"), 200).rstrip(".")
    reason = said or f"exit code {answer.returncode}"
    return RefusedError(f"{program} failed: {reason}.", "Mend what it names, then run the command again.")
