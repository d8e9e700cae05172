"""Decides what `standup.j2` shows, and renders it. The template calls these functions, and only words their answers."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime
from typing import TYPE_CHECKING, Literal, NamedTuple

from engineer_brain.brain.aliases import addresses_in
from engineer_brain.core.records.findings import CalendarEvent, CodeReview, PullRequest, Ticket
from engineer_brain.core.records.service_activity import PullKey, service_titles
from engineer_brain.core.services import HOSTS, TRACKERS
from engineer_brain.core.templates import Templates, template_function
from engineer_brain.core.text.escaping import Style
from engineer_brain.insight.changes.facts import Shortlist, distinct_names, fitting_titles, shortlist

if TYPE_CHECKING:
    from engineer_brain.reports.standup.record import Standup, StandupItem

ReviewOutcome = Literal["merged", "approved", "changes_requested", "commented", "credited"]
DoneHeading = Literal["since", "last_active_day", "last_work_found"]
NoWork = Literal["not_checked", "none_where_checked", "none"]

_TEMPLATE = "standup.j2"
_STATUSES = ("ok", "partial", "failed")
_NAMED_TICKETS = 3
_NAMED_EVENTS = 4
_TITLE_WIDTH = 130
_PULLS_WIDTH = 200  # characters of all the titles in the line


def render(standup: "Standup", templates: Templates, style: Style = "markdown") -> str:
    """Return the whole standup as text."""
    services = {}
    work_services = {}
    for status in _STATUSES:
        services[status] = service_titles(standup.sources, status)
        work_services[status] = service_titles(standup.sources, status, among=HOSTS + TRACKERS)
    return templates.render(
        _TEMPLATE,
        standup=standup,
        style=style,
        name_repos=_must_name_repos(standup),
        services=services,
        work_services=work_services,
    )


def word_line(templates: Templates, macro: str, *args: object) -> str:
    """Return the line that one of the template's macros words."""
    return templates.phrase(_TEMPLATE, macro, *args)


def _must_name_repos(standup: "Standup") -> bool:
    """Return whether there are several clones, or work in a repository that is not cloned and goes by owner/name."""
    items = (*standup.done, *standup.planned, *standup.blockers)
    return standup.repos > 1 or any("/" in (item.repo or "") for item in items)


@template_function
def leading_repo(item: "StandupItem", name_repos: bool) -> str | None:
    """Return the repository that stands in front of a line. A ticket's line needs none."""
    return item.repo if name_repos and not item.ticket else None


class StandupLayout(NamedTuple):
    """What stands around a standup's lines."""

    done_heading: DoneHeading
    name_year: bool
    """Whether the standup starts in another year."""
    no_work: NoWork
    """Why Done is empty, if it is."""
    answered: list[str]
    """The code hosts and trackers that answered, in full or in part."""
    unchecked: list[str]
    """The services and repositories that could not be read in full."""
    from_earlier_answers: list[str]
    """The services that were not asked, as the run is offline."""
    likely_aliases: list[str]
    """The addresses under which the work may be, if Done is empty."""


@template_function
def standup_layout(
    standup: "Standup", services: Mapping[str, list[str]], work_services: Mapping[str, list[str]]
) -> StandupLayout:
    """Return what stands around the lines. The mappings hold the services' titles by status."""
    unchecked = list(services["failed"])
    from_earlier_answers = []
    if standup.offline:
        from_earlier_answers = services["partial"]
    else:
        unchecked += services["partial"]
    return StandupLayout(
        done_heading=_done_heading(standup, all_answered=not work_services["failed"] and not work_services["partial"]),
        name_year=standup.since.year != standup.date.year,
        no_work=_why_no_work(standup),
        answered=work_services["ok"] + work_services["partial"],
        unchecked=unchecked + standup.not_checked,
        from_earlier_answers=from_earlier_answers,
        likely_aliases=addresses_in(standup.warnings, "likely_alias"),
    )


def _done_heading(standup: "Standup", *, all_answered: bool) -> DoneHeading:
    """Return what the first day is. It is only known to be the last active one if every source answered."""
    if not standup.away:
        return "since"
    return "last_active_day" if all_answered and not standup.not_checked else "last_work_found"


def _why_no_work(standup: "Standup") -> NoWork:
    if standup.sources["git"] == "failed":
        return "not_checked"
    return "none_where_checked" if standup.not_checked else "none"


class PullList(NamedTuple):
    """Other people's pull requests that share a line."""

    shown: Sequence[PullRequest]
    more: int
    name_repos: bool
    width: int
    """The room for each title, in characters."""


@template_function
def list_pulls(pulls: Sequence[PullRequest]) -> PullList:
    """Return the pull requests that the line names, and how it names them."""
    shown, rest = shortlist(pulls, fitting_titles([pull.title for pull in pulls], _PULLS_WIDTH))
    name_repos = len(distinct_names(pull.repository for pull in pulls)) > 1
    return PullList(shown, len(rest), name_repos, _TITLE_WIDTH)


@template_function
def review_outcome(review: CodeReview, merged: Collection[PullKey]) -> ReviewOutcome:
    """Return "merged" if the user `merged` its pull request, else its verdict. A trailer credits, and gives none."""
    pull = review.pull_request
    if pull.number and (pull.repository, pull.number) in merged:
        return "merged"
    return "credited" if pull.source == "git" else review.verdict


class ReviewSummary(NamedTuple):
    """What holds for all the reviews of a line."""

    all_merged: bool
    """Whether there are several, and the user merged each."""
    all_pulls: bool
    """Whether each is known to be of a pull request."""


@template_function
def review_summary(reviews: Sequence[CodeReview], merged: Collection[PullKey]) -> ReviewSummary:
    """Return what the line can say once, for all of its reviews."""
    return ReviewSummary(
        all_merged=1 < len(reviews) == len(merged),
        all_pulls=all(review.pull_request.number for review in reviews),
    )


@template_function
def list_tickets(tickets: Sequence[Ticket]) -> Shortlist[Ticket]:
    """Return the tickets that a shared line gives with their titles, and those that it gives by key."""
    return shortlist(tickets, _NAMED_TICKETS)


@template_function
def list_events(events: Sequence[CalendarEvent]) -> Shortlist[CalendarEvent]:
    """Return the events that a shared line names, and those that it counts."""
    return shortlist(events, _NAMED_EVENTS)


class EventTiming(NamedTuple):
    """When an event is. It is told with its last day, its time, or neither."""

    has_begun: bool
    """Whether it begins today, or began earlier."""
    last_day: date | None = None
    start: datetime | None = None


@template_function
def event_timing(event: CalendarEvent, today: date) -> EventTiming:
    """Return the last day of an event that has further days to come, else its time. An absence has no time."""
    has_begun = event.first_day <= today
    if event.last_day > max(event.first_day, today):
        return EventTiming(has_begun, last_day=event.last_day)
    if event.kind == "out_of_office":
        return EventTiming(has_begun)
    return EventTiming(has_begun, start=event.start)
