"""One scan of the whole history, for a caller that asks it many questions, and the overview made from it."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path

from engineer_brain.brain.goals import read_goals
from engineer_brain.core.clock import Window, end_of_day
from engineer_brain.core.errors import Notice
from engineer_brain.core.records.activity import Activity, Commit
from engineer_brain.insight.changes.grouping import group_changes
from engineer_brain.insight.expertise.evidence import Topic, gather_evidence
from engineer_brain.insight.profile import Pattern, RepoSummary, Schedule, Week
from engineer_brain.insight.profile_builder import PERIOD_DAYS, build_profile
from engineer_brain.insight.trends.habits import habits_of
from engineer_brain.insight.trends.patterns import Goal
from engineer_brain.insight.trends.schedule import schedule_of
from engineer_brain.insight.trends.velocity import daily_commits, running_week, weekly_commits_by_repo, weekly_median
from engineer_brain.operations.collect import collect
from engineer_brain.operations.evidence import Evidence
from engineer_brain.operations.run import Run
from engineer_brain.operations.service_history import ServiceHistory


@dataclass(frozen=True)
class Coverage:
    """How much of the sources a result rests on."""

    failed: bool
    """Whether no repository could be read, so that no count is known."""
    unchecked: list[str]
    """The services and repositories that gave no full answer."""
    warnings: list[Notice]
    stored: dict[str, date] = field(default_factory=dict)
    """The repositories that count by their stored evidence, each with the day of that evidence."""
    authors: list[str] = field(default_factory=list)
    """The addresses, names or pattern that stood for the user."""
    config: Path | None = None
    """The settings file, in which others can be added."""


@dataclass(frozen=True)
class Survey:
    """The whole history, and the commits in it that prove each topic."""

    run: Run
    activity: Activity
    evidence: dict[Topic, list[Commit]]

    @property
    def coverage(self) -> Coverage:
        activity = self.activity
        return Coverage(
            failed=activity.sources["git"] == "failed",
            unchecked=activity.silent + activity.unchecked,
            warnings=activity.warnings,
            stored=activity.stored,
            authors=activity.authors,
            config=self.run.workspace.config,
        )


@dataclass(frozen=True)
class Overview:
    """The figures of the dashboard's overview.

    Counts are of team repositories over `period_days`, except for `days` and `weeks`. `repos` lists all repositories.
    Every chart counts the same commits on the local clock, so that their sums agree.
    """

    today: date
    period_days: int
    days: dict[date, int]
    """Commits on every day of the last full year of weeks and of this week, from a Monday."""
    weeks: list[Week]
    this_week: Week | None
    """The running week, which is in neither the median nor the trend."""
    median: float | None
    """The median number of commits in `weeks`, less those before the first commit."""
    trend: str | None
    trend_checked: bool
    """False while a repository's latest work is unknown."""
    types: dict[str, int]
    schedule: Schedule
    schedule_before: Schedule
    """That of as many days before the period."""
    active_days: int
    changes: int
    code_changes: int
    with_tests: int
    repos: list[RepoSummary]
    repo_weeks: dict[str, list[int]]
    """Each repository's commits in each of `weeks`."""
    patterns: list[Pattern]
    goals: list[Goal]
    coverage: Coverage


def survey(run: Run) -> Survey:
    """Scan the whole history as `reflect` and `why` do, but without line counts."""
    activity = collect(run, Window.all_time(run.as_of), ServiceHistory(run).answers, fill=Evidence(run).fill)
    return Survey(run, activity, gather_evidence(activity))


def overview(scanned: Survey) -> Overview:
    """Return the overview of a survey. The goals are read afresh from BRAIN.md."""
    run = scanned.run
    activity = scanned.activity
    goals = read_goals(run.workspace)
    window = Window.of_days(PERIOD_DAYS, run.as_of)
    profile = build_profile(activity, run.settings, goals, run.templates.phrase)
    habits = habits_of(activity, window, group_changes(activity, window), run.settings)
    team_commits = activity.team(activity.commits)
    days = daily_commits(team_commits, profile.today)
    times = _local_times(team_commits, window)
    window_before = Window.of_days(PERIOD_DAYS, end_of_day(window.since - timedelta(days=1)))
    return Overview(
        today=profile.today,
        period_days=profile.period_days,
        days=days,
        weeks=profile.weeks,
        this_week=running_week(days, profile.weeks[-1]),
        median=weekly_median(profile.weeks, team_commits),
        trend=profile.trend,
        trend_checked=not profile.unread,
        types=profile.types,
        schedule=schedule_of(times),
        schedule_before=schedule_of(_local_times(team_commits, window_before)),
        active_days=len({time.date() for time in times}),
        changes=habits.changes,
        code_changes=habits.code_changes,
        with_tests=habits.with_tests,
        repos=profile.repos,
        repo_weeks=weekly_commits_by_repo(activity.commits, profile.repos, run.as_of),
        patterns=profile.patterns,
        goals=goals,
        coverage=scanned.coverage,
    )


def _local_times(commits: list[Commit], window: Window) -> list[datetime]:
    return [datetime.fromtimestamp(commit.authored) for commit in commits if commit.authored in window]
