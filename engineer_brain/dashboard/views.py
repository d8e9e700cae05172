"""Overview and Expertise as HTML. The served page and the export both come from here."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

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
    from engineer_brain.operations.claims import ExpertiseClaims
    from engineer_brain.operations.survey import Overview

KINDS = ("skill", "area", "repo")
STANDINGS = ("strong", "growing", "exposure", "dormant")


class Copy(NamedTuple):
    """What one choice of format puts on the clipboard."""

    text: str
    html: str = ""


def copy_formats(write: Callable[[Style], str]) -> dict[str, Copy]:
    """Return a report in each format to copy. Slack's own syntax is for its API, so its editor gets rich text."""
    markdown = write("markdown").strip()
    plain = write("plain").strip()
    return {"Markdown": Copy(markdown), "Slack": Copy(plain, str(as_html(markdown))), "Plain text": Copy(plain)}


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
        formats = copy_formats(partial(render_standup, standup, templates))
        repos = {item.repo for item in (*standup.done, *standup.planned, *standup.blockers) if item.repo}
        if self.live:  # a warning names paths, which stay out of an export
            standup = with_warnings(standup, templates.warnings)
        body = as_html(formats["Markdown"].text, top=3, labels=repos)
        return self.render("standup", it=standup, formats=formats, body=body)

    def history(self, overview: "Overview") -> Markup:
        from engineer_brain.insight.trends import velocity

        return self.render("history", it=overview, velocity=velocity)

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
            conventions={repo: as_html(text) for repo, text in claims.conventions.items()},
        )

    def evidence(
        self,
        claims: "ExpertiseClaims",
        claim: "ExpertiseClaim",
        commits: "list[Citation]",
        set_aside: dict[str, int],
        answer: "TopicAnswer | None" = None,
    ) -> Markup:
        """Return what one claim rests on."""
        added = []
        total = 0
        for step in claim.steps:
            added.append(step.commits - total)
            total = step.commits
        return self.render(
            "evidence", it=claims, claim=claim, commits=commits, set_aside=set_aside, answer=answer, added=added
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
