"""A change: the piece of work that people talk about, made of one or more commits."""

from dataclasses import dataclass
from typing import Literal

from engineer_brain.core.activity import Commit

ChangeKind = Literal["work", "release", "dependencies", "typos", "generated", "co_authored", "backport", "merged"]


@dataclass(frozen=True)
class Change:
    repo: str
    kind: ChangeKind
    title: str
    """One line from the history, less its prefix and pull request number. For a release, the version."""
    commits: tuple[Commit, ...]
    """Oldest first."""
    type: str | None = None
    scope: str | None = None
    breaking: bool = False
    number: int | None = None
    """Of its pull request."""
    tickets: tuple[str, ...] = ()
    branch: str | None = None
    """Where it is, when that is not the default branch."""
    url: str | None = None
    landed_at: int | None = None
    """None while any of it is in flight."""
    tag: str | None = None
    """The version that first shipped it."""
    weight: float = 0
    """How much it matters beside the other changes of one report. It orders them, and is never shown."""

    @property
    def started(self) -> int:
        return min((commit.authored for commit in self.commits), default=self.landed_at or 0)

    @property
    def last_touched(self) -> int:
        return max([self.landed_at or 0, *(commit.authored for commit in self.commits)])
