"""Commits by the day and the week, and where they are heading."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from statistics import mean, median
from typing import Literal

from engineer_brain.core.clock import Window, local_day
from engineer_brain.core.records.activity import Activity, Commit
from engineer_brain.core.records.service_activity import unix_seconds
from engineer_brain.insight.expertise.repositories import commits_by_repo
from engineer_brain.insight.profile import RepoSummary, Week

CALENDAR_WEEKS = 52
TREND_WEEKS = 4
STEADY_WITHIN = 0.25
TURN_WEEKS = 2
_ENOUGH_COMMITS = 6
_CHANCE_COMMITS = 2  # a difference this small is no trend, whatever its share

Trend = Literal["up", "steady", "down"]


def full_weeks(commits: Iterable[Commit], until: datetime, count: int = 12) -> list[Week]:
    """Return the last `count` weeks, Monday to Sunday, that were over at `until`. The oldest is first."""
    today = (until + timedelta(seconds=1)).date()  # the last second of a Sunday completes its week
    this_monday = today - timedelta(days=today.weekday())
    commits_by_week = Counter((commit.day - this_monday).days // 7 for commit in commits)  # last week is -1
    weeks = []
    for offset in range(-count, 0):
        weeks.append(Week(this_monday + timedelta(weeks=offset), commits_by_week[offset]))
    return weeks


def running_week(days: dict[date, int], last_full: Week) -> Week | None:
    """Return the week after `last_full` as far as `days` go, or None if it has not begun."""
    monday = last_full.monday + timedelta(weeks=1)
    if monday not in days:
        return None
    return Week(monday, sum(commits for day, commits in days.items() if day >= monday))


def weekly_commits_by_repo(commits: list[Commit], repos: list[RepoSummary], until: datetime) -> dict[str, list[int]]:
    """Return each repository's number of commits in each of the `full_weeks`."""
    grouped = commits_by_repo(commits)
    counts = {}
    for repo in repos:
        counts[repo.name] = [week.commits for week in full_weeks(grouped[repo.name], until)]
    return counts


def daily_commits(commits: list[Commit], today: date) -> dict[date, int]:
    """Return the number of commits on every day of the last `CALENDAR_WEEKS` full weeks and of this week."""
    commits_by_day = Counter(commit.day for commit in commits)
    first_monday = today - timedelta(weeks=CALENDAR_WEEKS, days=today.weekday())
    counts = {}
    for offset in range((today - first_monday).days + 1):
        day = first_monday + timedelta(days=offset)
        counts[day] = commits_by_day[day]
    return counts


def weeks_since(first_day: date, weeks: list[Week]) -> list[Week]:
    """Return the weeks that were not yet over on `first_day`."""
    return [week for week in weeks if (first_day - week.monday).days < 7]


def weekly_median(weeks: list[Week], commits: list[Commit]) -> float | None:
    """Return the median number of commits in the weeks since the first of `commits`, or None if there are none."""
    first_day = min((commit.day for commit in commits), default=date.max)
    counts = [week.commits for week in weeks_since(first_day, weeks)]
    if not counts:
        return None
    return median(counts)


def with_days_away(weeks: list[Week], days_away: Collection[date], workdays: frozenset[int]) -> list[Week]:
    """Return the weeks, each with the number of its workdays that were spent out of office."""
    result = []
    for week in weeks:
        count = sum(week.monday + timedelta(days=weekday) in days_away for weekday in workdays)
        result.append(replace(week, days_away=count))
    return result


def pace(week: Week, workdays: int) -> float | None:
    """Return the week's commits, had every workday been worked. None if it was mostly spent out of office."""
    days_worked = workdays - week.days_away
    if 2 * days_worked <= workdays:
        return None
    return week.commits * workdays / days_worked


def weekly_reviews(activity: Activity, weeks: list[Week]) -> list[int]:
    """Return the number of pull requests that the user last reviewed in each of the weeks."""
    reviews_by_monday: Counter[date] = Counter()
    for review in activity.outside.reviewed(Window(weeks[0].monday, activity.window.until)):
        day = local_day(unix_seconds(review.submitted))
        reviews_by_monday[day - timedelta(days=day.weekday())] += 1
    return [reviews_by_monday[week.monday] for week in weeks]


def with_reviews(activity: Activity, weeks: list[Week]) -> list[Week]:
    """Return the weeks with each review counted as a commit, to tell a slow week from one spent reviewing."""
    result = []
    for week, reviews in zip(weeks, weekly_reviews(activity, weeks), strict=True):
        result.append(replace(week, commits=week.commits + reviews))
    return result


def weekly_trend(activity: Activity, weeks: list[Week], workdays: int) -> Trend | None:
    """Return the trend of the user's commits. A fall is none unless commits and reviews together fell too."""
    first_day = min((commit.day for commit in activity.commits), default=date.max)
    own_weeks = weeks_since(first_day, weeks)
    direction = trend(_paces(own_weeks, workdays))
    if direction == "down" and trend(_paces(with_reviews(activity, own_weeks), workdays)) != "down":
        return None
    return direction


def _paces(weeks: list[Week], workdays: int) -> list[float]:
    """Return the pace of each week, but for those spent mostly out of office."""
    paces = []
    for week in weeks:
        week_pace = pace(week, workdays)
        if week_pace is not None:
            paces.append(week_pace)
    return paces


def trend(counts: Sequence[float]) -> Trend | None:
    """Return where weekly counts are heading, or None with too little to compare.

    The last four weeks are compared with the four before. But if the last two have half or twice the commits of the two
    before, that decides, so that a burst which is over is not a rise.
    """
    earlier, later = _last_two_spans(counts, TURN_WEEKS)
    if abs(sum(later) - sum(earlier)) >= _ENOUGH_COMMITS:
        smaller, larger = sorted([sum(earlier), sum(later)])
        if larger >= 2 * smaller:
            return _direction(earlier, later)
    earlier, later = _last_two_spans(counts, TREND_WEEKS)
    if sum(earlier) + sum(later) < _ENOUGH_COMMITS:
        return None
    if abs(sum(later) - sum(earlier)) <= max(sum(earlier) * STEADY_WITHIN, _CHANCE_COMMITS):
        return "steady"
    return _direction(earlier, later)


def _last_two_spans(counts: Sequence[float], weeks: int) -> tuple[Sequence[float], Sequence[float]]:
    """Return the last two spans of so many weeks, the earlier first. A short history gets shorter ones."""
    length = min(weeks, len(counts) // 2)
    middle = len(counts) - length
    return counts[middle - length : middle], counts[middle:]


def _direction(earlier: Sequence[float], later: Sequence[float]) -> Trend | None:
    """Return which way two unequal spans went, or None if the very last week points the other way."""
    usual = mean(earlier)
    if mean(later) > usual:
        return "up" if later[-1] > usual else None
    return "down" if later[-1] < usual else None
