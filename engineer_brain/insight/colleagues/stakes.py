"""How much of a file or folder is one person's work, judged by commits."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from engineer_brain.core.clock import DAY
from engineer_brain.core.records.activity import Commit
from engineer_brain.insight.changes.footprint import role_of
from engineer_brain.insight.commits.chores import chore_of
from engineer_brain.insight.commits.paths import is_handwritten
from engineer_brain.insight.expertise.evidence import routine_reason
from engineer_brain.sources.git.agents import is_program
from engineer_brain.sources.git.identity import Person

HALF_LIFE_DAYS = 180
_FOCUSED_FILES = 4  # a commit of more files says less about each
_CREATION = 3  # changes, that writing a file is worth
_DOUBT = 0.5  # of a fresh change, so that one old commit does not make a quiet file wholly the user's


def is_by_user(commit: Commit) -> bool:
    return commit.role in ("author", "co_author")


def is_real_work(commit: Commit) -> bool:
    """Return whether a person made the commit, and it is no release, dependency update, reformat or typo fix."""
    if is_program(Person.author_of(commit)) and not is_by_user(commit):
        return False
    return not routine_reason(commit) and not chore_of(commit.subject, commit.paths or ())


@lru_cache(maxsize=1 << 15)
def is_telling(path: str) -> bool:
    """Return whether it means anything that two people changed this file. Everyone changes a changelog or a lock."""
    return is_handwritten(path) and role_of(path) != "changelog"


def telling_paths(commit: Commit) -> list[str]:
    return [path for path in commit.paths or () if is_telling(path)]


def folder_of(path: str) -> str:
    """Return the folder that holds a file or folder, with a slash at its end. The top of a repository is ""."""
    folder, slash, _ = path.rstrip("/").rpartition("/")
    return folder + slash


def weight_for_each_file(commit: Commit, files: int, now: int) -> float:
    """Return what a commit of so many files says about each: 1 if it is fresh and focused, else less."""
    age_days = max(0, now - commit.authored) / DAY
    return math.pow(0.5, age_days / HALF_LIFE_DAYS) * focus(files)


def focus(files: int) -> float:
    """Return 1 for a commit of few files, and less the more it has."""
    return _FOCUSED_FILES / max(files, _FOCUSED_FILES)


class Stakes:
    """The user's part in each file and folder of one repository, at the moment `now`."""

    def __init__(self, own: Iterable[Commit], others: Iterable[Commit], now: int) -> None:
        self.created: set[str] = set()
        """The files that the user wrote first."""
        self.commits: dict[str, list[Commit]] = defaultdict(list)
        """The user's commits to each file."""
        own = list(filter(is_real_work, own))
        for commit in own:
            self.created.update(commit.new_paths)
            for path in telling_paths(commit):
                self.commits[path].append(commit)
        self._own = _weights(own, now)
        self._others = _weights(filter(is_real_work, others), now)

    def share(self, path: str) -> float:
        """Return the user's part, from 0 to 1, in the work on a file, or on the files directly in a folder."""
        own = self._own.get(path, 0)
        return own / (own + self._others.get(path, 0) + _DOUBT)


def _weights(commits: Iterable[Commit], now: int) -> dict[str, float]:
    """Return how much work these commits put into each file and each folder."""
    weights: dict[str, float] = defaultdict(float)
    for commit in commits:
        paths = telling_paths(commit)
        weight = weight_for_each_file(commit, len(paths), now)
        new_paths = set(commit.new_paths)
        for path in paths:
            file_weight = weight * _CREATION if path in new_paths else weight
            weights[path] += file_weight
            weights[folder_of(path)] += file_weight
    return weights
