"""Joins the pieces of insight into a profile."""

from collections import Counter
from collections.abc import Sequence

from engineer_brain.core.clock import Window, local_day
from engineer_brain.core.records.activity import Activity, Commit
from engineer_brain.core.records.findings import Ticket
from engineer_brain.core.settings.schema import Settings
from engineer_brain.core.text.escaping import one_line
from engineer_brain.insight.changes.change import Change, weightiest_first
from engineer_brain.insight.changes.grouping import changes_in_flight, group_changes
from engineer_brain.insight.commits.types import type_of
from engineer_brain.insight.expertise.evidence import Topic, gather_evidence
from engineer_brain.insight.expertise.levels import is_hidden, rank_expertise
from engineer_brain.insight.expertise.repositories import summarise_repos
from engineer_brain.insight.profile import Pattern, Profile
from engineer_brain.insight.ranking.accomplishments import accomplishments_of
from engineer_brain.insight.ranking.annotations import Annotations, annotate
from engineer_brain.insight.trends import patterns
from engineer_brain.insight.trends.patterns import DetectedPattern, Goal, Phrase
from engineer_brain.insight.trends.schedule import commit_times, schedule_of
from engineer_brain.insight.trends.velocity import full_weeks, weekly_trend, with_days_away

PERIOD_DAYS = 90
_SPRINT_DAYS = 14
_NOTABLE_WEIGHT = 1  # a small fix. Upkeep weighs less


def build_profile(
    activity: Activity,
    settings: Settings,
    goals: Sequence[Goal],
    phrase: Phrase,
    annotations: Annotations | None = None,
) -> Profile:
    """Return the user's profile. `activity` covers the whole history, and `phrase` words the patterns."""
    thresholds = settings.thresholds
    until = activity.window.until
    today = until.date()
    period = Window.of_days(PERIOD_DAYS, until)
    expertise = rank_expertise(gather_evidence(activity), activity, settings)
    repos = summarise_repos(activity, expertise, settings)

    team_commits = activity.team(activity.commits)
    workdays = settings.workday_numbers
    weeks = with_days_away(full_weeks(team_commits, until), activity.outside.days_away(), workdays)
    first_commit = None
    if activity.commits:
        first_commit = local_day(min(commit.authored for commit in activity.commits))

    hidden = {name for name in activity.repos if is_hidden(Topic("repo", name), settings)}
    open_changes = [each for each in changes_in_flight(activity, thresholds.branch_days) if each.repo not in hidden]
    recent = Window.of_days(thresholds.recent_days, until)
    achievements, notable = _achievements(activity, recent, annotations or Annotations(), hidden)
    detected: list[DetectedPattern] = []
    trend = None
    if not activity.unread:
        trend = weekly_trend(activity, weeks, len(workdays))
        detected += patterns.fix_heavy(activity, thresholds)
        detected += patterns.slow_week(activity, weeks, thresholds, len(workdays))
    detected += patterns.cooling_repos(activity, repos, thresholds)
    detected += patterns.stale_goals(goals, today, thresholds)
    if not activity.unknown:
        detected += patterns.new_expertise(expertise, today, thresholds)
    return Profile(
        name=activity.name,
        today=today,
        first_commit=first_commit,
        commits=len(activity.commits),
        expertise=expertise,
        repos=repos,
        period_days=PERIOD_DAYS,
        types=_count_types(team_commits, period.start),
        weeks=weeks,
        trend=trend,
        schedule=schedule_of(commit_times(activity, period)),
        branches=[
            branch
            for branch in activity.branches
            if branch.repo not in hidden and not activity.repos[branch.repo].personal
        ],
        in_flight=open_changes,
        achievements=achievements,
        tickets=_untracked_tickets(activity, open_changes, achievements),
        patterns=[_word_pattern(pattern, phrase) for pattern in detected],
        assigned=_tickets_under_way(activity),
        reviews=len(activity.outside.reviewed(period)),
        silent=activity.silent,
        notable=notable,
        unread=activity.unread,
    )


def _count_types(commits: list[Commit], start: int) -> dict[str, int]:
    """Return the number of commits of each type from `start` on, most frequent first and then by name."""
    counts = Counter(type_of(commit) or "other" for commit in commits if commit.authored >= start)
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def _achievements(
    activity: Activity, window: Window, annotations: Annotations, hidden: set[str]
) -> tuple[list[Change], list[Change]]:
    """Return what landed in the window, and the notable part of it.

    The lead of each piece of work comes first, in a review's order, then the rest, then releases.
    """
    changes = annotate(group_changes(activity, window), annotations)
    landed = [change for change in changes if change.landed_at and change.repo not in hidden]
    work = [change for change in landed if change.is_own_or_directed]
    pieces = sorted(accomplishments_of(work, annotations), key=lambda each: not each.is_chosen)
    pieces = [each for each in pieces if not each.annotation.dropped]
    follow_ups = weightiest_first(change for each in pieces for change in each.changes[1:])
    releases = [change for change in landed if change.kind == "release"]
    notable = [each.lead for each in pieces if each.is_chosen or each.weight >= _NOTABLE_WEIGHT]
    return [each.lead for each in pieces] + follow_ups + releases, notable


def _untracked_tickets(activity: Activity, open_changes: list[Change], achievements: list[Change]) -> list[str]:
    """Return the keys that open or just finished work names, and that no tracker has told of."""
    sprint = Window.of_days(_SPRINT_DAYS, activity.window.until)
    just_finished = [change for change in achievements if change.last_touched in sprint]
    keys = []
    for change in open_changes + just_finished:
        for key in change.tickets:
            if key not in activity.outside.tickets:
                keys.append(key)
    return list(dict.fromkeys(keys))


def _tickets_under_way(activity: Activity) -> list[Ticket]:
    """Return the tickets in progress, in review or blocked: each key once, the latest updated first."""
    by_key = {}
    for ticket in sorted(activity.outside.tickets.values(), key=lambda ticket: ticket.updated, reverse=True):
        if ticket.state in ("in_progress", "in_review", "blocked"):
            by_key[ticket.key] = ticket
    return list(by_key.values())


def _word_pattern(pattern: DetectedPattern, phrase: Phrase) -> Pattern:
    message = phrase("patterns.j2", pattern.kind, pattern.subject, pattern.figures)
    return Pattern(pattern.kind, pattern.subject, one_line(message))
