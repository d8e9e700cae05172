"""The user's part in each repository: their share of its commits, their role and their recent focus."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from typing import Literal

from engineer_brain.core.records.activity import Activity, Commit, Repo
from engineer_brain.core.settings.schema import Settings
from engineer_brain.insight.expertise.areas import SIDE_AREAS
from engineer_brain.insight.expertise.evidence import Topic
from engineer_brain.insight.expertise.levels import is_dormant, is_hidden
from engineer_brain.insight.profile import Expertise, RepoSummary

_LEADING_SHARE = 0.2
_FOCUS_COMMITS = 100
_FOCUS_AREAS = 3


def commits_by_repo(commits: Iterable[Commit]) -> defaultdict[str, list[Commit]]:
    grouped = defaultdict(list)
    for commit in commits:
        grouped[commit.repo].append(commit)
    return grouped


def summarise_repos(activity: Activity, expertise: list[Expertise], settings: Settings) -> list[RepoSummary]:
    """Return a summary of each repository in `expertise`, the most recently active first.

    Routine commits count here: they are activity, though they prove nothing.
    """
    own_commits = commits_by_repo(activity.commits)
    duplicates = Counter(commit.repo for commit in (*activity.absorbed, *activity.backports))
    today = activity.window.until.date()
    summaries = []
    for entry in expertise:
        if entry.kind != "repo":
            continue
        repo = activity.repos.get(entry.name) or Repo(entry.name, False, None, 0)
        commits = own_commits[entry.name]
        share = len(commits) / max(repo.commits_read - duplicates[repo.name], len(commits), 1)
        last_active = _last_active(entry, commits)
        role = _role(share, is_busiest=len(commits) > repo.most_by_another)
        if last_active and not commits:  # only the host shows the work
            role = "contributor"
        summaries.append(
            RepoSummary(
                name=repo.name,
                personal=repo.personal,
                level=entry.level,
                dormant=is_dormant(last_active, today, settings.thresholds) and not _is_kept_up(entry),
                commits=len(commits),
                share_percent=round(100 * share),
                role=role,
                last_active=last_active,
                focus=_focus_areas(repo.name, commits, settings),
                pull_requests=entry.pull_requests,
                evidence_from=activity.stored.get(repo.name),
            )
        )
    return sorted(summaries, key=_most_recent_first)


def _is_kept_up(entry: Expertise) -> bool:
    """Return whether the repository has a level that recent work or reviews keep from going dormant."""
    return entry.last_used is not None and not entry.dormant


def _most_recent_first(repo: RepoSummary) -> tuple[int, int, str]:
    last_active = repo.last_active or date.min
    return -last_active.toordinal(), -repo.commits, repo.name


def _last_active(entry: Expertise, commits: list[Commit]) -> date | None:
    """Return the day of the latest work that counts or of the newest commit, whichever is later."""
    if not commits:
        return entry.last_used
    return max(commits[0].day, entry.last_used or date.min)


def _role(share: float, *, is_busiest: bool) -> Literal["sole_author", "main_author", "contributor", "reader"]:
    if share >= 1:
        return "sole_author"
    if share > 0.5 or (is_busiest and share >= _LEADING_SHARE):
        return "main_author"
    if share > 0:
        return "contributor"
    return "reader"


def _focus_areas(repo: str, commits: list[Commit], settings: Settings) -> tuple[str, ...]:
    """Return the areas that the newest commits changed most often. Docs and scripts count half."""
    weights: dict[str, float] = defaultdict(float)
    for commit in commits[:_FOCUS_COMMITS]:
        for name in commit.areas:
            if not is_hidden(Topic("area", name), settings):
                area = name.removeprefix(f"{repo}/")
                weights[area] += 0.5 if area in SIDE_AREAS else 1
    return tuple(sorted(weights, key=lambda area: -weights[area])[:_FOCUS_AREAS])
