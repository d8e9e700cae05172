"""A change: the piece of work that people talk about, made of one or more commits."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from engineer_brain.core.records.activity import Commit
from engineer_brain.core.records.findings import PullRequest, Ticket
from engineer_brain.core.records.service_activity import pull_reference, unix_seconds
from engineer_brain.core.text.escaping import Link

ChangeKind = Literal["work", "release", "dependencies", "typos", "generated", "co_authored", "backport", "merged"]
ChangeState = Literal["in_progress", "draft", "opened", "open", "closed", "landed", "merged", "shipped"]
"""`opened` is a pull request that is new in the report's period. `landed` is work that came in without one."""


Reason = Literal[
    "chosen",
    "feature",
    "performance",
    "breaking",
    "security",
    "stabilised",
    "behaviour",
    "interface",
    "redesign",
    "changelog",
    "announced",
    "docs",
    "tests",
    "new_files",
    "size",
    "days",
    "follow_ups",
    "explained",
    "issue",
    "label",
    "discussion",
    "epic",
    "type",
    "share",
    "minor",
    "no_product",
]
"""Why a change ranks as it does. `share` is the user's part in it, and the last four mostly take points away."""


class Evidence(NamedTuple):
    """One reason for a change's rank."""

    reason: Reason
    points: float
    figure: int | None = None
    """The lines, files, days, changes or comments behind it."""


class Backport(NamedTuple):
    """A copy of a change on a release line."""

    to: str
    """The version that shipped it or, until one has, the release line."""
    whole: bool
    """Whether it holds all of the original's code."""


@dataclass(frozen=True, eq=False)
class Change:
    """One piece of work, with what git and the services know of it."""

    repo: str
    kind: ChangeKind
    title: str
    """One line from the history, less its prefix and pull request number. For a release, the version."""
    commits: tuple[Commit, ...]
    """Its commits, oldest first. A release that is only a tag has none, nor has a pull request that no clone shows."""
    type: str | None = None
    declared: bool = False
    """Whether the author gave the type as a prefix, in which case the title may not say it."""
    scope: str | None = None
    area: str | None = None
    breaking: bool = False
    minor: bool = False
    """Whether the author marked it as minor."""
    number: int | None = None
    """The number of its pull request."""
    tickets: tuple[str, ...] = ()
    branch: str | None = None
    """The branch that it is on, when that is not the default branch."""
    links: tuple[Link, ...] = ()
    """Its links, the best first. Each label is a pull request's number, a ticket, a version or a short hash."""
    started: int = 0
    landed_at: int | None = None
    """When it landed. None while it is in flight."""
    days_in_flight: int = 0
    """The days from its first commit to the last day of the report."""
    tag: str | None = None
    """The version that first shipped it."""
    weight: float = 0
    """How much it matters beside the other changes of one report. It orders them, and is never shown."""
    evidence: tuple[Evidence, ...] = ()
    """What its weight rests on, with the most points first."""
    pull: PullRequest | None = None
    """Its pull request, as the code host tells of it."""
    ticket: Ticket | None = None
    """What a tracker knows of the first of `tickets` that has a key."""
    opened: bool = False
    """Whether its pull request was opened in the period of the report."""
    backports: tuple[Backport, ...] = ()
    """The backports that share its line. Their commits then follow its own."""
    lead: Commit | None = None
    """The commit that it is named after."""
    as_written: "Change | None" = None
    """The change under its title from the history, where the user has given it another."""
    agent: str | None = None
    """The coding agent that wrote it under the user's direction. A chore has none."""

    @property
    def state(self) -> ChangeState:
        """How far the change has come."""
        if self.landed_at is not None:
            if self.tag:
                return "shipped"
            return "merged" if self.number else "landed"
        if not self.pull:
            return "in_progress"
        if self.pull.state == "closed":
            return "closed"
        if self.pull.draft:
            return "draft"
        return "opened" if self.opened else "open"

    @property
    def reference(self) -> str | None:
        """Its pull request as the host writes it, such as `#12`."""
        if self.pull:
            return pull_reference(self.pull)
        return f"#{self.number}" if self.number else None

    @property
    def ticket_key(self) -> str | None:
        """The first of `tickets` that is a tracker's key, and not an issue's number."""
        for ticket in self.tickets:
            if not ticket.startswith("#"):
                return ticket
        return None

    @property
    def is_own_or_directed(self) -> bool:
        """Whether it is work, and no chore, release or backport, by the user or by an agent that they directed."""
        return self.kind == "work" or bool(self.agent)

    @property
    def sort(self) -> str | None:
        """What it is counted as: its type if it is the user's own work, else its kind."""
        return self.type if self.kind == "work" else self.kind

    @property
    def paths(self) -> set[str]:
        """The files that its commits touch."""
        paths: set[str] = set()
        for commit in self.commits:
            paths.update(commit.paths or ())
        return paths

    @property
    def description(self) -> str:
        """What the author wrote below its title: in the pull request, in its merge, or else in its lead commit."""
        if self.pull and self.pull.description:
            return self.pull.description
        if not self.lead:
            return ""
        return (self.lead.merge and self.lead.merge.description) or self.lead.body

    @property
    def on_default(self) -> bool:
        """Whether any of its commits is on the default branch."""
        return any(commit.on_default for commit in self.commits)

    @property
    def url(self) -> str | None:
        """The address of its best link."""
        return self.links[0].url if self.links else None

    @property
    def last_touched(self) -> int:
        """When it was last committed to, landed or, as an open pull request, updated."""
        moments = [commit.authored for commit in self.commits]
        if self.landed_at:
            moments.append(self.landed_at)
        elif self.pull and self.pull.state == "open":
            moments.append(unix_seconds(self.pull.updated))
        return max([0, *moments])

    def has(self, reason: Reason) -> bool:
        """Return whether `reason` is among those for its rank."""
        return any(each.reason == reason for each in self.evidence)


def commits_of(changes: Iterable[Change]) -> list[Commit]:
    """Return the commits of all the changes, in their order."""
    commits: list[Commit] = []
    for change in changes:
        commits += change.commits
    return commits


def commit_hashes(changes: Iterable[Change]) -> list[str]:
    """Return the hashes of the changes' commits, in their order."""
    return [commit.hash for commit in commits_of(changes)]


def repos_of(changes: Iterable[Change]) -> list[str]:
    """Return the repositories of the changes, each once, in their order."""
    return list(dict.fromkeys(change.repo for change in changes))


def weightiest_first(changes: Iterable[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: -change.weight)


def by_repo(changes: Iterable[Change]) -> dict[str, list[Change]]:
    """Return the changes of each repository, in their order."""
    groups: dict[str, list[Change]] = {}
    for change in changes:
        groups.setdefault(change.repo, []).append(change)
    return groups
