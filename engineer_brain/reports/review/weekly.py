"""A weekly update: a review with what comes next. `weekly.j2` only words what `weekly_layout` decides."""

from dataclasses import dataclass
from typing import NamedTuple

from engineer_brain.core.templates import Templates
from engineer_brain.core.text.escaping import Link, Style
from engineer_brain.insight.changes.facts import Shortlist, distinct_names, shortlist
from engineer_brain.notes.highlights import NotedHighlight
from engineer_brain.reports.review.layout import ReviewsGiven, review_layout, unanswered_services
from engineer_brain.reports.review.record import FinishedTicket, Review, ReviewItem
from engineer_brain.reports.standup.record import StandupItem

_SHIPPED_LINES = 5
_NAMED_IN_FLIGHT = 4
_NAMED_TICKETS = 3
_NAMED_NOTES = 5
_NAMED_REVIEWS = 2


@dataclass(frozen=True, kw_only=True)
class Weekly(Review):
    """The record that `weekly --json` prints."""

    planned: list[StandupItem]
    """As in today's standup. Empty for a period that ended over a week ago."""
    blockers: list[StandupItem]


class ShippedLine(NamedTuple):
    """A highlight, or a lone change."""

    title: str
    lead: ReviewItem
    links: list[Link]
    changes: int = 1
    impact: str | None = None
    """The user's own statement. One that is quoted from a commit would make the update too long."""
    upkeep: str | None = None
    """The type of a lone change that is no work on the product, unless its title says so."""

    @property
    def references(self) -> list[str]:
        """Its pull request and its first ticket or, without these, its best link; less what its title names."""
        names = [self.lead.reference, *self.lead.tickets[:1]]
        if not any(names) and self.links:
            names = [self.links[0].label]
        return [name for name in names if name and name not in self.title.replace(":", " ").split()]


class WeeklyLayout(NamedTuple):
    """What the update names and counts. A section with nothing in it is left out."""

    name_repos: bool
    shipped: list[ShippedLine]
    more_shipped: int
    """How many landed changes are in none of those lines."""
    tickets: Shortlist[FinishedTicket]
    """The completed tickets that no change names."""
    notes: Shortlist[NotedHighlight]
    """Wins and captured work: the latest few, and the earlier ones."""
    reviews: ReviewsGiven | None
    in_flight: Shortlist[ReviewItem]
    planned: list[StandupItem]
    unchecked: list[str]


def as_text(weekly: Weekly, templates: Templates, style: Style) -> str:
    """Return the update, ready to paste."""
    return templates.render("weekly.j2", it=weekly, layout=weekly_layout(weekly), style=style)


def weekly_layout(weekly: Weekly) -> WeeklyLayout:
    """Return what the update shows."""
    in_flight = [item for item in weekly.in_flight if item.date >= weekly.period.since]
    notes = [*weekly.wins, *reversed(weekly.captured)]
    shipped, more_shipped = _shipped(weekly)
    return WeeklyLayout(
        name_repos=_spans_repos(weekly),
        shipped=shipped,
        more_shipped=more_shipped,
        tickets=shortlist([ticket for ticket in weekly.tickets if not ticket.changes], _NAMED_TICKETS),
        notes=shortlist(notes, _NAMED_NOTES),
        reviews=_reviews_given(weekly),
        in_flight=shortlist(in_flight, _NAMED_IN_FLIGHT),
        planned=[item for item in weekly.planned if _adds_to(item, in_flight)],
        unchecked=unanswered_services(weekly) + weekly.not_checked,
    )


def _shipped(weekly: Weekly) -> tuple[list[ShippedLine], int]:
    """Return the lines of the highlights and, while there is room, of other changes; then the number of the rest."""
    lines = []
    for highlight, theme in zip(weekly.highlights, weekly.themes, strict=False):
        items = [*theme.named, *theme.counted]
        lead = next((item for item in items if highlight.lead in item.commits), items[0])
        impact = highlight.impact if highlight.impact_source == "user" else None
        lines.append(ShippedLine(highlight.title, lead, highlight.links, highlight.changes, impact))
    named: list[ReviewItem] = []
    counted: list[ReviewItem] = []
    for theme in weekly.themes[len(lines) :]:
        named += theme.named
        counted += theme.counted
    others = named + counted
    room = max(0, _SHIPPED_LINES - len(lines))
    if len(others) == room + 1:  # "1 more" would take the line that could name it
        room += 1
    for item in others[:room]:
        title = f"{item.scope}: {item.title}" if item.scope and item.scope not in item.title else item.title
        lines.append(ShippedLine(title, item, item.links, upkeep=_upkeep_type(item.type, title)))
    return lines, len(others[room:])


def _upkeep_type(type: str | None, title: str) -> str | None:
    """Return the type of a change to CI, the build, docs or tests, which its title alone would pass off as more."""
    if type not in ("ci", "build", "docs", "test"):
        return None
    is_said = any(word.startswith(type.removesuffix("s")) for word in title.lower().split())
    return None if is_said else type


def _reviews_given(weekly: Weekly) -> ReviewsGiven | None:
    given = review_layout(weekly, has_host=False, has_tracker=False).reviews
    if not given:
        return None
    return given._replace(examples=given.examples[:_NAMED_REVIEWS])


def _adds_to(plan: StandupItem, in_flight: list[ReviewItem]) -> bool:
    """Return whether a plan says more than that the work in flight goes on. Uncommitted files are only a day's news."""
    if plan.kind == "uncommitted":
        return False
    if plan.captured or plan.next_step not in (None, "continue") or not plan.commits:
        return True
    return not any(set(plan.commits).intersection(item.commits) for item in in_flight)


def _spans_repos(weekly: Weekly) -> bool:
    repos = list(weekly.repositories)
    for group in weekly.releases:
        repos += group.repos
    repos += [item.repo for item in weekly.in_flight]
    repos += [item.repo for item in (*weekly.planned, *weekly.blockers) if item.repo]
    return len(distinct_names(repos)) > 1
