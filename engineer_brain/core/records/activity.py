"""What the sources found: the records that all insight starts from."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

from engineer_brain.core.clock import Window, local_day
from engineer_brain.core.errors import Notice
from engineer_brain.core.records.dependencies import Dependencies
from engineer_brain.core.records.service_activity import ServiceActivity, service_titles

SourceStatus = Literal["ok", "partial", "failed", "off"]
Role = Literal["author", "co_author", "committer", "other"]
BranchStatus = Literal["active", "stale", "upstream_gone", "long_lived"]


class Merge(NamedTuple):
    """A merge commit that brought a piece of work in."""

    hash: str
    title: str | None
    number: int | None
    branch: str | None
    description: str = ""
    """The start of its message's body, into which some hosts copy the pull request's description."""


@dataclass(slots=True, eq=False)
class Commit:
    """One commit, with where it stands in its repository. Times are Unix seconds."""

    repo: str
    hash: str
    parents: tuple[str, ...]
    tree: str
    name: str
    email: str
    authored: int
    utc_offset: int
    """Seconds east of UTC, where the author was."""
    committed: int
    subject: str
    body: str
    role: Role
    """The user's part in it."""
    committed_by_user: bool = False
    landed_at: int | None = None
    """When it reached the default branch, a shared long-lived branch or a version tag."""
    branch: str | None = None
    """Where it is, when that is not the default branch."""
    on_default: bool = False
    pushed: bool = False
    """A code host has it, as far as the clone knows."""
    merge: Merge | None = None
    tag: str | None = None
    """The first version tag that holds it."""
    paths: tuple[str, ...] | None = None
    """None where git could not tell."""
    blobs: tuple[int, ...] = ()
    """A digest of what it left at each path, kept only where squash merges must be recognised."""
    lines: tuple[tuple[int, int], ...] | None = None
    """Added and deleted at each path, where asked for."""
    host_subject: str | None = None
    """The subject as it was written, where a host's own form of it has become `Title (#12)`."""
    change_id: str | None = None
    """What a review tool wrote in every version of this change."""
    routine: str | None = None
    """Why it proves no skill, or "" if it does. None until that has been worked out."""
    statuses: str = ""
    """A letter for each path: added (A), deleted (D), either end of a move (R) or modified (M)."""
    agent: str | None = None
    """The coding agent that is its author, where the user is a co-author and so directed the work."""
    moved_paths: tuple[str, ...] = ()
    """Where each of its `paths` is now, if any has moved since."""
    skills: tuple[str, ...] = ()
    """The skills that are a real part of it. Like `areas`, they are set only where the whole history was read."""
    areas: tuple[str, ...] = ()

    @property
    def current_paths(self) -> tuple[str, ...]:
        """Its files, by the names that they have now."""
        return self.moved_paths or self.paths or ()

    @property
    def new_paths(self) -> list[str]:
        """The files that it creates. One that it only moves is not new."""
        return [path for path, status in zip(self.paths or (), self.statuses, strict=False) if status == "A"]

    @property
    def day(self) -> date:
        return local_day(self.authored)

    @property
    def landed(self) -> bool:
        return self.landed_at is not None

    def is_current(self, start: int) -> bool:
        """Return whether it is still in flight, or was written or landed from the moment `start` on."""
        return self.landed_at is None or self.landed_at >= start or self.authored >= start


class OthersSample(NamedTuple):
    """A fair sample of other people's commits to one repository."""

    commits: list[Commit]
    total: int
    """The number of commits that it was drawn from."""
    since: int
    """The moment from which it was drawn, or 0 if none was."""


class Tag(NamedTuple):
    """A tag that names a version."""

    repo: str
    name: str
    commit: str
    created: int
    mine: bool
    """The user is its tagger. A lightweight tag has none."""


@dataclass(frozen=True)
class Branch:
    """A local branch with unmerged work."""

    repo: str
    branch: str
    ahead_of_main: int
    behind_main: int
    last_commit: date
    current: bool
    status: BranchStatus


@dataclass(frozen=True)
class Uncommitted:
    """The changed and untracked files of one checkout."""

    repo: str
    files: list[str]
    """Lines as in `git status --porcelain`, unquoted."""
    last_changed: date | None = None


class Repo(NamedTuple):
    """One repository of the workspace."""

    name: str
    personal: bool
    web_url: str | None
    commits_read: int
    """Everyone's, merges aside, in the stretch that was read."""
    path: Path = Path()
    most_by_another: int = 0
    """The commits there of the busiest other person."""


@dataclass
class Activity:
    """All that the user did within `window`, with the older commits of work that landed in it or is in flight."""

    window: Window
    name: str = ""
    authors: list[str] = field(default_factory=list)
    """The addresses, names or pattern that stood for the user."""
    signatures: dict[str, int] = field(default_factory=dict)
    """Each `Name <address>` that was counted, with its commits in the history that was read."""
    adopted: dict[str, str] = field(default_factory=dict)
    """The addresses that this scan tied to the user, each with the reason."""
    likely_aliases: dict[str, int] = field(default_factory=dict)
    """Addresses that look like the user's and are not counted, with their commits."""
    repos: dict[str, Repo] = field(default_factory=dict)
    """A second clone is here only if it holds work that the first lacks."""
    personal: set[str] = field(default_factory=set)
    """The folders of personal repositories, their second clones and worktrees included."""
    commits: list[Commit] = field(default_factory=list)
    """The user's own, each piece of work once, newest first."""
    co_authored: list[Commit] = field(default_factory=list)
    """Other people's, and those of an `agent` that the user directed."""
    absorbed: list[Commit] = field(default_factory=list)
    """Replaced by a squash merge or a later version. They still show which days were worked."""
    backports: list[Commit] = field(default_factory=list)
    """Copies that the user carried to a release line."""
    merged: list[Commit] = field(default_factory=list)
    """The commits with which the user brought in other people's work."""
    reviewed: list[Commit] = field(default_factory=list)
    """A commit for each landed change of someone else's whose message names the user as a reviewer.

    Its `subject` is the change's title, and its `merge` has the number.
    It has `paths` only where the whole history was read.
    """
    area_shares: dict[str, int] = field(default_factory=dict)
    """The user's percentage of the commits to each of their areas, in their last two years in its repository."""
    dependencies: Dependencies = field(default_factory=Dependencies)
    tags: list[Tag] = field(default_factory=list)
    branches: list[Branch] = field(default_factory=list)
    uncommitted: list[Uncommitted] = field(default_factory=list)
    sources: dict[str, SourceStatus] = field(default_factory=dict)
    unchecked: list[str] = field(default_factory=list)
    """Repositories that could not be read, or not fully."""
    stored: dict[str, date] = field(default_factory=dict)
    """Repositories for which stored evidence stands in, each with the day of that evidence."""
    warnings: list[Notice] = field(default_factory=list)
    outside: ServiceActivity = field(default_factory=ServiceActivity)

    def knows(self, services: tuple[str, ...]) -> bool:
        """Return whether one of `services` is connected, and all that are have answered in full."""
        return {self.sources.get(name, "off") for name in services} - {"off"} == {"ok"}

    @property
    def silent(self) -> list[str]:
        """The titles of the connected services that gave no answer, or not all of one."""
        return service_titles(self.sources, "failed", "partial")

    @property
    def unchecked_in_team(self) -> list[str]:
        """Those of `unchecked` that a report may name: all but the personal ones."""
        return [name for name in self.unchecked if name not in self.personal]

    @property
    def unread(self) -> list[str]:
        """Those of `unchecked` whose latest work is unknown, so that no trend can be told. A shallow clone is not."""
        return [name for name in self.unchecked if name not in self.repos or name in self.stored]

    @property
    def unknown(self) -> list[str]:
        """Those of `unchecked` of which nothing is known, not even from stored evidence."""
        return [name for name in self.unchecked if name not in self.repos and name not in self.stored]

    def team(self, commits: list[Commit]) -> list[Commit]:
        """Return the commits that are outside personal repositories."""
        return [commit for commit in commits if not self.repos[commit.repo].personal]
