"""Which of other people's changes concern the user, why, and how much."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from engineer_brain.core.clock import local_day
from engineer_brain.core.records.activity import Commit, Repo
from engineer_brain.core.text.commit_messages import split_number
from engineer_brain.core.text.escaping import one_line
from engineer_brain.insight.changes.change import Change
from engineer_brain.insight.changes.links import web_address
from engineer_brain.insight.colleagues.stakes import (
    Stakes,
    folder_of,
    is_by_user,
    is_real_work,
    is_telling,
)
from engineer_brain.insight.commits.chores import without_reverted
from engineer_brain.insight.commits.paths import kind_of
from engineer_brain.insight.commits.types import classify
from engineer_brain.insight.expertise.evidence import pull_request_number
from engineer_brain.sources.git.team_history import TeamHistory

Reason = Literal["reverts", "conflict", "created", "changed", "beside"]
"""Why a change concerns the user: it reverts their commit, touches a file of their unmerged branch, touches a file that
they created or changed, or adds a file to a folder of theirs."""

_MOST_MEASURED = 300
"""How many commits of a repository have their lines counted: those of the changes that look most relevant."""
_LEAST_STAKE = 0.015
_LEAST_FOLDER_SHARE = 0.25
_NEW_NEIGHBOUR = 0.3  # of a change to a file of the user's
_NOT_SOURCE = 0.25  # of a change to a source file
_ALREADY_SEEN = 0.3
_BREAKING = 4
_MOST_LINES = 300  # in one file; more is no more news
_SWEEP_FILES = 15
_SWEEP_EXCEPTION_LINES = 50  # in one file, which is then more than swept


@dataclass(frozen=True)
class TheirChange:
    """Someone else's pull request or lone commit that concerns the user."""

    repo: str
    title: str
    author: str
    landed: date
    reference: str
    """The pull request's number, such as `#12`, or else a short hash."""
    url: str | None
    commits: list[str]
    reason: Reason
    files: list[str]
    """Those that concern the user, the most relevant first."""
    short_name: str | None
    """The shortest end of the first file's path that no other file has."""
    own_commits: int
    """How many commits the user made to the first file."""
    branch: str | None
    """The user's branch that it may conflict with."""
    reverted: str | None
    """The hash of the user's commit that it reverts."""
    breaking: bool
    seen: bool
    """Whether the user reviewed or committed it."""


class RankedChange(NamedTuple):
    rank: tuple[bool, bool, float]
    """Higher is more relevant: a revert, then a possible conflict, then by score."""
    change: TheirChange


class RelevanceJudge:
    """Judges what others landed in one repository from the moment `since` on."""

    def __init__(
        self, repo: Repo, history: TeamHistory, own: list[Commit], in_flight: list[Change], since: int
    ) -> None:
        self._repo = repo
        self._history = history
        self._standing = without_reverted(own)
        self._in_flight = [(change.branch, change.paths, change.started) for change in in_flight if change.branch]
        self._files_by_name: dict[str, set[str]] = defaultdict(set)
        for path in history.files:
            self._files_by_name[path.rpartition("/")[2]].add(path)
        earlier = []
        pulls: dict[object, list[Commit]] = defaultdict(list)
        for commit in reversed(history.commits):
            if (commit.landed_at or 0) >= since:
                pulls[pull_request_number(commit) or commit.merge or commit.hash].append(commit)
            elif not is_by_user(commit):
                earlier.append(commit)
        self._stakes = Stakes(own, earlier, since)
        self.by_others = [commits for commits in pulls.values() if not all(map(is_by_user, commits))]
        """The commits of each pull request that others had a part in, oldest first."""

    def relevant(self, count_lines: Callable[[list[Commit]], None]) -> list[RankedChange]:
        """Return the changes that concern the user. They are judged by paths, and the best of them again by lines."""
        candidates = []
        for commits in self.by_others:
            theirs = [commit for commit in commits if not is_by_user(commit)]
            if ranked := self._judge(theirs):
                candidates.append((ranked.rank, theirs))
        candidates.sort(key=lambda candidate: candidate[0], reverse=True)
        count_lines([commit for _, commits in candidates for commit in commits][:_MOST_MEASURED])
        return [ranked for _, commits in candidates if (ranked := self._judge(commits))]

    def _judge(self, commits: list[Commit]) -> RankedChange | None:
        """Return a pull request's record and rank, or None if it does not concern the user."""
        lead = commits[0]
        subject = lead.merge.title if lead.merge and lead.merge.title else lead.subject
        is_breaking = classify(subject, lead.paths, commits).breaking
        reverted = self._reverted_by(commits)
        work = commits if reverted or is_breaking else list(filter(is_real_work, commits))
        lines = _lines_by_path(work)
        if not is_breaking and _is_sweep(lines):
            lines = {path: count for path, count in lines.items() if (count or 0) >= _SWEEP_EXCEPTION_LINES}
        scores = self._score_files(work, lines)
        branch, overlap = self._conflict(work, set(lines))
        files = sorted(overlap or scores, key=lambda path: (-scores.get(path, 0), path))
        if not files and not reverted:
            return None

        is_seen = any(commit.committed_by_user or commit.hash in self._history.reviewed_by_user for commit in commits)
        score = math.hypot(*scores.values())  # so that many slight overlaps do not outweigh one deep one
        if is_breaking:
            score *= _BREAKING
        if is_seen:
            score *= _ALREADY_SEEN
        reference, url = self._link(commits)
        change = TheirChange(
            repo=self._repo.name,
            title=one_line(split_number(subject)[0]),
            author=one_line(Counter(commit.name for commit in work).most_common(1)[0][0]),
            landed=local_day(commits[-1].landed_at or 0),
            reference=reference,
            url=url,
            commits=[commit.hash for commit in commits],
            reason="reverts" if reverted else self._reason(files[0], branch),
            files=files,
            short_name=self._short_name(files[0]) if files else None,
            own_commits=len(self._stakes.commits.get(files[0], ())) if files else 0,
            branch=branch,
            reverted=reverted.hash if reverted else None,
            breaking=is_breaking,
            seen=is_seen,
        )
        return RankedChange((reverted is not None, branch is not None, score), change)

    def _reverted_by(self, commits: list[Commit]) -> Commit | None:
        """Return a commit of the user's that one of these reverts."""
        reverts = [commit for commit in commits if commit.subject.lower().startswith("revert")]
        if not reverts:
            return None
        left = set(without_reverted(reverts + self._standing))
        return next((commit for commit in self._standing if commit not in left), None)

    def _score_files(self, commits: list[Commit], lines: dict[str, int | None]) -> dict[str, float]:
        """Return how much the change to each file matters to the user, for the files where it does."""
        new_paths = {path for commit in commits for path in commit.new_paths}
        scores = {}
        for path, count in lines.items():
            weight = 1 if kind_of(path) == "source" else _NOT_SOURCE
            share = self._stakes.share(path)
            folder = folder_of(path)
            if not share and path in new_paths and folder and self._stakes.share(folder) >= _LEAST_FOLDER_SHARE:
                share = self._stakes.share(folder) * _NEW_NEIGHBOUR
            if share * weight >= _LEAST_STAKE:
                scores[path] = share * weight * math.sqrt(min(count or 1, _MOST_LINES))
        return scores

    def _conflict(self, commits: list[Commit], paths: set[str]) -> tuple[str | None, set[str]]:
        """Return the unmerged branch that shares most of `paths` with the commits that it lacks, and those paths."""
        best: tuple[str | None, set[str]] = None, set()
        for branch, own_paths, started in self._in_flight:
            held = self._history.held_by_branch.get(branch)
            if held is None:  # the clone lacks the branch, which is taken to hold what had landed when it was begun
                held = {commit.hash for commit in commits if (commit.landed_at or 0) < started}
            shared: set[str] = set()
            for commit in commits:
                if commit.hash not in held:
                    shared.update(paths.intersection(own_paths, commit.paths or ()))
            if len(shared) > len(best[1]):
                best = branch, shared
        return best

    def _reason(self, path: str, branch: str | None) -> Reason:
        if branch is not None:
            return "conflict"
        if path in self._stakes.created:
            return "created"
        return "changed" if path in self._stakes.commits else "beside"

    def _short_name(self, path: str) -> str:
        *folders, name = path.split("/")
        namesakes = self._files_by_name[name] - {path}
        while folders and any(f"/{other}".endswith(f"/{name}") for other in namesakes):
            name = f"{folders.pop()}/{name}"
        return name

    def _link(self, commits: list[Commit]) -> tuple[str, str | None]:
        """Return the label and the address of the pull request or, without one, of the commit that landed."""
        last = commits[-1]
        if number := pull_request_number(last):
            return f"#{number}", web_address(self._repo.web_url, "pull", number)
        hash = last.merge.hash if last.merge else last.hash
        return hash[:7], web_address(self._repo.web_url, "commit", hash)


def most_relevant_first(ranked: Iterable[RankedChange]) -> list[TheirChange]:
    """Return the changes in order, each once, though two clones may hold it."""
    once: dict[str, TheirChange] = {}
    for _, change in sorted(ranked, key=lambda each: each.rank, reverse=True):
        once.setdefault(change.commits[0], change)
    return list(once.values())


def _lines_by_path(commits: list[Commit]) -> dict[str, int | None]:
    """Return the lines that the commits changed in each telling file, or None where they were not counted."""
    lines: dict[str, int | None] = {}
    for commit in commits:
        for index, path in enumerate(commit.paths or ()):
            if not is_telling(path):
                continue
            lines.setdefault(path, None)
            if commit.lines:
                lines[path] = (lines[path] or 0) + sum(commit.lines[index])
    return lines


def _is_sweep(lines: dict[str, int | None]) -> bool:
    """Return whether a change is a small edit repeated in many files, as a rename or a new lint rule is.

    The more files there are, the larger the usual edit may be: 6 lines in 16 files, 15 in 100.
    """
    counts = [count for count in lines.values() if count is not None]
    return len(counts) >= _SWEEP_FILES and statistics.median(counts) <= 1.5 * math.sqrt(len(counts))
