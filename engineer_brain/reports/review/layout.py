"""Decides what a review's page shows. `quarterly.md.j2` calls these functions, and only words it."""

from collections import Counter
from typing import Literal, NamedTuple

from engineer_brain.brain.aliases import addresses_in
from engineer_brain.core.records.service_activity import service_titles
from engineer_brain.core.templates import template_function
from engineer_brain.insight.changes.facts import Shortlist, distinct_names, shortlist
from engineer_brain.insight.periods import Period
from engineer_brain.notes.highlights import NotedHighlight
from engineer_brain.reports.review.record import (
    Figure,
    FinishedTicket,
    Growth,
    Highlight,
    Review,
    ReviewedPull,
    ReviewGroup,
    ReviewItem,
)

_CHANGES_WORTH_COUNTING = 4
_NAMED_CAPTURES = 10
_NAMED_TICKETS = 10
_NAMED_GROWTH = 4
_NAMED_LEARNINGS = 8
_NAMED_REVIEWS = 3
_NAMED_IN_FLIGHT = 5
_GIT_FIGURES = ("changes", "commits", "repositories", "lines_added", "lines_deleted")


def unanswered_services(review: Review) -> list[str]:
    """Return the titles of the services that gave no answer, or only a part of one."""
    return service_titles(review.sources, "failed", "partial")


class ReviewsGiven(NamedTuple):
    """The user's reviews of other people's pull requests, in short."""

    total: int
    authors: int
    repos: list[str]
    """Their repositories, the most reviewed first."""
    examples: list[ReviewedPull]

    @property
    def examples_are(self) -> Literal["none", "some", "all"]:
        if not self.examples:
            return "none"
        return "some" if len(self.examples) < self.total else "all"

    @property
    def spans_repos(self) -> bool:
        return len(self.repos) > 1


class ReviewLayout(NamedTuple):
    """Which parts of a review its page names, counts and leaves out."""

    name_repos: bool
    """Whether the review is about several repositories."""
    totals: dict[str, int | None]
    """The period's numbers, by name."""
    has_own_work: bool
    directed: int
    """How many changes coding agents wrote under the user's direction."""
    projects: list[ReviewGroup]
    """The themes that are one piece of work, and no highlight."""
    tail: list[ReviewGroup]
    """The themes of unrelated changes."""
    captured: Shortlist[NotedHighlight]
    no_themes: Literal["not_checked", "nothing_landed"] | None
    """Why there are no accomplishments, if that needs saying."""
    likely_aliases: list[str]
    """The addresses under which they may be."""
    tickets: Shortlist[FinishedTicket]
    """The completed tickets that no accomplishment names."""
    tickets_are: Literal["all", "others"]
    figures: list[Figure]
    growth: Shortlist[Growth]
    learnings: Shortlist[NotedHighlight]
    """The latest learnings, and the earlier ones."""
    reviews: ReviewsGiven | None
    in_flight: Shortlist[ReviewItem]


@template_function
def review_layout(review: Review, has_host: bool, has_tracker: bool) -> ReviewLayout:
    """Return what the page shows. The flags say whether a code host and a tracker are connected."""
    items = []
    for theme in review.themes:
        items += theme.all_items
    directed = sum(item.agent is not None for item in items)
    likely_aliases = addresses_in(review.warnings, "likely_alias")
    below = [theme for theme in review.themes if not theme.highlighted]
    tickets = [ticket for ticket in review.tickets if not ticket.changes]
    return ReviewLayout(
        name_repos=_spans_repos(review),
        totals={figure.name: figure.value for figure in review.numbers},
        has_own_work=directed < len(items),
        directed=directed,
        projects=[theme for theme in below if theme.kind in ("ticket", "project")],
        tail=[theme for theme in below if theme.kind not in ("ticket", "project")],
        captured=Shortlist(review.captured[-_NAMED_CAPTURES:], review.captured[:-_NAMED_CAPTURES]),
        no_themes=_why_no_themes(review, likely_aliases),
        likely_aliases=likely_aliases,
        tickets=shortlist(tickets, _NAMED_TICKETS),
        tickets_are="others" if len(tickets) < len(review.tickets) else "all",
        figures=_shown_figures(review.numbers, has_host=has_host, has_tracker=has_tracker),
        growth=shortlist(review.growth, _NAMED_GROWTH),
        learnings=Shortlist(review.learnings[-_NAMED_LEARNINGS:], review.learnings[:-_NAMED_LEARNINGS]),
        reviews=_reviews_given(review),
        in_flight=shortlist(review.in_flight, _NAMED_IN_FLIGHT),
    )


def _why_no_themes(review: Review, likely_aliases: list[str]) -> Literal["not_checked", "nothing_landed"] | None:
    """Return why a review has no work of the user's own. Someone whose work was reviewing is not told so."""
    if review.themes:
        return None
    if review.sources["git"] == "failed":
        return "not_checked"
    return "nothing_landed" if likely_aliases or not review.reviews else None


def _spans_repos(review: Review) -> bool:
    repos = list(review.repositories)
    for group in (*review.collaboration, *review.releases):
        repos += group.repos
    for item in review.in_flight:
        repos.append(item.repo)
    return len(distinct_names(repos)) > 1


def _shown_figures(figures: list[Figure], *, has_host: bool, has_tracker: bool) -> list[Figure]:
    """Return the main figures of git and of each connected service, and any other that is not zero in both periods."""
    always = set(_GIT_FIGURES)
    if has_host:
        always |= {"pull_requests", "reviews"}
    if has_tracker:
        always.add("tickets")
    shown = []
    for figure in figures:
        if figure.name in always or figure.value or figure.previous:
            shown.append(figure)
    return shown


def _reviews_given(review: Review) -> ReviewsGiven | None:
    """Return the reviews in short. A pull request that the page names as a collaboration is no example."""
    if not review.reviews:
        return None
    named_urls: set[str] = set()
    for group in review.collaboration:
        for item in group.named:
            named_urls.update(link.url for link in item.links)
    examples = [pull for pull in review.reviews if not pull.link.url or pull.link.url not in named_urls]
    # Those that asked for changes took the most thought.
    examples.sort(key=lambda pull: (pull.verdict != "changes_requested", pull.rank))
    by_repo = Counter(pull.repo for pull in review.reviews)
    return ReviewsGiven(
        total=len(review.reviews),
        authors=len(distinct_names(pull.author for pull in review.reviews)),
        repos=[repo for repo, _ in by_repo.most_common()],
        examples=examples[:_NAMED_REVIEWS],
    )


@template_function
def tells_extent(highlight: Highlight) -> bool:
    """Return whether a highlight has enough behind it for a line on its changes."""
    return bool(highlight.related) or highlight.changes >= _CHANGES_WORTH_COUNTING


@template_function
def is_cut_short(period: Period) -> bool:
    """Return whether the period covers only the first days of its week, quarter or year."""
    return period.days < period.full_days


@template_function
def says_it_was_learned(learning: NotedHighlight) -> bool:
    """Return whether a learning's own words start with "Learned" or "TIL", so that it needs no label."""
    return learning.text.lower().startswith(("learn", "til "))
