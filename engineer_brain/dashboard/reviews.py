"""The review of a week, a quarter or a year as HTML, for the served page and the export."""

import re
from dataclasses import dataclass
from functools import partial
from textwrap import dedent
from typing import NamedTuple

from markupsafe import Markup

from engineer_brain.brain.annotations import LONGEST
from engineer_brain.core.errors import BrainError
from engineer_brain.core.records.service_activity import service_titles
from engineer_brain.core.templates import Templates
from engineer_brain.core.text.escaping import styled
from engineer_brain.core.warnings import with_warnings
from engineer_brain.dashboard.prose import as_html
from engineer_brain.dashboard.views import Copy, Views, copy_formats
from engineer_brain.insight.periods import Period, Unit
from engineer_brain.insight.ranking.annotations import pull_key
from engineer_brain.reports.review import weekly
from engineer_brain.reports.review.formats import as_markdown
from engineer_brain.reports.review.record import Figure, Highlight, Review, ReviewGroup

_HIGHLIGHTS_SECTION = re.compile(r"\n## Highlights\n\s*(1\. .*?)(?=\n## |\Z)", re.DOTALL)
_ITEM_NUMBER = re.compile(r"^\d+\. ", re.MULTILINE)


class ShownHighlight(NamedTuple):
    highlight: Highlight
    html: Markup
    reference: str
    """What the `highlight` operation knows it by."""


@dataclass(frozen=True)
class ReviewViews:
    """Renders a review under the list of periods to choose from."""

    views: Views
    unit: Unit
    names: list[str]
    """The periods in that list, the latest first."""

    def whole(self, review: Review, templates: Templates) -> Markup:
        """Return a review in the words of its command, the user's own template included."""
        if isinstance(review, weekly.Weekly):
            formats = copy_formats(partial(weekly.as_text, review, templates))
            opening = None
            items = [_brief(highlight) for highlight in review.highlights]
            body = f"## Update to post\n\n{formats['Markdown'].text}"
        else:
            formats = {"Markdown": Copy(as_markdown(review, templates))}
            items, text = _cut_out_highlights(formats["Markdown"].text, review.highlights)
            start, mark, rest = text.partition("\n## ")
            opening = as_html(start, top=1)
            body = mark + rest
        highlights = []
        for highlight, item, theme in zip(review.highlights, items, review.themes, strict=False):
            highlights.append(ShownHighlight(highlight, as_html(item), highlight.lead or _pull_of(theme)))
        if self.views.live:  # a warning names paths, which stay out of an export
            review = with_warnings(review, templates.warnings)
        return self._sheet(
            review,
            review.numbers,
            formats=formats,
            opening=opening,
            highlights=highlights,
            longest=LONGEST,
            body=as_html(body, top=2, labels=review.repositories),
            warnings=review.warnings,
        )

    def numbers_only(self, review: Review, numbers: list[Figure]) -> Markup:
        """Return these numbers under a review's dates, with none of its words."""
        return self._sheet(review, numbers)

    def failure(self, period: Period | None, error: BrainError) -> Markup:
        """Return why there is no review, with the other periods still to choose from."""
        return self._render(period, message=error.message, fix=error.fix)

    def _sheet(self, review: Review, numbers: list[Figure], **words: object) -> Markup:
        named = {figure.name: figure for figure in numbers}
        has_gaps = bool(review.not_checked or service_titles(review.sources, "failed", "partial"))
        return self._render(review.period, previous=review.previous, numbers=named, has_gaps=has_gaps, **words)

    def _render(self, period: Period | None, **values: object) -> Markup:
        return self.views.render("review", unit=self.unit, names=self.names, period=period, **values)


def _cut_out_highlights(text: str, highlights: list[Highlight]) -> tuple[list[str], str]:
    """Return the Markdown of each highlight, and the review without them.

    A template of the user's may not list them as ours does. Then each gets a brief wording, and the review stays whole.
    """
    section = _HIGHLIGHTS_SECTION.search(text)
    if not section or len(_ITEM_NUMBER.findall(section[1])) != len(highlights):
        return [_brief(highlight) for highlight in highlights], text
    items = []
    for item in _ITEM_NUMBER.split(section[1])[1:]:
        first_line, _, others = item.partition("\n")
        items.append(f"{first_line}\n{dedent(others)}")
    return items, text.replace(section[0], "", 1)


def _brief(highlight: Highlight) -> str:
    line = f"**{styled(highlight.title, 'markdown')}** {styled(highlight.detail, 'markdown', highlight.links)}"
    if highlight.impact:
        line += f"\n- {styled(highlight.impact, 'markdown')}"
    return line


def _pull_of(theme: ReviewGroup) -> str:
    """Return the name of the pull request that leads a theme. It is for work that no clone shows."""
    lead = [*theme.named, *theme.counted][0]
    return pull_key(lead.repo, lead.number or 0)
