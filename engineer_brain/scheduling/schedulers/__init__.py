"""The table of the system's schedulers."""

import sys

from engineer_brain.core.errors import RefusedError
from engineer_brain.scheduling.jobs import Job
from engineer_brain.scheduling.schedulers import cron, launchd, systemd, task_scheduler
from engineer_brain.scheduling.schedulers.protocol import Scheduler

SCHEDULERS: dict[str, Scheduler] = {
    "systemd": systemd,
    "cron": cron,
    "launchd": launchd,
    "Task Scheduler": task_scheduler,
}
_BY_SYSTEM = {"darwin": ["launchd"], "win32": ["Task Scheduler"]}
_ELSEWHERE = ["systemd", "cron"]


def choose_scheduler(system: str = sys.platform) -> str:
    """Return the name of the first of this system's schedulers that works."""
    names = _BY_SYSTEM.get(system, _ELSEWHERE)
    for name in names:
        if SCHEDULERS[name].is_available():
            return name
    message = f"No scheduler answers here. Tried: {', '.join(names)}."
    raise RefusedError(message, "Install or start one, then run the command again.")


def scheduler_of(job: Job) -> Scheduler:
    if job.scheduler not in SCHEDULERS:
        raise RefusedError(f"{job.folder} names an unknown scheduler.", "Upgrade engineer-brain, or delete the folder.")
    return SCHEDULERS[job.scheduler]
