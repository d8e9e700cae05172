"""A marked region of the user's crontab. cron does not catch up, so it asks every hour whether the job is due."""

import os
import re
import shlex
import shutil

from engineer_brain.core.errors import RefusedError
from engineer_brain.scheduling.jobs import Job
from engineer_brain.scheduling.schedulers.protocol import ask, entry_name, refusal, require

_NO_CRONTAB_YET = re.compile(rb"no crontab|can't open .*No such file")  # the second is BusyBox's


def is_available() -> bool:
    return bool(shutil.which("crontab"))


def add(job: Job) -> None:
    """Put the region first, where the user's variables don't reach it and their last line needs no line end."""
    begin, end = _markers(job)
    line = f"{job.timetable.at.minute} * * * * {_command_line(job.command)} >/dev/null 2>&1"
    others, _ = _read_crontab(job)
    require("crontab", "-", stdin=b"\n".join([begin, os.fsencode(line), end, others]))


def remove(job: Job) -> None:
    if not is_available():
        return
    others, region = _read_crontab(job)
    if region:
        require("crontab", "-", stdin=others)


def has(job: Job) -> bool:
    _, region = _read_crontab(job)
    return any(not line.lstrip().startswith(b"#") for line in region)


def _markers(job: Job) -> tuple[bytes, bytes]:
    return f"# BEGIN {entry_name(job)}".encode(), f"# END {entry_name(job)}".encode()


def _read_crontab(job: Job) -> tuple[bytes, list[bytes]]:
    """Return the crontab without the job's region, and the region's lines. One that cannot be read is never empty."""
    answer = ask("crontab", "-l")
    if answer.returncode:
        if _NO_CRONTAB_YET.search(answer.stderr):
            return b"", []
        raise refusal("crontab", answer)
    begin, end = _markers(job)
    lines = answer.stdout.splitlines(keepends=True)
    marked = [number for number, line in enumerate(lines) if line.strip() in (begin, end)]
    if not marked:
        return answer.stdout, []
    if [lines[number].strip() for number in marked] != [begin, end]:
        message = f"The markers of {entry_name(job)} in your crontab are broken, so it was left alone."
        raise RefusedError(message, "Delete that job's lines with `crontab -e`, then run the command again.")
    first, last = marked
    return b"".join(lines[:first] + lines[last + 1 :]), lines[first : last + 1]


def _command_line(words: list[str]) -> str:
    """Return the words quoted for the shell, and then for cron, which reads % as a line end and \\ as its escape."""
    return shlex.join(words).replace("\\", "\\''").replace("%", "\\%")
