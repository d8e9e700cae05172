"""The record of a standup, as `sync --json` prints it, and the constructors that give each line its facts."""

import datetime
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from engineer_brain.core.clock import local_day
from engineer_brain.core.errors import Notice
from engineer_brain.core.records.activity import SourceStatus
from engineer_brain.core.records.findings import CalendarEvent, CodeReview, PullRequest, Ticket, TicketState
from engineer_brain.core.records.service_activity import finished_at, pull_reference, unix_seconds
from engineer_brain.core.services import HOSTS, TRACKERS
from engineer_brain.core.text.escaping import Link
from engineer_brain.insight.changes.agenda import Blocker, BlockerCause, NextStep
from engineer_brain.insight.changes.change import Change, ChangeKind, ChangeState, commit_hashes, repos_of
from engineer_brain.insight.changes.facts import shortlist
from engineer_brain.insight.changes.progress import changes_of

T = TypeVar("T")

FACTS_PER_LINE = 5
"""The most facts that a line carries. It may stand for hundreds of changes, and assistants read within a budget."""

ItemKind = Literal[
    "changes",
    "finished_tickets",
    "reviews_given",
    "events_attended",
    "task",
    "more_tasks",
    "uncommitted",
    "reviews_owed",
    "events",
    "blocker",
    "more_blockers",
    "idle_blockers",
    "conflicts",
    "captured",
]
FactKind = Literal[ChangeKind, "ticket", "review", "event", "out_of_office", "file", "repository"]
ReviewState = Literal["awaited", "approved", "changes_requested", "commented"]


@dataclass(frozen=True)
class StandupFact:
    """One thing that a line is about: a change, a ticket, a review, an event, a file or a repository."""

    kind: FactKind
    title: str
    repo: str | None = None
    reference: str | None = None
    """A pull request's number, such as `#12`, or a ticket's key."""
    type: str | None = None
    """A change's type, such as `feat`."""
    state: ChangeState | TicketState | ReviewState | None = None
    date: datetime.date | None = None
    """The day on which it last moved or, for an event, begins."""
    agent: str | None = None
    """The coding agent that wrote a change under the user's direction."""


@dataclass(frozen=True)
class StandupItem:
    """One line of a standup: its sentence, and the facts behind it."""

    text: str
    """The sentence, as plain text."""
    repo: str | None = None
    commits: list[str] = field(default_factory=list)
    """The full hashes behind the line."""
    links: list[Link] = field(default_factory=list)
    ticket: str | None = None
    """The key of the one tracked ticket that the line is about."""
    captured: bool = False
    """Whether the words come from `capture`."""
    unconfirmed: bool = False
    """Whether an assistant captured it."""
    kind: ItemKind = "changes"
    next_step: NextStep | None = None
    """What the user must do next, where the line is about one task."""
    causes: list[BlockerCause] = field(default_factory=list)
    """What holds the work up, where the line is about blockers."""
    facts: list[StandupFact] = field(default_factory=list)
    """The first few things that the line is about."""
    more_facts: int = 0
    """How many further things it is about."""


@dataclass(frozen=True)
class Standup:
    date: datetime.date
    since: datetime.date
    away: bool
    """Whether nothing was found since the previous workday, so that `since` is the last active day."""
    done: list[StandupItem]
    planned: list[StandupItem]
    blockers: list[StandupItem]
    sources: dict[str, SourceStatus]
    repos: int
    not_checked: list[str]
    """The repositories that could not be read in full."""
    offline: bool
    warnings: list[Notice]

    @property
    def has_blockers_section(self) -> bool:
        """Whether there is a blocker, or a connected service that could have shown one."""
        return bool(self.blockers) or any(self.sources.get(name, "off") != "off" for name in HOSTS + TRACKERS)

    @property
    def omissions(self) -> list[str]:
        """Why the text lacks a section, for the user alone. These are no warnings, and not in the JSON."""
        omissions = []
        if not self.planned and "failed" not in self.sources.values():  # a failure has its warning
            omissions.append('No plans were found. Add one with `engineer-brain capture "plan: ..."`.')
        if not self.has_blockers_section:
            omissions.append(
                "Blockers were not checked, as git alone cannot tell. "
                'Connect a service, or add one with `engineer-brain capture "blocked: ..."`.'
            )
        return omissions


FactSource = Change | Ticket | CodeReview | PullRequest | CalendarEvent | StandupFact
"""A pull request on its own is someone else's, and awaits the user's review."""


def work_item(
    kind: ItemKind, text: str, changes: Sequence[Change] = (), tickets: Sequence[Ticket | None] = ()
) -> StandupItem:
    """Return a line about the user's changes and tickets. None stands for a piece of work that has no ticket."""
    tracked = [ticket for ticket in tickets if ticket]
    links: list[Link] = []
    for change in changes:
        links += change.links
    for ticket in tracked:
        links.append(Link(ticket.key, ticket.url))
    item = StandupItem(
        text=text,
        repo=only_one(repos_of(changes)),
        commits=commit_hashes(changes),
        links=links_in(text, links),
        ticket=tracked[0].key if tracked and len(tickets) == 1 else None,
        kind=kind,
    )
    return with_facts(item, [*tracked, *changes])


def blockers_item(kind: ItemKind, text: str, blockers: Sequence[Blocker]) -> StandupItem:
    """Return a line about work that is held up, with the causes."""
    causes: list[BlockerCause] = []
    for blocker in blockers:
        causes += blocker.causes
    item = work_item(kind, text, changes_of(blockers), [blocker.ticket for blocker in blockers])
    return replace(item, causes=list(dict.fromkeys(causes)))


def reviews_given_item(text: str, reviews: list[CodeReview], merged: list[Change]) -> StandupItem:
    """Return the line about the user's reviews. `merged` are the reviewed contributions that they also merged."""
    item = _pulls_item("reviews_given", text, [review.pull_request for review in reviews])
    item = replace(item, commits=commit_hashes(merged))
    return with_facts(item, [*reviews, *merged])


def reviews_owed_item(text: str, pulls: list[PullRequest]) -> StandupItem:
    """Return the line about the pull requests that await the user's review."""
    return with_facts(_pulls_item("reviews_owed", text, pulls), pulls)


def _pulls_item(kind: ItemKind, text: str, pulls: list[PullRequest]) -> StandupItem:
    repo = only_one(pull.repository for pull in pulls)
    links = [Link(pull_reference(pull), pull.url) for pull in pulls if pull.url]
    return StandupItem(text, repo, links=links_in(text, links), kind=kind)


def events_item(kind: ItemKind, text: str, events: Sequence[CalendarEvent]) -> StandupItem:
    """Return a line about events of the calendar."""
    return with_facts(StandupItem(text, kind=kind), events)


def with_facts(item: StandupItem, sources: Sequence[FactSource]) -> StandupItem:
    """Return the item with a fact for each of the first few sources, and the number of the rest."""
    shown, rest = shortlist(sources, FACTS_PER_LINE)
    return replace(item, facts=[_fact_of(source) for source in shown], more_facts=len(rest))


def _fact_of(source: FactSource) -> StandupFact:
    match source:
        case Change():
            day = local_day(source.landed_at or source.last_touched)
            return StandupFact(
                source.kind, source.title, source.repo, source.reference, source.type, source.state, day, source.agent
            )
        case Ticket():
            day = local_day(finished_at(source))
            return StandupFact("ticket", source.title, reference=source.key, state=source.state, date=day)
        case CodeReview():
            day = local_day(unix_seconds(source.submitted))
            return replace(_fact_of(source.pull_request), state=source.verdict, date=day)
        case PullRequest():
            day = local_day(unix_seconds(source.review_requested or source.created))
            return StandupFact(
                "review", source.title, source.repository, pull_reference(source), state="awaited", date=day
            )
        case CalendarEvent(kind="out_of_office"):  # the reason for an absence is nobody's news
            return StandupFact("out_of_office", "", date=source.first_day)
        case CalendarEvent():
            return StandupFact("event", source.title, date=source.first_day)
    return source


def links_in(text: str, links: Iterable[Link]) -> list[Link]:
    """Return the links that the text mentions. Two repositories may each have a #12, and then neither is linked."""
    mentioned = [link for link in dict.fromkeys(links) if link.label in text]
    labels = Counter(link.label for link in mentioned)
    return [link for link in mentioned if labels[link.label] == 1]


def only_one(values: Iterable[T]) -> T | None:
    """Return the value that all of them are, or None if they differ or there are none."""
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None
