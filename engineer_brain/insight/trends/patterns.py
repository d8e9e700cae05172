"""Detects the five patterns that a profile points out. Their wording is in `templates/patterns.j2`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from statistics import median
from typing import Protocol

from engineer_brain.core.clock import Window, local_day
from engineer_brain.core.records.activity import Activity
from engineer_brain.core.records.service_activity import unix_seconds
from engineer_brain.core.settings.schema import Thresholds
from engineer_brain.insight.commits.types import type_of
from engineer_brain.insight.expertise.levels import is_supporting
from engineer_brain.insight.profile import Expertise, PatternKind, RepoSummary, Week
from engineer_brain.insight.trends.velocity import pace, with_reviews

_MEDIAN_WEEKS = 8
_MOST_NEW = 5
_NEW_AREA_COMMITS = 3
_NEW_AREA_SHARE = 0.05

Figures = dict[str, object]
"""The values that a template needs to word a pattern or an observation."""


class Phrase(Protocol):
    """Renders one macro of a template, as `Templates.phrase` does."""

    def __call__(self, template: str, macro: str, /, *args: object) -> str: ...


@dataclass(frozen=True)
class Goal:
    """A checkbox under Growth Areas in BRAIN.md."""

    text: str
    done: bool
    first_seen: date | None
    """The day on which `update` first saw it."""


@dataclass(frozen=True)
class DetectedPattern:
    """A pattern before it is put into words."""

    kind: PatternKind
    subject: str
    figures: Figures


def fix_heavy(activity: Activity, thresholds: Thresholds) -> Iterator[DetectedPattern]:
    """Yield a pattern if fixes are too large a share of the recent commits in team repositories."""
    start = Window.of_days(thresholds.recent_days, activity.window.until).start
    recent = activity.team([commit for commit in activity.commits if commit.authored >= start])
    fixes = sum(type_of(commit) == "fix" for commit in recent)
    if len(recent) >= thresholds.fix_heavy_commits and 100 * fixes > thresholds.fix_heavy_percent * len(recent):
        figures: Figures = {"fixes": fixes, "commits": len(recent), "days": thresholds.recent_days}
        yield DetectedPattern("fix_heavy", "fixes", figures)


def cooling_repos(activity: Activity, repos: list[RepoSummary], thresholds: Thresholds) -> Iterator[DetectedPattern]:
    """Yield a pattern for each team repository that has been idle for a while, but is not yet dormant.

    Reviewing, merging or co-authoring counts as activity. A repository that was not read in full is not judged.
    """
    last_helped: dict[str, int] = {}
    for commit in (*activity.absorbed, *activity.co_authored, *activity.backports, *activity.merged):
        last_helped[commit.repo] = max(last_helped.get(commit.repo, 0), commit.authored)
    for review in activity.outside.reviews:
        name = review.pull_request.repository
        last_helped[name] = max(last_helped.get(name, 0), unix_seconds(review.submitted))
    for repo in repos:
        is_judged = repo.name not in activity.unchecked and not repo.evidence_from
        if repo.personal or not is_judged or repo.commits < thresholds.growing_commits:
            continue
        last_day = max(repo.last_active or date.min, local_day(last_helped.get(repo.name, 0)))
        idle_days = (activity.window.until.date() - last_day).days
        if thresholds.cooling_days <= idle_days <= thresholds.dormant_days:
            figures: Figures = {"days": idle_days, "last": last_day, "commits": repo.commits}
            yield DetectedPattern("cooling_repo", repo.name, figures)


def slow_week(
    activity: Activity, weeks: list[Week], thresholds: Thresholds, workdays: int
) -> Iterator[DetectedPattern]:
    """Yield the `velocity_drop` of the user's commits, if commits and reviews together dropped too."""
    if any(velocity_drop(with_reviews(activity, weeks), thresholds, workdays)):
        yield from velocity_drop(weeks, thresholds, workdays)


def velocity_drop(weeks: list[Week], thresholds: Thresholds, workdays: int = 5) -> Iterator[DetectedPattern]:
    """Yield a pattern if the last week fell well below both the one before and the usual.

    A week with days out of office is judged by the days that were worked.
    """
    last_week = weeks[-1]
    last_pace = pace(last_week, workdays)
    if last_pace is None:
        return
    before = weeks[-2].commits
    usual = median(week.commits for week in weeks[-1 - _MEDIAN_WEEKS : -1])
    lower = min(before, usual)
    fell = 100 * (lower - last_pace) > thresholds.velocity_drop_percent * lower
    if fell and usual >= thresholds.velocity_median:
        figures: Figures = {
            "commits": last_week.commits,
            "before": before,
            "median": usual,
            "weeks": _MEDIAN_WEEKS,
            "days_away": last_week.days_away,
        }
        yield DetectedPattern("velocity_drop", last_week.monday.isoformat(), figures)


def stale_goals(goals: Sequence[Goal], today: date, thresholds: Thresholds) -> Iterator[DetectedPattern]:
    """Yield a pattern for each goal that has been open for too long."""
    for goal in goals:
        if goal.done or goal.first_seen is None:
            continue
        days_open = (today - goal.first_seen).days
        if days_open >= thresholds.stale_goal_days:
            yield DetectedPattern("stale_goal", goal.text, {"days": days_open, "since": goal.first_seen})


def new_expertise(expertise: list[Expertise], today: date, thresholds: Thresholds) -> Iterator[DetectedPattern]:
    """Yield a pattern for the few best proven topics that were first used recently.

    A new repository stands for its areas, since all of them are new.
    """
    new = []
    for entry in expertise:
        if entry.first_used and (today - entry.first_used).days <= thresholds.recent_days:
            new.append(entry)
    new_repos = {entry.name for entry in new if entry.kind == "repo"}
    notable = []
    for entry in new:
        if entry.kind != "area" or (new_repos.isdisjoint(entry.repos) and _is_more_than_a_visit(entry, expertise)):
            notable.append(entry)
    notable.sort(key=lambda entry: (entry.kind == "area", is_supporting(entry), -entry.commits))
    for entry in notable[:_MOST_NEW]:
        figures: Figures = {
            "kind": entry.kind,
            "since": entry.first_used,
            "commits": entry.commits,
            "repos": entry.repos,
            "pull_requests": entry.pull_requests,
        }
        yield DetectedPattern("new_expertise", entry.name, figures)


def _is_more_than_a_visit(area: Expertise, expertise: list[Expertise]) -> bool:
    """Return whether an area has several commits, or a fair share of the user's few in its repository."""
    in_repo = sum(entry.commits for entry in expertise if entry.kind == "repo" and entry.name in area.repos)
    return area.commits >= min(_NEW_AREA_COMMITS, _NEW_AREA_SHARE * in_repo)
