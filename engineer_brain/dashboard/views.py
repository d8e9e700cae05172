"""Overview, Expertise and Review as HTML. The served page and the export both come from here."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, get_args

from markupsafe import Markup

from engineer_brain.core.templates import Templates
from engineer_brain.core.text.escaping import Style
from engineer_brain.core.warnings import with_warnings
from engineer_brain.dashboard.page import render
from engineer_brain.dashboard.prose import as_html
from engineer_brain.reports.standup.layout import render as render_standup
from engineer_brain.reports.standup.record import Standup

if TYPE_CHECKING:
    from engineer_brain.insight.expertise.claims import Citation, ExpertiseClaim
    from engineer_brain.insight.expertise.explanation import TopicAnswer
    from engineer_brain.insight.periods import Period
    from engineer_brain.operations.claims import ExpertiseClaims
    from engineer_brain.operations.survey import Overview
    from engineer_brain.reports.review.record import Figure, Review

KINDS = ("skill", "area", "repo")
STANDINGS = ("strong", "growing", "exposure", "dormant")


@dataclass(frozen=True)
class Views:
    """Renders results for one kind of page."""

    live: bool
    """Whether the page is served, and so can ask for more. If not, it is an export."""
    sample: bool = False
    anonymous: bool = False

    def render(self, template: str, /, **values: object) -> Markup:
        return render(template, live=self.live, sample=self.sample, anonymous=self.anonymous, **values)

    def overview(self, today: date, standup: Markup | None = None, history: Markup | None = None) -> Markup:
        """Return the first view. A part that is not given is fetched by the page."""
        return self.render("overview", today=today, standup=standup, history=history)

    def standup(self, standup: Standup, templates: Templates) -> Markup:
        texts = {style: render_standup(standup, templates, style).strip() for style in get_args(Style)}
        repos = {item.repo for item in (*standup.done, *standup.planned, *standup.blockers) if item.repo}
        if self.live:  # a warning names paths, which stay out of an export
            standup = with_warnings(standup, templates.warnings)
        return self.render("standup", it=standup, texts=texts, body=as_html(texts["markdown"], top=3, labels=repos))

    def history(self, overview: "Overview") -> Markup:
        return self.render("history", it=overview)

    def expertise(self, claims: "ExpertiseClaims", kind: str) -> Markup:
        """Return the claims of one kind, grouped by standing, with a chart of the standings over time."""
        shown = [claim for claim in claims.claims if claim.entry.kind == kind]
        groups = {}
        for standing in STANDINGS:
            groups[standing] = [claim for claim in shown if claim.standing == standing]
        return self.render(
            "expertise",
            it=claims,
            kind=kind,
            totals=Counter(claim.entry.kind for claim in claims.claims),
            groups=groups,
            columns=[_count_standings(shown, checkpoint) for checkpoint in range(len(claims.checkpoints))],
            moves=_latest_moves(shown),
        )

    def evidence(
        self,
        claims: "ExpertiseClaims",
        claim: "ExpertiseClaim",
        commits: "list[Citation]",
        answer: "TopicAnswer | None" = None,
    ) -> Markup:
        """Return what one claim rests on."""
        added = []
        total = 0
        for step in claim.steps:
            added.append(step.commits - total)
            total = step.commits
        return self.render("evidence", it=claims, claim=claim, commits=commits, answer=answer, added=added)

    def review(self, review: "Review", templates: Templates, quarters: list[str]) -> Markup:
        """Return a review in the words of `quarterly`, the user's own template included."""
        from engineer_brain.reports.review.formats import as_markdown

        text = as_markdown(review, templates)
        if self.live:
            review = with_warnings(review, templates.warnings)
        opening, mark, rest = text.partition("\n## ")
        return self.render(
            "review",
            period=review.period,
            previous=review.previous,
            numbers={figure.name: figure for figure in review.numbers},
            quarters=quarters,
            text=text,
            opening=as_html(opening, top=1),
            body=as_html(mark + rest, top=2, labels=review.repositories),
            warnings=review.warnings,
        )

    def review_numbers(
        self, period: "Period", previous: "Period", numbers: "list[Figure]", quarters: list[str], *, whole: bool
    ) -> Markup:
        """Return a review without its words. `whole` says that every source answered."""
        named = {figure.name: figure for figure in numbers}
        return self.render(
            "review", period=period, previous=previous, numbers=named, quarters=quarters, text=None, whole=whole
        )


def _count_standings(claims: "list[ExpertiseClaim]", checkpoint: int) -> dict[str, int]:
    counts: Counter[str | None] = Counter(claim.steps[checkpoint].standing for claim in claims)
    return {standing: counts[standing] for standing in STANDINGS}


def _latest_moves(claims: "list[ExpertiseClaim]") -> "list[tuple[int, ExpertiseClaim]]":
    """Return each claim whose standing has changed, after the checkpoint at which it last did. The latest is first."""
    moves = []
    for claim in claims:
        if not claim.entry.first_used:
            continue
        for checkpoint in reversed(range(1, len(claim.steps))):
            if claim.steps[checkpoint].standing != claim.steps[checkpoint - 1].standing:
                moves.append((checkpoint, claim))
                break
    return sorted(moves, key=lambda move: -move[0])
