"""The stored jobs. Each has a folder in the user's config folder, with what it is, how it last went, and its log.

The scheduler is given only that folder, so its entries hold no secret, and stay right when a workspace moves.
"""

import hashlib
import os
from dataclasses import asdict, dataclass
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any, Literal

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.storage.files import write_private
from engineer_brain.core.storage.moves import WorkspacePlaces
from engineer_brain.core.storage.versioned import DamagedError, encode_versioned_json, read_versioned_json
from engineer_brain.core.workspace import Workspace, user_config_folder
from engineer_brain.scheduling.kinds import KINDS, OPTION_SERVICES
from engineer_brain.scheduling.times import Timetable

FORMAT = 1
_FIX = "Add the job again with `engineer-brain schedule add`."


@dataclass(frozen=True)
class Job:
    folder: Path
    kind: str
    """A key of `KINDS`."""
    workspace: Path
    """Where the workspace was last seen."""
    timetable: Timetable
    options: list[str]
    scheduler: str
    """A key of `SCHEDULERS`."""
    program: list[str]
    """The words that start engineer-brain."""
    environment: dict[str, str]

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def log(self) -> Path:
        return self.folder / "log.txt"

    @property
    def command(self) -> list[str]:
        """What the scheduler starts. Schedulers store it, so every later release must accept it."""
        return [*self.program, "schedule", "run", self.kind, "--if-due", str(self.folder)]

    @property
    def needs(self) -> list[str]:
        """The services that it cannot do without."""
        return [*KINDS[self.kind].needs, *(OPTION_SERVICES[option] for option in self.options)]

    def current_root(self) -> Path | None:
        """Return where its workspace is now, or None if that is gone, or has moved to an unknown place."""
        if Workspace(self.workspace).exists:
            return self.workspace
        new_root = WorkspacePlaces(user_config_folder()).moved_to(self.workspace)
        return new_root if new_root and Workspace(new_root).exists else None


@dataclass(frozen=True)
class Outcome:
    """How one run ended."""

    started: str
    """The local time, such as "2026-06-17 09:00"."""
    status: Literal["ok", "failed", "skipped"]
    reason: str = ""
    """Why it failed or was skipped, as a sentence."""


@dataclass(frozen=True)
class JobState:
    handled: datetime
    """The last of the job's times that needs no run any more."""
    last_run: Outcome | None = None

    def awaits(self, due: datetime) -> bool:
        """Return whether the run for `due` has yet to happen. A state from the future is one from a wrong clock."""
        return due > self.handled or self.handled > due + timedelta(days=8)


def jobs_folder() -> Path:
    return user_config_folder() / "schedules"


def free_folder(kind: str, root: Path) -> Path:
    """Return the folder for a new job. The same job gets the same name, so it replaces a scheduler's stray entry."""
    digest = hashlib.sha256(os.fsencode(root))
    while True:
        folder = jobs_folder() / f"{kind}-{digest.hexdigest()[:8]}"
        try:
            if read_job(folder) is None:
                return folder
        except DamagedError:
            return folder
        digest.update(b"+")  # it is the job of a workspace that has moved away from here


def read_jobs() -> tuple[list[Job], list[Notice]]:
    """Return the jobs of all the user's workspaces, and a warning for each that cannot be read."""
    jobs, warnings = [], []
    for file in sorted(jobs_folder().glob("*/job.json")):
        try:
            if job := read_job(file.parent):
                jobs.append(job)
        except RefusedError as error:
            warnings.append(Notice.of("schedule", error))
    return jobs, warnings


def jobs_of(workspace: Workspace) -> dict[str, Job]:
    """Return a workspace's jobs by their kind. A copy of a workspace has none."""
    jobs, _ = read_jobs()
    return {job.kind: job for job in jobs if job.current_root() == workspace.root}


def read_job(folder: Path) -> Job | None:
    def build(fields: dict[str, Any]) -> Job:
        program, *arguments = map(os.fspath, fields["program"])
        if not set(fields["options"]) <= set(KINDS[fields["kind"]].options):
            raise ValueError(fields["options"])
        return Job(
            folder=folder,
            kind=fields["kind"],
            workspace=Path(fields["workspace"]),
            timetable=Timetable(time.fromisoformat(fields["at"]), tuple(fields["days"])),
            options=list(fields["options"]),
            scheduler=str(fields["scheduler"]),
            program=[program, *arguments],
            environment={name: os.fspath(value) for name, value in fields["environment"].items()},
        )

    return read_versioned_json(folder / "job.json", FORMAT, build, _FIX)


def save_job(job: Job) -> None:
    _write(
        job.folder / "job.json",
        kind=job.kind,
        workspace=str(job.workspace),
        at=f"{job.timetable.at:%H:%M}",
        days=job.timetable.days,
        options=job.options,
        scheduler=job.scheduler,
        program=job.program,
        environment=job.environment,
    )


def read_state(job: Job) -> JobState:
    """Return how far a job has got. If that record is lost, its last time counts as missed."""

    def build(fields: dict[str, Any]) -> JobState:
        last_run = Outcome(**fields["last_run"]) if fields["last_run"] else None
        return JobState(datetime.fromisoformat(fields["handled"]).replace(tzinfo=None), last_run)

    try:
        state = read_versioned_json(job.folder / "state.json", FORMAT, build, _FIX)
    except DamagedError:
        state = None
    return state or JobState(datetime.min)


def save_state(job: Job, state: JobState) -> None:
    last_run = asdict(state.last_run) if state.last_run else None
    _write(job.folder / "state.json", handled=state.handled.isoformat(), last_run=last_run)


def _write(path: Path, **fields: object) -> None:
    write_private(path, encode_versioned_json(FORMAT, fields))
