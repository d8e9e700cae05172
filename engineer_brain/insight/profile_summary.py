"""The sentences that open BRAIN.md: what the user works on, what they own, and what they built."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from engineer_brain.core.clock import Window
from engineer_brain.core.records.activity import Activity
from engineer_brain.insight.commits.paths import kind_of
from engineer_brain.insight.expertise.levels import is_supporting
from engineer_brain.insight.expertise.ownership import owned_share, short_name
from engineer_brain.insight.profile import Expertise, Profile, RepoSummary
from engineer_brain.insight.profile_built import Built, find_built
from engineer_brain.insight.ranking.annotations import Annotations

_YEAR_DAYS = 365
_MOST_NAMES = 3
_MOST_SKILLS = 5
_LEAST_SHARE_OF_THE_FIRST = 0.2
_LEAST_SHARE_OF_THE_WORK = {"area": 0.08, "skill": 0.05}
_INCIDENTAL_SKILLS = ("HTML", "CSS")
_CLEAR_CATEGORIES = ("Languages", "Infrastructure")  # files prove these. Other signs are too rare to date a start
_LEAD_ROLES = ("sole_author", "main_author")
_LEAST_PERCENT_TO_OWN = 40
_LEAST_COMMITS_TO_OWN = 10


class Area(NamedTuple):
    repo: str
    name: str
    """Without the repository's."""


@dataclass(frozen=True)
class Summary:
    repos: list[str]
    """Where most of the work is."""
    areas: list[Area]
    skills: list[str]
    until: date | None
    """The day of the last work, if that was so long ago that all the above is dormant."""
    new: list[str]
    """The skills and repositories of which the history had nothing until lately."""
    led_repos: list[RepoSummary]
    """Those of `repos` whose main or only author the user is."""
    owned: list[Area]
    """The areas of the other `repos` where most recent commits are the user's."""
    built: list[Built]


def summarise(activity: Activity, profile: Profile, annotations: Annotations) -> Summary:
    """Return the summary of a profile. `activity` covers the whole history."""
    year = Window.of_days(_YEAR_DAYS, activity.window.until)
    repos = _main_repos(activity, profile, year)
    names = [repo.name for repo in repos]
    until = None
    if repos and all(repo.dormant for repo in repos):
        until = max(repo.last_active or date.min for repo in repos)
    proven = []
    for entry in profile.expertise:
        is_current = until or not entry.dormant
        if is_current and entry.level != "exposure" and not set(entry.repos).isdisjoint(names):
            proven.append(entry)

    new = _new_ground(profile)
    total = sum(repo.commits for repo in repos)
    skills = [entry for entry in proven if entry.kind == "skill" and entry.name not in new]
    areas = [entry for entry in proven if entry.kind == "area" and entry.level == "strong"]
    led_repos = [repo for repo in repos if _is_led(repo)]
    led_names = {repo.name for repo in led_repos}
    owned = [entry for entry in areas if owned_share(entry, activity) and entry.repos[0] not in led_names]
    return Summary(
        repos=names,
        areas=_best_areas(_large_part_of(total, areas), total),
        skills=[entry.name for entry in _telling(_large_part_of(total, skills), total)[:_MOST_SKILLS]],
        until=until,
        new=new,
        led_repos=led_repos,
        owned=_best_areas(owned, total),
        built=find_built(activity, year, {repo.name for repo in profile.repos}, annotations),
    )


def _is_led(repo: RepoSummary) -> bool:
    is_enough = repo.share_percent >= _LEAST_PERCENT_TO_OWN and repo.commits >= _LEAST_COMMITS_TO_OWN
    return repo.role in _LEAD_ROLES and is_enough


def _main_repos(activity: Activity, profile: Profile, year: Window) -> list[RepoSummary]:
    """Return the team repositories with most commits in the last year or, without any, in the whole history."""
    repos = [repo for repo in profile.repos if repo.commits and not repo.personal]
    start = year.start
    counts = Counter(commit.repo for commit in activity.commits if commit.authored >= start)
    if not any(counts[repo.name] for repo in repos):
        counts = Counter({repo.name: repo.commits for repo in repos})
    repos.sort(key=lambda repo: -counts[repo.name])
    busiest = repos[:_MOST_NAMES]
    return [repo for repo in busiest if counts[repo.name] >= _LEAST_SHARE_OF_THE_FIRST * counts[repos[0].name]]


def _large_part_of(total: int, entries: list[Expertise]) -> list[Expertise]:
    return [each for each in entries if each.pinned or each.commits >= _LEAST_SHARE_OF_THE_WORK[each.kind] * total]


def _telling(entries: list[Expertise], total: int) -> list[Expertise]:
    """Return the entries that add something to the name of their repository.

    Docs, tests and CI come with most work, so they stay only where they are most of it and twice all else.
    """
    largest = max((entry.commits for entry in entries if not _is_incidental(entry)), default=0)
    kept = []
    for entry in entries:
        is_main_work = entry.commits > max(2 * largest, total / 2)
        is_namesake = _words(short_name(entry)) == _words(entry.repos[0].rpartition("/")[2])
        if not is_namesake and (is_main_work or not _is_incidental(entry)):
            kept.append(entry)
    return kept


def _best_areas(entries: list[Expertise], total: int) -> list[Area]:
    """Return the first few areas, less those that are small beside the first, or repeat an earlier one's name."""
    chosen: list[Expertise] = []
    for entry in _telling(entries, total):
        is_small = chosen and entry.commits < _LEAST_SHARE_OF_THE_FIRST * chosen[0].commits
        words = _words(entry.name)
        if not is_small and not any(words <= _words(other.name) or words >= _words(other.name) for other in chosen):
            chosen.append(entry)
    return [Area(entry.repos[0], short_name(entry)) for entry in chosen[:_MOST_NAMES]]


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))


def _is_incidental(entry: Expertise) -> bool:
    if entry.kind == "area":
        name = short_name(entry)
        return is_supporting(entry) or kind_of(name) == "docs" or "release" in _words(name)
    return is_supporting(entry) or entry.category == "Build and CI" or entry.name in _INCIDENTAL_SKILLS


def _new_ground(profile: Profile) -> list[str]:
    """Return the skills and team repositories that were first used of late. In a short history, nothing stands out."""
    if not profile.first_commit or (profile.today - profile.first_commit).days <= 2 * profile.period_days:
        return []
    team_repos = {repo.name for repo in profile.repos if not repo.personal}
    # Whoever started a repository is not new to it.
    joined = {repo.name for repo in profile.repos if not repo.personal and repo.role not in _LEAD_ROLES}
    names = []
    for entry in profile.expertise:
        is_new = entry.first_used and (profile.today - entry.first_used).days <= profile.period_days
        is_clear = entry.category in _CLEAR_CATEGORIES and entry.name not in _INCIDENTAL_SKILLS
        is_skill = is_clear and not team_repos.isdisjoint(entry.repos)
        if is_new and entry.level == "growing" and (is_skill or (entry.kind == "repo" and entry.name in joined)):
            names.append(entry.name)
    return names[:_MOST_NAMES]
