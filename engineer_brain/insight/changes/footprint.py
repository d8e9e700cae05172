"""What a change touches: the product's code, tests, docs or a changelog, and how much of each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from engineer_brain.core.records.activity import Commit
from engineer_brain.insight.commits.paths import kind_of

FileRole = Literal["product", "tooling", "test", "docs", "changelog", "other"]
"""`tooling` is configuration, and code that users never run. `other` is what nobody wrote, and data."""

_CHANGELOG = re.compile(
    r"""(?:^|/)(?:
        (?:change(?:-?log|s)|history|news|release[-_ ]?notes|whats[-_]?new)
        (?:[-_]v?\d[\d.x]*|[-_](?:old|archive|unreleased))?(?:\.(?:mdx?|rst|txt|adoc))?$
      | (?:changelogs?(?:\.d)?|\.changesets?|\.chloggen|news(?:fragments|\.d)?|release[-_]?notes|whatsnew|\.?changes)/
        .*\.(?:mdx?|rst|txt|ya?ml|json)$
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_TOOLING = re.compile(
    r"(?:^|/)(?:(?:scripts?|bench\w*|examples?|samples?|ci|xtask|fuzz\w*|[\w-]+-(?:dev|bench\w*|samples?))/|noxfile\.py)",
    re.IGNORECASE,
)
# Where lines were not counted, as for a standup, they are estimated from the files.
_LINES_OF_A_NEW_FILE = 80
_LINES_OF_AN_EDIT = 12
_LINES_OF_A_BARE_FEATURE = 25
_FILES_OF_A_SWEEP = 15
_LINES_OF_A_SWEPT_FILE = 4


@lru_cache(maxsize=1 << 15)
def role_of(path: str) -> FileRole:
    """Return what a file is to the people who use the project."""
    kind = kind_of(path)
    if kind != "test" and _CHANGELOG.search(path):
        return "changelog"
    if kind == "test" or kind == "docs":
        return kind
    if kind == "source" and not _TOOLING.search(path):
        return "product"
    return "tooling" if kind in ("source", "config") else "other"


class Footprint:
    """The files and lines of some commits, by their roles."""

    def __init__(self, commits: Iterable[Commit]) -> None:
        self.files: dict[FileRole, set[str]] = defaultdict(set)
        self.new_files: dict[FileRole, set[str]] = defaultdict(set)
        self.added = Counter[FileRole]()
        self.deleted = Counter[FileRole]()
        self.is_estimate = False
        """Whether git was not asked for the lines of some commit."""
        for commit in commits:
            self._add(commit)

    def _add(self, commit: Commit) -> None:
        new_paths = set(commit.new_paths)
        for place, path in enumerate(commit.paths or ()):
            role = role_of(path)
            self.files[role].add(path)
            if path in new_paths:
                self.new_files[role].add(path)
            if commit.lines:
                added, deleted = commit.lines[place]
            elif path in new_paths:
                added, deleted = _LINES_OF_A_NEW_FILE, 0
            else:
                added, deleted = _LINES_OF_AN_EDIT, _LINES_OF_AN_EDIT // 2
            self.added[role] += added
            self.deleted[role] += deleted
        if commit.paths and not commit.lines:
            self.is_estimate = True

    @property
    def written_lines(self) -> int:
        """The lines that a person added, in files of any role."""
        return self.added.total() - self.added["other"]

    @property
    def looks_like_a_feature(self) -> bool:
        """Whether it has what a feature brings: more than a few lines of the product, tests, docs or a changelog."""
        is_accompanied = any(self.files[role] for role in ("test", "docs", "changelog"))
        return is_accompanied or self.added["product"] >= _LINES_OF_A_BARE_FEATURE

    @property
    def is_sweep(self) -> bool:
        """Whether it changes a line or two in each of many files, as a new spelling or name does."""
        files = sum(len(paths) for paths in self.files.values())
        lines = max(self.added.total(), self.deleted.total())
        return files >= _FILES_OF_A_SWEEP and lines <= _LINES_OF_A_SWEPT_FILE * files

    @property
    def size(self) -> float:
        """Its extent in lines. The product's growth counts in full; all else counts in part."""
        grown = max(0, self.added["product"] - self.deleted["product"])
        supporting = self.added["test"] + self.added["docs"] + self.added["tooling"]
        removed = max(0, self.deleted["product"] - self.added["product"])
        return grown + (self.added["product"] - grown) / 3 + supporting / 6 + removed / 12
