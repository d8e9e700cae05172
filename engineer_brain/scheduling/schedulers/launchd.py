"""A launch agent of macOS."""

import plistlib
import shutil
from pathlib import Path

from engineer_brain.core.storage.files import remove_file, write_bytes
from engineer_brain.scheduling.jobs import Job
from engineer_brain.scheduling.schedulers.protocol import entry_name, require, succeeds


def is_available() -> bool:
    return bool(shutil.which("launchctl"))


def add(job: Job) -> None:
    at = job.timetable.at
    times = []
    for day in job.timetable.days:
        times.append({"Weekday": (day + 1) % 7, "Hour": at.hour, "Minute": at.minute})  # Sunday is 0
    agent = {
        "Label": entry_name(job),
        "ProgramArguments": job.command,
        "StartCalendarInterval": times,
        "RunAtLoad": True,  # launchd catches up after sleep, but not after a shutdown
    }
    remove(job)
    write_bytes(_plist(job), plistlib.dumps(agent), mode=0o644)
    require("launchctl", "bootstrap", _domain(), str(_plist(job)))


def remove(job: Job) -> None:
    succeeds("launchctl", "bootout", f"{_domain()}/{entry_name(job)}")
    remove_file(_plist(job))


def has(job: Job) -> bool:
    return _plist(job).exists() and succeeds("launchctl", "print", f"{_domain()}/{entry_name(job)}")


def _plist(job: Job) -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{entry_name(job)}.plist"


def _domain() -> str:
    return f"gui/{Path.home().stat().st_uid}"
