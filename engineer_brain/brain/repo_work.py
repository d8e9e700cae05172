"""The user's work in one repository, apart from the activity that it came from, and its stored form."""

import base64
import hashlib
import json
import marshal
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Any

import zstandard

from engineer_brain.core.clock import DAY
from engineer_brain.core.records.activity import Activity, Commit, Merge, Repo, Tag
from engineer_brain.core.version import __version__

PARTS = ("commits", "co_authored", "absorbed", "backports", "merged", "reviewed")
"""The lists of commits in an `Activity`."""

# The stored form names its columns, so a later release may add one.
_COLUMNS = (
    *("hash", "name", "email", "authored", "utc_offset", "committed", "subject", "role", "committed_by_user"),
    *("landed_at", "branch", "on_default", "pushed", "merge", "tag", "paths", "routine", "statuses", "agent"),
    *("moved_paths", "skills", "areas"),
)
_TELLS_A_CHANGE = attrgetter("hash", "subject", "landed_at", "tag", "routine", "skills", "areas")
_DIGESTED_IN_FULL = 300
_DETAILED_DAYS = 400  # conventions and the summary read a year of message bodies, which are most of the bytes


@dataclass
class RepoWork:
    repo: Repo
    parts: dict[str, list[Commit]] = field(default_factory=lambda: {part: [] for part in PARTS})
    tags: list[Tag] = field(default_factory=list)
    area_shares: dict[str, int] = field(default_factory=dict)

    def all_commits(self) -> Iterator[Commit]:
        for commits in self.parts.values():
            yield from commits

    @property
    def is_empty(self) -> bool:
        return not any(self.parts.values())

    def digest(self) -> str:
        """Return a digest that changes with the work. Every update pays for it, so it reads few commits in full."""
        facts: list[object] = [__version__]
        for commits in self.parts.values():
            facts.append(list(map(attrgetter("landed_at"), commits)))
            facts.append(list(map(_TELLS_A_CHANGE, commits[:_DIGESTED_IN_FULL])))
        whole = facts, self.repo.web_url, self.repo.commits_read, sorted(self.area_shares.items()), len(self.tags)
        # Later versions of marshal write equal values differently, depending on what else refers to them.
        return hashlib.sha256(marshal.dumps(whole, 2)).hexdigest()[:32]

    def keep(self, is_wanted: Callable[[Commit], bool]) -> None:
        """Drop every other commit."""
        self.parts = {part: list(filter(is_wanted, commits)) for part, commits in self.parts.items()}

    def drop_bodies(self) -> None:
        """Keep only the subject of each message."""
        for commit in self.all_commits():
            commit.body = ""
            if commit.merge:
                commit.merge = commit.merge._replace(description="")

    def rewind(self, end: int) -> None:
        """Take away all that happened after a moment."""
        before = len(self.parts["commits"])
        self.keep(lambda commit: commit.authored <= end)
        self.tags = [tag for tag in self.tags if tag.created <= end]
        tag_names = {tag.name for tag in self.tags}
        for commit in self.all_commits():
            if (commit.landed_at or 0) > end:
                commit.landed_at = commit.merge = None
                commit.on_default = False
            if commit.tag not in tag_names:
                commit.tag = None
        for part in ("backports", "merged", "reviewed"):
            self.parts[part] = [commit for commit in self.parts[part] if commit.landed]
        if before:  # other people's commits are not kept, so the user's share is taken to have been the same
            left = len(self.parts["commits"]) / before
            everyones, busiest = round(left * self.repo.commits_read), round(left * self.repo.most_by_another)
            self.repo = self.repo._replace(commits_read=everyones, most_by_another=busiest)

    def rename(self, name: str) -> None:
        """Make it the work of the repository with this name."""
        old = self.repo.name
        self.repo = self.repo._replace(name=name)
        self.tags = [tag._replace(repo=name) for tag in self.tags]
        self.area_shares = {name + area.removeprefix(old): share for area, share in self.area_shares.items()}
        for commit in self.all_commits():
            commit.repo = name
            commit.areas = tuple(name + area.removeprefix(old) for area in commit.areas)

    def add_to(self, activity: Activity) -> None:
        """Add the work to an activity, whose lists stay newest first."""
        repo = activity.repos.get(self.repo.name, self.repo)
        if repo.commits_read < self.repo.commits_read:
            repo = repo._replace(commits_read=self.repo.commits_read, most_by_another=self.repo.most_by_another)
        activity.repos = dict(sorted({**activity.repos, repo.name: repo}.items()))
        if repo.personal:
            activity.personal.add(repo.name)
        activity.area_shares |= self.area_shares
        activity.tags = list(dict.fromkeys(activity.tags + self.tags))
        for part, commits in self.parts.items():
            moment = attrgetter("landed_at" if part == "reviewed" else "authored")
            setattr(activity, part, sorted(getattr(activity, part) + commits, key=moment, reverse=True))

    def pack(self) -> str:
        """Return the work as Zstandard-compressed JSON in base 64, without the repository's name or place."""
        detailed_from = max(commit.authored for commit in self.all_commits()) - _DETAILED_DAYS * DAY
        values_of = attrgetter(*_COLUMNS)
        parts: dict[str, list[tuple[object, ...]]] = {part: [] for part in PARTS}
        for part, commits in self.parts.items():
            for commit in commits:
                is_recent = max(commit.authored, commit.landed_at or 0) >= detailed_from
                details = (commit.body, commit.parents) if is_recent else ("", ())
                parts[part].append(values_of(commit) + details)
        document = {
            "repo": [self.repo.web_url, self.repo.commits_read, self.repo.most_by_another],
            "columns": [*_COLUMNS, "body", "parents"],
            "parts": parts,
            "tags": [[tag.name, tag.commit, tag.created, tag.mine] for tag in self.tags],
            "area_shares": self.area_shares,
        }
        text = json.dumps(document, separators=(",", ":"), check_circular=False)
        return base64.b64encode(zstandard.compress(text.encode(), 1)).decode()

    @classmethod
    def unpack(cls, packed: str, repo: Repo) -> "RepoWork":
        """Return the work that `pack` stored. `repo` gives the name and the place, and says whether it is personal."""
        document = json.loads(zstandard.decompress(base64.b64decode(packed)))
        web_url, commits_read, most_by_another = document["repo"]
        work = cls(repo._replace(web_url=web_url, commits_read=commits_read, most_by_another=most_by_another))
        for part in PARTS:
            work.parts[part] = [_commit_of(repo.name, document["columns"], row) for row in document["parts"][part]]
        work.tags = [Tag(repo.name, *tag) for tag in document["tags"]]
        work.area_shares = document["area_shares"]
        return work


def work_by_repo(activity: Activity) -> dict[str, RepoWork]:
    """Return the work in each of the activity's repositories. The commits are shared with it, not copied."""
    works = {name: RepoWork(repo) for name, repo in activity.repos.items()}
    for part in PARTS:
        for name, commits in groupby(getattr(activity, part), attrgetter("repo")):
            works[name].parts[part].extend(commits)
    for tag in activity.tags:
        works[tag.repo].tags.append(tag)
    for area, share in activity.area_shares.items():
        holders = [name for name in works if area.startswith(f"{name}/")]
        if holders:
            works[max(holders, key=len)].area_shares[area] = share
    return works


def _commit_of(repo: str, columns: list[str], row: list[Any]) -> Commit:
    values: dict[str, Any] = {}
    for column, value in zip(columns, row, strict=True):
        values[column] = tuple(value) if isinstance(value, list) else value
    if values["merge"]:
        values["merge"] = Merge(*values["merge"])
    return Commit(repo=repo, tree="", **values)
