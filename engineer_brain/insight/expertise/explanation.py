"""The rule, the counts and the commits behind one level."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Literal

from engineer_brain.core.clock import local_day
from engineer_brain.core.records.activity import Activity, Commit
from engineer_brain.core.records.dependencies import Dependencies
from engineer_brain.core.records.findings import PullRequest
from engineer_brain.core.records.service_activity import merged_at, pull_reference
from engineer_brain.core.settings.schema import Settings, Thresholds
from engineer_brain.insight.commits.paths import kind_of
from engineer_brain.insight.expertise.areas import is_in_folder, paths_in_area
from engineer_brain.insight.expertise.colleagues import Colleague
from engineer_brain.insight.expertise.evidence import (
    Topic,
    pull_request_number,
    pulls_without_commits,
    reviewed_at,
    routine_reason,
)
from engineer_brain.insight.expertise.levels import REVIEWS_TO_KEEP_LEVEL, is_hidden, rate_topic
from engineer_brain.insight.expertise.skills import skills_of
from engineer_brain.insight.expertise.technologies import SignKind, signs_of, technology_named
from engineer_brain.insight.expertise.topics import RepoPath
from engineer_brain.insight.profile import Level

_MOST_FILES = 5
_MOST_SIGNS = 3

_PathFilter = Callable[[Commit], list[str]]
"""Returns those of a commit's paths that bear on the topic."""


@dataclass(frozen=True)
class LevelRule:
    """The thresholds that decide a level."""

    strong_commits: int
    strong_pull_requests: int
    growing_commits: int
    growing_pull_requests: int
    dormant_days: int
    keeping_reviews: int = REVIEWS_TO_KEEP_LEVEL
    """So many reviews within `dormant_days` keep a level from going dormant."""

    @classmethod
    def of(cls, thresholds: Thresholds) -> "LevelRule":
        return cls(
            strong_commits=thresholds.strong_commits,
            strong_pull_requests=thresholds.strong_pull_requests,
            growing_commits=thresholds.growing_commits,
            growing_pull_requests=thresholds.growing_pull_requests,
            dormant_days=thresholds.dormant_days,
        )


@dataclass(frozen=True)
class CommitEvidence:
    repo: str
    hash: str
    date: date
    message: str
    pull_request: int | None


@dataclass(frozen=True)
class MergedPull:
    reference: str
    date: date
    title: str
    url: str


@dataclass(frozen=True)
class SignEvidence:
    kind: SignKind
    text: str
    manifest: str | None
    commits: int


@dataclass(frozen=True)
class TopicAnswer:
    """The level of one skill, area, repository or path, with the evidence for it."""

    name: str
    kind: Literal["skill", "area", "repo", "path"]
    level: Level | None
    """The level, or None for a skill that no commit or review shows."""
    dormant: bool
    pinned: bool
    hidden: bool
    commits: int
    pull_requests: int
    first_used: date | None
    last_used: date | None
    repos: dict[str, int]
    """The number of commits in each repository."""
    files: dict[str, int]
    """The few files changed most often, each with its number of commits."""
    set_aside: dict[str, int]
    """The number of commits that prove nothing, by reason."""
    evidence: list[CommitEvidence]
    """The commits that count, newest first."""
    without_commits: list[MergedPull]
    """A repository's merged pull requests that only its host shows."""
    reviews: list[CommitEvidence]
    """Other people's changes whose messages name the user as a reviewer, each on the day it landed, newest first."""
    others: list[Colleague] | None = None
    """Who else knows an area or path. None where that does not apply, or git could not tell."""
    signs: list[SignEvidence] = field(default_factory=list)
    """What a technology was most often recognised by."""

    @property
    def pull_references(self) -> list[str]:
        """The pull requests of the commits that count, newest first. Among several repositories, each names its own."""
        references = []
        for commit in self.evidence:
            if commit.pull_request:
                repo = commit.repo if len(self.repos) > 1 else ""
                references.append(f"{repo}#{commit.pull_request}")
        return list(dict.fromkeys(references))


def answer_for_topic(
    topic: Topic, commits: list[Commit], reviews: list[Commit], activity: Activity, settings: Settings
) -> TopicAnswer:
    """Return the answer for a skill, area or repository, given the commits that prove it and the reviews in it."""
    paths_proving = partial(_paths_proving, topic, activity.dependencies)
    answer = _build_answer(topic, commits, reviews, paths_proving, activity, settings)
    if topic.kind == "skill":
        answer = replace(answer, signs=_commonest_signs(topic.name, commits, activity.dependencies))
    if topic.kind == "skill" and not commits and not reviews:
        return replace(answer, level=None)
    return answer


def answer_for_path(location: RepoPath, activity: Activity, settings: Settings) -> TopicAnswer:
    """Return the answer for a file or folder, which is rated as an area would be."""
    commits = [commit for commit in activity.commits if location.changed_by(commit) and not routine_reason(commit)]
    reviews = [change for change in activity.reviewed if location.changed_by(change) and not routine_reason(change)]
    topic = Topic("area", f"{location.repo}/{location.path}")
    answer = _build_answer(topic, commits, reviews, location.changed_by, activity, settings)
    return replace(answer, kind="path", pinned=False, hidden=False)


def places_of_area(area: Topic, commits: list[Commit]) -> list[str]:
    """Return the folders in which these commits changed the area or, if it is no folder, its most changed files."""
    counts = Counter(path for commit in commits for path in paths_in_area(area.name, commit))
    folders = {path.rpartition("/")[0] for path in counts if is_in_folder(area.name, commits[0].repo, path)}
    most = max(counts.values(), default=0)
    return sorted(folders or [path for path, count in counts.items() if 2 * count >= most])


def _commonest_signs(skill: str, commits: list[Commit], dependencies: Dependencies) -> list[SignEvidence]:
    """Return what most often shows a technology in these commits. A language needs no sign."""
    if technology_named(skill) != skill:
        return []
    counts: Counter[tuple[SignKind, str, str | None]] = Counter()
    for commit in commits:
        if sign := signs_of(commit, dependencies).get(skill):
            counts[sign.kind, sign.text, sign.manifest] += 1
    return [SignEvidence(*sign, count) for sign, count in counts.most_common(_MOST_SIGNS)]


def _paths_proving(topic: Topic, dependencies: Dependencies, commit: Commit) -> list[str]:
    """Return those of the commit's paths that count towards the topic."""
    if topic.kind == "area":
        return paths_in_area(topic.name, commit)
    if topic.kind == "skill":
        paths = [path for path in commit.current_paths if topic.name in skills_of(path)]
        if not paths and topic.name in commit.skills:  # a technology, which a subject or a manifest can show
            sign = signs_of(commit, dependencies).get(topic.name)
            return list(sign.paths if sign else commit.current_paths)
        return paths
    return list(commit.current_paths) if commit.repo == topic.name else []


def _build_answer(
    topic: Topic,
    commits: list[Commit],
    reviews: list[Commit],
    relevant_paths: _PathFilter,
    activity: Activity,
    settings: Settings,
) -> TopicAnswer:
    pulls = []
    if topic.kind == "repo":
        pulls = pulls_without_commits(activity).get(topic.name, [])
    entry = rate_topic(topic, commits, settings, activity.window.until.date(), pulls, reviews)
    repos = Counter(commit.repo for commit in commits)
    return TopicAnswer(
        name=topic.name,
        kind=topic.kind,
        level=entry.level,
        dormant=entry.dormant,
        pinned=entry.pinned,
        hidden=is_hidden(topic, settings),
        commits=entry.commits,
        pull_requests=entry.pull_requests,
        first_used=entry.first_used,
        last_used=entry.last_used,
        repos=dict(repos.most_common()),
        files=_most_changed_files(commits, relevant_paths, with_repo=len(repos) > 1),
        set_aside=_count_routine_commits(topic, activity.commits, relevant_paths),
        evidence=[_commit_evidence(commit) for commit in commits],
        without_commits=[_merged_pull(pull) for pull in pulls],
        reviews=[_review_evidence(change) for change in reviews],
    )


def _most_changed_files(commits: list[Commit], relevant_paths: _PathFilter, *, with_repo: bool) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for commit in commits:
        prefix = f"{commit.repo}/" if with_repo else ""
        for path in dict.fromkeys(relevant_paths(commit)):
            if kind_of(path) not in ("lock", "generated", "vendored", "data"):
                counts[prefix + path] += 1
    return dict(counts.most_common(_MOST_FILES))


def _count_routine_commits(topic: Topic, commits: list[Commit], relevant_paths: _PathFilter) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for commit in commits:
        reason = routine_reason(commit)
        if reason and (topic == ("repo", commit.repo) or relevant_paths(commit)):  # a release may change no file
            counts[reason] += 1
    return dict(counts.most_common())


def _commit_evidence(commit: Commit) -> CommitEvidence:
    return CommitEvidence(commit.repo, commit.hash, commit.day, commit.subject, pull_request_number(commit))


def _review_evidence(change: Commit) -> CommitEvidence:
    return replace(_commit_evidence(change), date=local_day(reviewed_at(change)))


def _merged_pull(pull: PullRequest) -> MergedPull:
    return MergedPull(pull_reference(pull), local_day(merged_at(pull) or 0), pull.title, pull.url)
