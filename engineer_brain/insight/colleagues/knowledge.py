"""Who knows which files of a repository, judged by who wrote, reviewed and merged its commits."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import chain, takewhile
from typing import Literal, NamedTuple

from engineer_brain.core.clock import DAY, local_day
from engineer_brain.core.records.activity import Commit
from engineer_brain.insight.colleagues.people import USER, People
from engineer_brain.insight.colleagues.stakes import (
    HALF_LIFE_DAYS,
    focus,
    folder_of,
    is_real_work,
    is_telling,
    telling_paths,
)
from engineer_brain.sources.git.agents import is_program
from engineer_brain.sources.git.identity import Person
from engineer_brain.sources.git.team_history import TeamHistory

HISTORY_DAYS = 730
"""Older work says nothing of what someone knows today."""
ACTIVE_DAYS = 90
"""Someone without a commit, a review or a merge in the repository for so long may have left."""
_SWEEP_FILES = 50  # a commit of more teaches nothing about any of them

Kind = Literal["commit", "review", "merge"]
_WORTH: dict[Kind, float] = {"commit": 1, "review": 0.5, "merge": 0.5}


@dataclass(frozen=True)
class Expert:
    """Someone other than the user who knows some files."""

    name: str
    commits: int
    reviews: int
    merges: int
    """Other people's changes that they merged, without a trailer that names them as a reviewer."""
    last_worked: date
    """When they last did one of these."""


class Contribution(NamedTuple):
    """A commit that someone wrote, or a change that they reviewed or merged."""

    person: int
    kind: Kind
    hash: str
    landed: int
    weight: float
    """What it says about each of its files."""


class _Landing:
    """A commit with the people who had a part in it. What it teaches is dear to work out, so that waits until asked."""

    def __init__(self, commit: Commit, parts: dict[int, Kind]) -> None:
        self.commit = commit
        self.landed = commit.landed_at or 0
        self._parts = parts

    @cached_property
    def work(self) -> list[Contribution]:
        """Each person's part, whatever the commit holds."""
        commit = self.commit
        change = commit.merge.hash if commit.merge else commit.hash
        work = []
        for person, kind in self._parts.items():
            work.append(Contribution(person, kind, commit.hash if kind == "commit" else change, self.landed, 1))
        return work

    @cached_property
    def work_on_files(self) -> list[Contribution]:
        """Each person's part, weighted by what it says about each file."""
        weight = focus(len(telling_paths(self.commit)))
        return [each._replace(weight=weight) for each in self.work]

    @cached_property
    def _taught_folders(self) -> set[str]:
        return _folders_of(telling_paths(self.commit)) if teaches_its_files(self.commit) else set()

    def teaches(self, place: str) -> bool:
        """Return whether it teaches a place that it touches."""
        if is_folder(place):
            return place in self._taught_folders
        return is_telling(place) and bool(self._taught_folders)


class KnowledgeMap:
    """What each person has done in one repository, up to the moment `now`. The user and bots are left out.

    A place is a file's path, or a folder's with a slash at its end. The repository's top is "".
    """

    def __init__(self, history: TeamHistory, now: int) -> None:
        self.people = People(history.user)
        self.last_active: dict[int, int] = {}
        self._history = history
        self._unread = list(history.commits)
        self._by_place: dict[str, list[_Landing]] = defaultdict(list)
        self._by_author: dict[int | None, list[_Landing]] = defaultdict(list)
        self._all: list[_Landing] = []
        self.advance(now)

    def advance(self, now: int) -> None:
        """Take in the commits that had landed by `now`."""
        self.now = now
        while self._unread and (self._unread[-1].landed_at or 0) <= now:
            self._add(self._unread.pop())

    def work_in(self, *places: str) -> list[Contribution]:
        """Return what the people who are still active have done in each of these places."""
        work = []
        for place in places:
            landings = self._latest(self._by_place.get(place, []), HISTORY_DAYS)
            work += self._by_active_people(each.work_on_files for each in landings if each.teaches(place))
        return work

    def work_for(self, author: int) -> list[Contribution]:
        """Return the reviews and merges of an author's changes, by people who are still active."""
        landings = self._latest(self._by_author.get(author, []), HISTORY_DAYS)
        return [each for each in self._by_active_people(each.work for each in landings) if each.kind != "commit"]

    def work_lately(self, days: int = ACTIVE_DAYS) -> list[Contribution]:
        """Return all that the people who are still active did in the last `days`, the latest first."""
        return self._by_active_people(each.work for each in self._latest(self._all, days))

    def folders_around(self, places: Iterable[str]) -> Counter[str]:
        """Return the nearest folder above each place in which someone active has worked, with its number of places.

        The repository's top is not near.
        """
        nearest = Counter[str]()
        for folder, count in Counter(map(folder_of, places)).items():
            while folder and not self.work_in(folder):
                folder = folder_of(folder)
            if folder:
                nearest[folder] += count
        return nearest

    def weigh(self, work: Iterable[Contribution], half_life_days: float = HALF_LIFE_DAYS) -> dict[int, float]:
        """Return how much of this work is each person's. Older work counts less."""
        weights: dict[int, float] = defaultdict(float)
        for each in work:
            weights[each.person] += each.weight * math.pow(0.5, (self.now - each.landed) / DAY / half_life_days)
        return weights

    def who_knows(self, places: Collection[str]) -> list[Expert]:
        """Return the active people who know these places, the best first."""
        work = self.work_in(*sorted(places))
        weights = self.weigh(each._replace(weight=each.weight * _WORTH[each.kind]) for each in work)
        by_person = defaultdict(list)
        for each in work:
            by_person[each.person].append(each)
        ranked = sorted(weights, key=lambda person: (-weights[person], self.people.name(person)))
        return [self._expert(person, by_person[person]) for person in ranked]

    def _expert(self, person: int, work: list[Contribution]) -> Expert:
        counts = count_kinds(work)
        last = max(each.landed for each in work)
        return Expert(self.people.name(person), counts["commit"], counts["review"], counts["merge"], local_day(last))

    def _latest(self, landings: list[_Landing], days: int) -> Iterator[_Landing]:
        start = self.now - days * DAY
        return takewhile(lambda each: each.landed >= start, reversed(landings))

    def _by_active_people(self, work_by_commit: Iterable[list[Contribution]]) -> list[Contribution]:
        """Return the work of those who are still active. The review of a change of many commits is one review."""
        active_from = self.now - ACTIVE_DAYS * DAY
        once: dict[tuple[int, str], Contribution] = {}
        for each in chain.from_iterable(work_by_commit):
            if self.last_active[each.person] >= active_from:
                once.setdefault((each.person, each.hash), each)
        return list(once.values())

    def _add(self, commit: Commit) -> None:
        signature = Person.author_of(commit)
        author = None if is_program(signature) else self.people.add(signature)
        parts = self._parts_in(commit, author)
        landing = _Landing(commit, parts)
        self.last_active |= dict.fromkeys(parts, landing.landed)
        self._all.append(landing)
        self._by_author[author].append(landing)
        self._follow_moves(commit)
        paths = commit.paths or ()
        for place in chain(paths, _folders_of(paths)):
            self._by_place[place].append(landing)

    def _parts_in(self, commit: Commit, author: int | None) -> dict[int, Kind]:
        """Return the part that each person but the user had in a commit."""
        parts: dict[int, Kind] = {}
        if merger := self._history.mergers.get(commit.hash):
            parts[self.people.add(merger)] = "merge"
        for reviewer in self._history.reviewers.get(commit.hash, ()):
            parts[self.people.add(reviewer)] = "review"
        if author is not None:
            parts[author] = "commit"
        parts.pop(USER, None)
        return parts

    def _follow_moves(self, commit: Commit) -> None:
        """Give a file that moved to another folder what was known of it at its old path."""
        if "R" not in commit.statuses:
            return
        ends = defaultdict(list)
        for path, status in zip(commit.paths or (), commit.statuses, strict=False):
            if status == "R":
                ends[path.rpartition("/")[2]].append(path)
        for paths in ends.values():
            known = [path for path in paths if path in self._by_place]
            if len(paths) == 2 and len(known) == 1:
                for path in paths:
                    self._by_place[path] = list(self._by_place[known[0]])


def teaches_its_files(commit: Commit) -> bool:
    """Return whether whoever wrote or reviewed the commit had to understand the files in it."""
    return is_real_work(commit) and len(telling_paths(commit)) <= _SWEEP_FILES


def count_kinds(work: Iterable[Contribution]) -> Counter[Kind]:
    """Return how many commits, reviews and merges one person's work holds. One that is in it twice counts once."""
    kinds = {each.hash: each.kind for each in work}
    return Counter(kinds.values())


def is_folder(place: str) -> bool:
    return not place or place.endswith("/")


def _folders_of(paths: Iterable[str]) -> set[str]:
    """Return every folder that holds one of these paths, up to the repository's top."""
    folders: set[str] = set()
    for path in paths:
        folder = folder_of(path)
        while folder not in folders:
            folders.add(folder)
            folder = folder_of(folder)
    return folders
