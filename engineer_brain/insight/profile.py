"""What the whole history says about an engineer: the records that BRAIN.md is written from."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from engineer_brain.core.records.activity import Branch
from engineer_brain.core.records.findings import Ticket
from engineer_brain.insight.changes.change import Change

Level = Literal["strong", "growing", "exposure"]
PatternKind = Literal["fix_heavy", "cooling_repo", "velocity_drop", "stale_goal", "new_expertise"]


@dataclass(frozen=True)
class Expertise:
    """How well the history proves one skill, area or repository."""

    name: str
    kind: Literal["skill", "area", "repo"]
    level: Level
    dormant: bool
    commits: int
    last_used: date | None
    first_used: date | None
    pull_requests: int
    repos: tuple[str, ...]
    """The repositories in which it was proven, most commits first."""
    category: str | None = None
    """The table of the inventory that a skill goes in. None for an area or a repository."""
    pinned: bool = False


@dataclass(frozen=True)
class RepoSummary:
    """The user's part in one repository."""

    name: str
    personal: bool
    level: Level
    dormant: bool
    commits: int
    share_percent: int
    """The user's part of everyone's commits."""
    role: Literal["sole_author", "main_author", "contributor", "reader"]
    last_active: date | None
    focus: tuple[str, ...]
    """The areas worked on most of late."""
    pull_requests: int = 0
    evidence_from: date | None = None
    """The day of the stored evidence that stands in for the repository, if any does."""


@dataclass(frozen=True)
class Pattern:
    """A detected pattern, put into words."""

    kind: PatternKind
    subject: str
    message: str
    """One line of plain text that holds the evidence."""


@dataclass(frozen=True)
class Week:
    monday: date
    commits: int
    days_away: int = 0
    """Workdays out of office, by the calendar."""


@dataclass(frozen=True)
class Schedule:
    """When the commits were written, in the author's local time."""

    hours: tuple[int, ...]
    """Commits in each of the 24 hours."""
    weekdays: tuple[int, ...]
    """Commits on each day, Monday first."""
    core_hours: tuple[int, int] | None
    """The shortest stretch that holds most commits, or None with too few to tell."""


@dataclass(frozen=True)
class Profile:
    name: str
    today: date
    first_commit: date | None
    commits: int
    expertise: list[Expertise]
    """Every skill, area and repository that is not hidden, best proven first."""
    repos: list[RepoSummary]
    """The repositories, most recently active first."""
    period_days: int
    """The number of days that `types` and `schedule` cover."""
    types: dict[str, int]
    """The number of commits of each type, most frequent first. Commits of no known type are under `other`."""
    weeks: list[Week]
    """The last full weeks, oldest first."""
    trend: Literal["up", "steady", "down"] | None
    schedule: Schedule
    branches: list[Branch]
    in_flight: list[Change]
    achievements: list[Change]
    """The changes that landed recently, weightiest first."""
    tickets: list[str]
    """The keys of the tickets that recent work names, and that no tracker has told of."""
    patterns: list[Pattern]
    assigned: list[Ticket] = field(default_factory=list)
    """The user's tickets that a tracker has under way or blocked."""
    reviews: int = 0
    """Other people's pull requests reviewed in `period_days`."""
    silent: list[str] = field(default_factory=list)
    """The connected services that gave no full answer."""
    notable: list[Change] = field(default_factory=list)
    """Those of `achievements` that are worth telling a colleague: no upkeep, follow-up or release."""
    unread: list[str] = field(default_factory=list)
    """The repositories whose latest work is unknown. With any, finding nothing does not mean that there is nothing."""
