"""Finds the jobs that fail or stay silent. It reads only our own files, so that `sync` can afford it."""

import os
from datetime import datetime, timedelta
from pathlib import Path

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.text.escaping import shell_word
from engineer_brain.core.workspace import Workspace
from engineer_brain.scheduling.jobs import Job, read_jobs, read_state

_GRACE = timedelta(hours=2)  # cron catches up within an hour, and a run may take half of one


def find_troubles(workspace: Workspace) -> list[Notice]:
    """Return a warning for each job of the workspace that is in trouble, and for each that cannot be read."""
    jobs, troubles = read_jobs()
    for job in jobs:
        try:
            if job.current_root() == workspace.root and (trouble := trouble_of(job)):
                troubles.append(trouble)
        except RefusedError as error:
            troubles.append(Notice.of("schedule", error))
    return troubles


def trouble_of(job: Job) -> Notice | None:
    """Return the first thing that is wrong with a job, causes before their effects."""
    subject = f"The scheduled {job.kind}"
    root = job.current_root()
    if root is None:
        fix = f"If it has moved, run any command in it. If not, run: engineer-brain schedule remove {job.id} -w ."
        return Notice("schedule", f"{subject} is for {job.workspace}, which is no longer a workspace.", fix)
    if not os.path.exists(job.program[0]):  # noqa: PTH110 - never raises
        return Notice("schedule", f"{subject} calls {job.program[0]}, which is gone.", add_again(job, root))
    state = read_state(job)
    due = job.timetable.last_due(datetime.now() - _GRACE)
    if state.awaits(due):
        message = f"{subject} was due on {due:%Y-%m-%d %H:%M}, and {job.scheduler} has not run it."
        return Notice("schedule", message, f"If the machine was off, it will catch up. {add_again(job, root)}")
    if state.last_run and state.last_run.status == "failed":
        message = f"{subject} failed on {state.last_run.started}. {state.last_run.reason}"
        fix = f"See {job.log}. Then run: engineer-brain schedule run {job.kind} -w {shell_word(root)}"
        return Notice("schedule", message, fix)
    return None


def add_again(job: Job, root: Path) -> str:
    """Return the advice to set a job up anew, as it is."""
    days = ",".join(name[:3].lower() for name in job.timetable.day_names)
    words = [job.kind, "--at", f"{job.timetable.at:%H:%M}", "--days", days, *job.options, "-w", shell_word(root)]
    return f"To set it up anew, run: engineer-brain schedule add {' '.join(words)}"
