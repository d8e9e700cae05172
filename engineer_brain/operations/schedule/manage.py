"""`schedule add`, `schedule list` and `schedule remove`."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from engineer_brain.connections import logins
from engineer_brain.core.errors import InputError, Notice, RefusedError
from engineer_brain.core.scheduled import schedule_mark
from engineer_brain.core.services import CONNECTABLE, SERVICES
from engineer_brain.core.settings.schema import Settings
from engineer_brain.core.storage.files import remove_file, write_bytes, write_error
from engineer_brain.core.storage.locks import private_write_lock, write_lock
from engineer_brain.core.storage.moves import WorkspacePlaces
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import listing, unknown_choice_error
from engineer_brain.core.workspace import Workspace, user_config_folder
from engineer_brain.operations.parameters import Argument, Option
from engineer_brain.operations.run import Run
from engineer_brain.scheduling import jobs
from engineer_brain.scheduling.environment import proxies_with_passwords, variables_to_keep
from engineer_brain.scheduling.health import add_again, trouble_of
from engineer_brain.scheduling.jobs import Job, JobState, Outcome
from engineer_brain.scheduling.kinds import KINDS, JobKind
from engineer_brain.scheduling.schedulers import choose_scheduler, scheduler_of
from engineer_brain.scheduling.times import Timetable, parse_days, parse_time


@dataclass(frozen=True)
class ListedJob:
    id: str
    job: str
    workspace: str
    at: str
    days: list[str]
    options: list[str]
    scheduler: str
    program: str
    last_run: Outcome | None
    log: str


@dataclass(frozen=True)
class Schedules:
    """What `schedule add`, `list` and `remove` print."""

    action: Literal["added", "listed", "removed"]
    jobs: list[ListedJob]
    elsewhere: list[ListedJob]
    """In a list, the jobs of the user's other workspaces."""
    warnings: list[Notice]


def add_job(
    run: Run,
    name: Annotated[str, Argument("JOB", suggest=KINDS, help="What to run.")],
    at: Annotated[str | None, Option("--at", metavar="TIME", help="The time of day, such as 09:30.")] = None,
    days: Annotated[
        str | None, Option("--days", metavar="DAYS", help="Such as fri, mon,thu or mon-fri. By default, your workdays.")
    ] = None,
    post: Annotated[bool, Option("--post", help="Send the report to Slack. It needs `login slack`.")] = False,
    polish: Annotated[bool, Option("--polish", help="Have your own model reword it. It needs `login model`.")] = False,
) -> Schedules:
    """Schedule a job for the workspace, in place of any that it has of that name."""
    from engineer_brain.delivery.pieces import launch_command

    kind = kind_named(name)
    options = [flag for flag, given in (("--post", post), ("--polish", polish)) if given]
    for flag in options:
        if flag not in kind.options:
            takers = listing(other for other in KINDS if flag in KINDS[other].options)
            raise InputError(f"{name} takes no {flag}.", f"Only {takers} do.")
    timetable = _timetable(kind, run.settings, at, days)
    warnings = _days_off_warnings(timetable, run)
    scheduler = choose_scheduler()

    workspace = run.workspace
    with workspace.lock(), private_write_lock(jobs.jobs_folder()):
        earlier = jobs.jobs_of(workspace).get(name)
        folder = earlier.folder if earlier else jobs.free_folder(name, workspace.root)
        job = Job(folder, name, workspace.root, timetable, options, scheduler, launch_command(), variables_to_keep())
        _enter(job, earlier)
        WorkspacePlaces(user_config_folder()).follow(workspace.folder, workspace.root)  # so that a move is noticed
        write_bytes(schedule_mark(workspace), b"")
    return Schedules("added", [_listed(job)], [], warnings + _login_warnings(job, run.settings))


def list_jobs(workspace: Workspace) -> Schedules:
    """Return the workspace's jobs and the user's others, with a warning for each that is in trouble."""
    found, warnings = jobs.read_jobs()
    here, elsewhere = [], []
    for job in found:
        if job.current_root() == workspace.root:
            here.append(_listed(job))
        else:
            elsewhere.append(_listed(job))
        if trouble := scheduler_trouble(job) or trouble_of(job):
            warnings.append(trouble)
    return Schedules("listed", here, elsewhere, warnings)


def remove_job(
    workspace: Workspace,
    name: Annotated[str, Argument("JOB", suggest=KINDS, help="The job's name, or the id that `schedule list` gives.")],
) -> Schedules:
    """Take a job out of the scheduler, and delete it with its log."""
    found, warnings = jobs.read_jobs()
    by_id = {job.id: job for job in found}
    job = by_id.get(name) or jobs.jobs_of(workspace).get(name)
    if not job:
        kind_named(name)
        return Schedules("removed", [], [], warnings)
    listed = _listed(job)
    with write_lock(jobs.jobs_folder(), "engineer-brain"):
        _withdraw(job)
        root = job.current_root()
        if root and not jobs.jobs_of(Workspace(root)):
            remove_file(schedule_mark(Workspace(root)))
    return Schedules("removed", [listed], [], warnings)


def kind_named(name: str) -> JobKind:
    if name not in KINDS:
        raise unknown_choice_error("job", name, KINDS)
    return KINDS[name]


def scheduler_trouble(job: Job) -> Notice | None:
    """Ask the job's scheduler, and return a warning unless it has the job."""
    root = job.current_root()
    try:
        if root is None or scheduler_of(job).has(job):
            return None
    except RefusedError as error:
        return Notice.of("schedule", error)
    return Notice("schedule", f"The scheduled {job.kind} is not active in {job.scheduler}.", add_again(job, root))


def _timetable(kind: JobKind, settings: Settings, at: str | None, days: str | None) -> Timetable:
    """Return the time and days that were given, or else the job's usual ones."""
    time = kind.at if at is None else parse_time(at)
    if days is not None:
        return Timetable(time, parse_days(days))
    workdays = sorted(settings.workday_numbers)
    if not kind.once_a_week:
        return Timetable(time, tuple(workdays))
    before_a_day_off = [day for day in workdays if (day + 1) % 7 not in workdays]
    return Timetable(time, (max(before_a_day_off or workdays),))


def _days_off_warnings(timetable: Timetable, run: Run) -> list[Notice]:
    """Return a warning if some of the days will be skipped. Raise if all would."""
    days_off = []
    for number, name in zip(timetable.days, timetable.day_names, strict=True):
        if number not in run.settings.workday_numbers:
            days_off.append(name)
    message = f"Days off are skipped, so it will not run on {listing(days_off, 7)}."
    fix = f"Give other --days, or change workdays in {run.workspace.config}."
    if len(days_off) == len(timetable.days):
        raise InputError(message, fix)
    return [Notice("schedule", message, fix)] if days_off else []


def _enter(job: Job, earlier: Job | None) -> None:
    """Store the job and give it to its scheduler. If that refuses, put back what there was."""
    for word in job.command:
        if not word.isprintable():
            message = f"{one_line(word)} holds a line break or another character that no scheduler takes."
            raise InputError(message, "Rename that folder.")
    scheduler = scheduler_of(job)
    earlier_state = jobs.read_state(earlier) if earlier else None
    jobs.save_state(job, JobState(handled=job.timetable.last_due(datetime.now())))
    jobs.save_job(job)
    try:
        scheduler.add(job)
        if earlier and earlier.scheduler != job.scheduler:
            scheduler_of(earlier).remove(earlier)
    except RefusedError:
        with suppress(RefusedError):
            scheduler.remove(job)
        if earlier and earlier_state:
            jobs.save_state(earlier, earlier_state)
            jobs.save_job(earlier)
            with suppress(RefusedError):
                scheduler_of(earlier).add(earlier)
        else:
            shutil.rmtree(job.folder, ignore_errors=True)
        raise


def _withdraw(job: Job) -> None:
    scheduler_of(job).remove(job)
    try:
        shutil.rmtree(job.folder)
    except OSError as error:
        raise write_error(job.folder, error) from error


def _login_warnings(job: Job, settings: Settings) -> list[Notice]:
    """Return a warning for each secret that the job will lack, since it gets none from the shell."""
    warnings = []
    for name in [*(SERVICES if settings.services else ()), *job.needs]:
        if logins.read_unless_damaged(name):
            continue
        service = CONNECTABLE[name]
        fix = f"Store a login with `engineer-brain login {name}`."
        in_shell = [each for each in (*service.token_variables, *service.address_variables) if os.environ.get(each)]
        if in_shell:
            message = f"The job will not see {listing(in_shell)}, and {service.title} has no stored login."
            warnings.append(Notice(name, message, fix))
        elif name in job.needs:
            warnings.append(Notice(name, f"The job needs {service.title}, which is not connected.", fix))
    if proxies := proxies_with_passwords():
        message = f"The job will not see {listing(proxies)}, since a proxy's password is not stored."
        warnings.append(Notice("schedule", message, "Set a proxy without a password, and add the job again."))
    return warnings


def _listed(job: Job) -> ListedJob:
    return ListedJob(
        id=job.id,
        job=job.kind,
        workspace=str(job.current_root() or job.workspace),
        at=f"{job.timetable.at:%H:%M}",
        days=[name[:3] for name in job.timetable.day_names],
        options=job.options,
        scheduler=job.scheduler,
        program=job.program[0],
        last_run=jobs.read_state(job).last_run,
        log=str(job.log),
    )
