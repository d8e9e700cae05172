"""The record of a review, as `quarterly --json` prints it. Text is plain; `commits` are full hashes."""

import datetime
from dataclasses import dataclass

from engineer_brain.core.errors import Notice
from engineer_brain.core.records.activity import SourceStatus
from engineer_brain.core.text.escaping import Link
from engineer_brain.insight.changes.change import ChangeKind, ChangeState
from engineer_brain.insight.periods import Period
from engineer_brain.insight.ranking.impact import ImpactSource
from engineer_brain.insight.ranking.themes import ImpactQuestion
from engineer_brain.notes.highlights import NotedHighlight


@dataclass(frozen=True)
class ReviewItem:
    """One change or release: its sentence, and the facts behind it."""

    text: str
    title: str
    repo: str
    kind: ChangeKind
    type: str | None
    date: datetime.date
    """The day on which it landed or, in flight, was last touched."""
    number: int | None
    tickets: list[str]
    tag: str | None
    branch: str | None
    lines_added: int | None
    """The lines that it added, or None where they were not counted."""
    lines_deleted: int | None
    links: list[Link]
    commits: list[str]
    state: ChangeState
    reference: str | None
    """Its pull request as the host writes it, such as `#12` or `!12`."""
    scope: str | None
    breaking: bool
    agent: str | None
    """The coding agent that wrote it under the user's direction."""


@dataclass(frozen=True)
class Highlight:
    """One of the period's most important pieces of work."""

    title: str
    text: str
    """Its title, followed by `detail`."""
    detail: str
    """Its references and its release, in brackets."""
    lead: str | None
    """The commit that it is named after. None for a pull request that no clone shows."""
    commits: list[str]
    links: list[Link]
    reasons: list[str]
    """Why it ranks, the strongest reason first."""
    impact: str | None
    """What it did for anyone, in the author's own words."""
    impact_source: ImpactSource | None
    impact_prompt: str | None
    """A question for the author, where there is no `impact`."""
    repos: list[str]
    agent: str | None
    """The coding agent that wrote its lead under the user's direction."""
    since: datetime.date
    until: datetime.date
    """The days on which the first and the last of its changes landed."""
    changes: int
    related: list[ReviewItem]
    """The largest of its changes that `title` does not name."""


@dataclass(frozen=True)
class ReviewGroup:
    """A theme, a repository's releases, or one kind of collaboration."""

    kind: str
    title: str
    repos: list[str]
    summary: str
    named: list[ReviewItem]
    counted: list[ReviewItem]
    """The changes that get no line of their own."""
    remainder: str | None
    """The line that stands for `counted`."""
    impact_prompt: str | None
    """A question for the author, where it is a highlight whose impact they have not stated."""
    commits: list[str]
    label: str | None
    """The ticket, topic, feature or repository that a theme is named after."""
    impact: ImpactQuestion | None
    """What `impact_prompt` asks about."""
    counts: dict[str, int]
    """How many changes it has of each type or, for what is not the user's own work, of each kind."""

    detail: str = ""
    """The references and the release of its lead, in brackets, where it is one piece of work."""
    highlighted: bool = False
    """Whether it is among the review's highlights."""
    stated_impact: str | None = None
    """What the user said of its impact, where it is not one piece of work."""

    @property
    def all_items(self) -> list[ReviewItem]:
        """Its changes: the named ones, then the counted ones."""
        return self.named + self.counted

    @property
    def spans_repos(self) -> bool:
        return len(self.repos) > 1


@dataclass(frozen=True)
class Figure:
    """One number of the period, beside that of the period before."""

    name: str
    value: int | None
    """The number, or None if it was not checked."""
    previous: int | None
    commits: list[str]
    previous_commits: list[str]
    urls: list[str]
    """The addresses of the pull requests or tickets behind `value`."""
    partial: bool
    """Whether a service gave only part of its answer, so that both numbers may be too low."""

    @property
    def difference(self) -> int | None:
        """How much it grew, or None unless both numbers are certain."""
        if self.partial or self.value is None or self.previous is None:
            return None
        return self.value - self.previous


@dataclass(frozen=True)
class ReviewedPull:
    """Someone else's pull request or commit, and the user's last review of it in the period."""

    repo: str
    number: int
    """0 for a commit that names no pull request."""
    title: str
    author: str
    verdict: str
    date: datetime.date
    link: Link
    rank: int
    """Its place among the period's reviews, from 1, by how much the change mattered."""


@dataclass(frozen=True)
class FinishedTicket:
    """A ticket that was completed in the period."""

    key: str
    title: str
    date: datetime.date
    link: Link
    changes: int
    """How many of the period's accomplishments name it."""


@dataclass(frozen=True)
class Growth:
    """A repository, skill or area that was new to the user in the period, or in which they became strong."""

    text: str
    name: str
    kind: str
    step: str
    commits: list[str]
    earlier_commits: int
    """How many commits the user had there before the period."""


@dataclass(frozen=True)
class Review:
    name: str
    period: Period
    previous: Period
    repositories: list[str]
    """The repositories in which the user's own work landed."""
    highlights: list[Highlight]
    themes: list[ReviewGroup]
    """Each of the user's changes once. The highlights come first."""
    releases: list[ReviewGroup]
    numbers: list[Figure]
    growth: list[Growth]
    collaboration: list[ReviewGroup]
    in_flight: list[ReviewItem]
    goals: list[str]
    sources: dict[str, SourceStatus]
    not_checked: list[str]
    """The repositories that could not be read in full."""
    warnings: list[Notice]
    reviews: list[ReviewedPull]
    tickets: list[FinishedTicket]
    wins: list[NotedHighlight]
    learnings: list[NotedHighlight]
    captured: list[NotedHighlight]
    """Work that the user captured, and of which git has no trace."""
    about: str | None = None
    """The topic that the review is narrowed to."""
