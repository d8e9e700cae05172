"""A timer and a service of the user's own systemd."""

import os
import re
from pathlib import Path

from engineer_brain.core.storage.files import remove_file, write_bytes
from engineer_brain.scheduling.jobs import Job
from engineer_brain.scheduling.schedulers.protocol import entry_name, require, succeeds

_SERVICE = """\
# Written by `engineer-brain schedule add`, which replaces any edits.
[Unit]
Description=engineer-brain {kind}

[Service]
Type=oneshot
ExecStart={command}
"""
_TIMER = """\
# Written by `engineer-brain schedule add`, which replaces any edits.
[Unit]
Description=engineer-brain {kind}

[Timer]
OnCalendar={days} {at:%H:%M}
Persistent=true

[Install]
WantedBy=timers.target
"""


def is_available() -> bool:
    return succeeds("systemctl", "--user", "list-timers")


def add(job: Job) -> None:
    service, timer = _unit_files(job)
    days = ",".join(name[:3] for name in job.timetable.day_names)
    write_bytes(service, os.fsencode(_SERVICE.format(kind=job.kind, command=_command_line(job.command))))
    write_bytes(timer, _TIMER.format(kind=job.kind, days=days, at=job.timetable.at).encode())
    require("systemctl", "--user", "daemon-reload")
    require("systemctl", "--user", "enable", "--now", timer.name)


def remove(job: Job) -> None:
    """Delete the units even if systemd does not answer, since it forgets them at the next login."""
    service, timer = _unit_files(job)
    succeeds("systemctl", "--user", "disable", "--now", timer.name)
    for file in (timer, service, timer.parent / "timers.target.wants" / timer.name):
        remove_file(file)
    succeeds("systemctl", "--user", "daemon-reload")


def has(job: Job) -> bool:
    _, timer = _unit_files(job)
    return timer.exists() and succeeds("systemctl", "--user", "is-active", timer.name)


def _unit_files(job: Job) -> tuple[Path, Path]:
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user")
    return folder / f"{entry_name(job)}.service", folder / f"{entry_name(job)}.timer"


def _command_line(words: list[str]) -> str:
    """Return the words in systemd's quoting."""
    if re.search(r"""["'\\$]""", words[0]):  # systemd takes these in arguments, but not in the program's path
        words = ["/bin/sh", "-c", 'exec "$0" "$@"', *words]
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"})
    return " ".join(f'"{word.translate(escapes)}"' for word in words)
