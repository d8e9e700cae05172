"""The records of `scan`. Their JSON is a contract: keys are only ever added."""

import datetime
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from engineer_brain.core.clock import Window
from engineer_brain.core.errors import Notice
from engineer_brain.core.records.activity import Activity, Branch, Commit, SourceStatus, Uncommitted
from engineer_brain.core.templates import template_function
from engineer_brain.insight.commits.types import classify
from engineer_brain.reports.scan_services import (
    Calendar,
    CodeHost,
    Tracker,
    scan_calendar,
    scan_code_host,
    scan_tracker,
)

if TYPE_CHECKING:
    from pandas import DataFrame

SCHEMA_VERSION = 1
_STEADY_SHARE = 0.2  # a change within this share, or of a single commit, is no trend


@dataclass(frozen=True)
class Metadata:
    workspace: str
    period_days: int
    since: datetime.date
    scan_time: datetime.datetime
    author_pattern: str
    """The addresses, names or pattern that stood for the user, joined by `|`."""
    schema_version: int = SCHEMA_VERSION


@dataclass(frozen=True)
class ScannedCommit:
    """One piece of work. `date` is the author's date, as a local day; `message` is the subject."""

    repo: str
    hash: str
    date: datetime.date
    message: str
    type: str | None
    personal: bool
    type_source: Literal["prefix", "inferred"] | None
    landed: bool
    author: str
    agent: str | None
    """The coding agent that wrote it under the user's direction."""


@dataclass(frozen=True)
class Velocity:
    """The pace of commits. `per_day` and `per_week` are means. `trend` compares `total` with as many days before."""

    total: int
    period_days: int
    per_repo: dict[str, int]
    scope: Literal["team_repos_only"]
    landed: int
    in_flight: int
    per_day: float
    per_week: float
    trend: Literal["up", "steady", "down", "unknown"]
    """It is unknown if a repository could not be read."""
    previous_total: int


@dataclass(frozen=True)
class Scan:
    """An engineer's activity in a workspace, over a period."""

    metadata: Metadata
    commits: list[ScannedCommit]
    branches: list[Branch]
    uncommitted: list[Uncommitted]
    type_breakdown: dict[str, int]
    files_touched: dict[str, list[str]]
    velocity: Velocity
    github: CodeHost
    co_authored: list[ScannedCommit]
    repositories: list[str]
    sources: dict[str, SourceStatus]
    warnings: list[Notice]
    gitlab: CodeHost
    jira: Tracker
    linear: Tracker
    gcal: Calendar

    def to_frames(self) -> "dict[str, DataFrame]":
        """Return each list as a pandas data frame, by name. Raises `BrainError` without the `pandas` extra."""
        from engineer_brain.reports.scan_frames import frames_of

        return frames_of(self)


@template_function
def paths_by_state(checkout: Uncommitted) -> dict[str, list[str]]:
    """Return a checkout's uncommitted paths under `conflicted`, `new`, `deleted` and `changed`."""
    paths = defaultdict(list)
    for line in checkout.files:
        status, path = line[:2], line[3:]
        if "U" in status or status in ("AA", "DD"):
            paths["conflicted"].append(path)
        elif "D" in status:
            paths["deleted"].append(path)
        elif "A" in status or status == "??":
            paths["new"].append(path)
        else:
            paths["changed"].append(path)
    return dict(paths)


def with_period_before(window: Window) -> Window:
    """Return the window that holds `window` and as many calendar days before it."""
    return Window.of_days(2 * (window.until.date() - window.since).days + 1, window.until)


def build_scan(activity: Activity, window: Window, days: int, workspace: str, workdays: frozenset[int]) -> Scan:
    """Return the scan of `window`. `activity` covers `period_before(window)`, which the trend needs."""
    start = window.start
    earlier_start = activity.window.start
    own = [commit for commit in activity.commits if commit.authored >= start]
    commits = [_scanned_commit(commit, activity) for commit in own]
    team = [commit for commit in commits if not commit.personal]
    previous = sum(earlier_start <= commit.authored < start for commit in activity.team(activity.commits))
    velocity = _velocity(team, days, previous, _share_of_days_present(activity, window, workdays))
    if activity.unchecked or activity.sources.get("git") == "failed":
        velocity = replace(velocity, trend="unknown")
    return Scan(
        metadata=Metadata(workspace, days, window.since, window.until, "|".join(activity.authors)),
        commits=commits,
        branches=sorted(activity.branches, key=lambda branch: (branch.repo, branch.branch)),
        uncommitted=activity.uncommitted,
        type_breakdown=_most_frequent_first(Counter(commit.type for commit in team if commit.type)),
        files_touched=_files_touched(activity.team(own)),
        velocity=velocity,
        github=scan_code_host("github", activity, window),
        co_authored=[_scanned_commit(commit, activity) for commit in activity.co_authored if commit.authored >= start],
        repositories=list(activity.repos),
        sources=activity.sources,
        warnings=activity.warnings,
        gitlab=scan_code_host("gitlab", activity, window),
        jira=scan_tracker("jira", activity, window),
        linear=scan_tracker("linear", activity, window),
        gcal=scan_calendar("gcal", activity, window),
    )


def _scanned_commit(commit: Commit, activity: Activity) -> ScannedCommit:
    classified = classify(commit.subject, commit.paths, [commit])
    return ScannedCommit(
        repo=commit.repo,
        hash=commit.hash,
        date=commit.day,
        message=commit.host_subject or commit.subject,
        type=classified.type,
        personal=activity.repos[commit.repo].personal,
        type_source=classified.source,
        landed=commit.landed,
        author=f"{commit.name} <{commit.email}>",
        agent=commit.agent,
    )


def _files_touched(commits: list[Commit]) -> dict[str, list[str]]:
    """Return the files that the commits touch in each repository, the most often touched first."""
    touches: dict[str, Counter[str]] = defaultdict(Counter)
    for commit in commits:
        if commit.paths:
            touches[commit.repo].update(commit.paths)
    return {repo: list(_most_frequent_first(touches[repo])) for repo in sorted(touches)}


def _share_of_days_present(activity: Activity, window: Window, workdays: frozenset[int]) -> float:
    """Return the share of the workdays in `window` that were not spent out of office."""
    days_away = activity.outside.days_away()
    if not days_away:
        return 1
    total = away = 0
    for ordinal in range(window.since.toordinal(), window.until.date().toordinal() + 1):
        day = datetime.date.fromordinal(ordinal)
        if day.weekday() in workdays:
            total += 1
            away += day in days_away
    return 1 - away / total if away else 1


def _trend(total: int, previous: int, presence: float) -> Literal["up", "steady", "down"]:
    """Return how the number of commits moved. A fall that days out of office explain is none."""
    margin = max(1, _STEADY_SHARE * previous)
    if total > previous + margin:
        return "up"
    if total < previous * presence - margin:
        return "down"
    return "steady"


def _velocity(commits: list[ScannedCommit], days: int, previous: int, presence: float) -> Velocity:
    total = len(commits)
    landed = sum(commit.landed for commit in commits)
    return Velocity(
        total=total,
        period_days=days,
        per_repo=_most_frequent_first(Counter(commit.repo for commit in commits)),
        scope="team_repos_only",
        landed=landed,
        in_flight=total - landed,
        per_day=round(total / days, 2),
        per_week=round(7 * total / days, 2),
        trend=_trend(total, previous, presence),
        previous_total=previous,
    )


def _most_frequent_first(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
