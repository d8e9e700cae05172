"""A task of the Windows Task Scheduler."""

import os
import re
import shutil
import subprocess
from datetime import date
from html import escape

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.files import write_private
from engineer_brain.scheduling.jobs import Job
from engineer_brain.scheduling.schedulers.protocol import entry_name, require, succeeds

_TASK = """\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <CalendarTrigger>
      <StartBoundary>{today}T{at:%H:%M}:00</StartBoundary>
      <ScheduleByWeek><DaysOfWeek>{days}</DaysOfWeek><WeeksInterval>1</WeeksInterval></ScheduleByWeek>
    </CalendarTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author"><LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
  </Settings>
  <Actions Context="Author">
    <Exec><Command>"{program}"</Command><Arguments>{arguments}</Arguments></Exec>
  </Actions>
</Task>
"""


def is_available() -> bool:
    return bool(shutil.which("schtasks"))


def add(job: Job) -> None:
    _refuse_variables(job.command)
    program, *arguments = job.command
    task = _TASK.format(
        today=date.today(),
        at=job.timetable.at,
        days="".join(f"<{name}/>" for name in job.timetable.day_names),
        program=escape(program),
        arguments=escape(subprocess.list2cmdline(arguments)),
    )
    file = job.folder / "task.xml"
    write_private(file, task.encode("utf-16"))
    require("schtasks", "/create", "/tn", entry_name(job), "/xml", str(file), "/f")


def remove(job: Job) -> None:
    if has(job):
        require("schtasks", "/delete", "/tn", entry_name(job), "/f")


def has(job: Job) -> bool:
    return succeeds("schtasks", "/query", "/tn", entry_name(job))


def _refuse_variables(words: list[str]) -> None:
    """Raise if a path holds the %NAME% of a variable. Windows would expand it, and has no escape for that."""
    for word in words:
        for name in re.findall(r"%([^%]+)(?=%)", word):
            if name.upper() in os.environ:
                raise RefusedError(f"Task Scheduler would expand %{name}% in {word}.", "Rename that folder.")
