"""`schedule run`: one run of a job, for the scheduler or for a user who tries it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from pathlib import Path
from time import sleep

from filelock import FileLock, Timeout

from engineer_brain.brain.stored_findings import read_findings
from engineer_brain.connections.failures import UNREACHABLE
from engineer_brain.core.clock import end_of_day
from engineer_brain.core.errors import BrainError, InputError, Notice, RefusedError
from engineer_brain.core.records.service_activity import ServiceActivity
from engineer_brain.core.services import CALENDARS
from engineer_brain.core.storage.files import write_error
from engineer_brain.core.workspace import Workspace
from engineer_brain.operations.collect import ask_services
from engineer_brain.operations.run import begin
from engineer_brain.operations.schedule.manage import kind_named
from engineer_brain.scheduling import jobs
from engineer_brain.scheduling.environment import job_environment
from engineer_brain.scheduling.jobs import Job, JobState, Outcome
from engineer_brain.scheduling.kinds import KINDS
from engineer_brain.scheduling.process import add_to_log, run_in_subprocess

_EARLY = timedelta(minutes=1)  # a scheduler's clock may be a moment ahead
_LATE = timedelta(minutes=5)
_NETWORK_SECONDS = 30
_RETRY_SECONDS = (60, 240, 600)


@dataclass(frozen=True)
class JobRun:
    """What `schedule run` prints."""

    job: str
    outcome: Outcome
    output: str
    log: str
    warnings: list[Notice]


def run_now(workspace: Workspace, name: str) -> JobRun:
    """Run one of the workspace's jobs as if this were its time."""
    kind_named(name)
    job = jobs.jobs_of(workspace).get(name)
    if not job:
        raise InputError(f"{workspace.root} has no scheduled {name}.", f"Run `engineer-brain schedule add {name}`.")
    with _only_run(job, wait=False):
        now = datetime.now()
        return _run_and_record(job, now, now, handled=jobs.read_state(job).handled)


def run_if_due(folder: Path) -> JobRun:
    """Run the job of a folder if one of its times has passed since it last ran. However many have, it runs once.

    It is tried again only if it could not reach a service. A post that may have arrived is never repeated.
    """
    job = jobs.read_job(folder)
    if not job:
        raise InputError(f"{folder} holds no job.", "Add the job again, or take it out of your scheduler.")
    for name, value in job_environment(job.environment).items():
        if name != "TZ":  # the timetable goes by the scheduler's clock
            os.environ[name] = value
    with _only_run(job, wait=True):  # not every scheduler would ask again
        now = datetime.now() + _EARLY
        due = job.timetable.last_due(now)
        if not jobs.read_state(job).awaits(due):
            return JobRun(job.kind, Outcome(_stamp(), "skipped", "It is not due."), "", str(job.log), [])
        if job.needs and now - due > _LATE:
            sleep(_NETWORK_SECONDS)  # a machine that has just woken has no network yet
        result = _run_and_record(job, due, now, handled=due)
        for seconds in _RETRY_SECONDS:
            if result.outcome.status != "failed" or UNREACHABLE not in result.outcome.reason:
                break
            sleep(seconds)
            if jobs.read_job(folder) is None:  # the user has removed it
                break
            result = _run_and_record(job, due, datetime.now() + _EARLY, handled=due)
        return result


@contextmanager
def _only_run(job: Job, *, wait: bool) -> Iterator[None]:
    """Wait until none of the user's jobs is running. Without `wait`, refuse at once if this very job is."""
    own_lock = FileLock(job.folder / "lock", timeout=-1 if wait else 0)
    try:
        with own_lock, FileLock(job.folder.parent / "running.lock"):
            yield
    except Timeout:
        raise RefusedError(f"The scheduled {job.kind} is running already.", "Let it finish.") from None
    except OSError as error:
        raise write_error(job.folder, error) from error


def _run_and_record(job: Job, due: datetime, now: datetime, *, handled: datetime) -> JobRun:
    started = _stamp()
    try:
        outcome, output = _attempt(job, due.date(), now.date(), started)
    except BrainError as error:
        outcome, output = Outcome(started, "failed", error.message), f"{error.fix}\n"
    if job.folder.is_dir():  # it may have been removed meanwhile
        add_to_log(job, outcome, output)
        earlier = jobs.read_state(job).last_run
        still_failing = outcome.status == "skipped" and earlier and earlier.status == "failed"
        jobs.save_state(job, JobState(handled, earlier if still_failing else outcome))
    return JobRun(job.kind, outcome, output, str(job.log), [])


def _attempt(job: Job, day: date, today: date, started: str) -> tuple[Outcome, str]:
    """Do the job's work for `day`, unless that is to be skipped. Return how it went, and what it printed."""
    kind = KINDS[job.kind]
    root = job.current_root()
    if root is None:
        message = f"{job.workspace} is no longer a workspace."
        raise InputError(message, "If it has moved, run any engineer-brain command in its new place.")
    if root != job.workspace:
        jobs.save_job(replace(job, workspace=root))
    if kind.same_day_only and day != today:
        return Outcome(started, "skipped", f"It was due on {day}, and that day is over."), ""
    if reason := _why_day_off(root, day):
        return Outcome(started, "skipped", reason), ""

    words = [*kind.words, *job.options]
    if kind.day_option and day != today:
        words += [kind.day_option, str(day)]
    failure, output = run_in_subprocess(job, root, words)
    return Outcome(started, "failed" if failure else "ok", failure), output


def _why_day_off(root: Path, day: date) -> str | None:
    """Return why `day` is a day off, or None. If the calendar gives no answer, what `update` stored of it counts."""
    run = replace(begin(root), as_of=end_of_day(day))
    if day.weekday() not in run.settings.workday_numbers:
        return f"{day:%A} is not one of your workdays."
    answers = ask_services(run, day, ["events"], remember=False)()
    findings = answers.findings
    if any(answers.sources.get(calendar) == "failed" for calendar in CALENDARS):
        stored, _ = read_findings(run.workspace)
        findings = stored.findings
    if day in ServiceActivity(findings, events=findings.events).days_away():
        return f"Your calendar has you out of office on {day}."
    return None


def _stamp() -> str:
    return f"{datetime.now():%Y-%m-%d %H:%M}"
