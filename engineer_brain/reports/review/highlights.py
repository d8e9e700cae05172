"""Writes a review's highlights: the title of each, its impact in the author's words, and why it ranks."""

from engineer_brain.core.clock import local_day
from engineer_brain.core.records.activity import Activity
from engineer_brain.core.templates import Templates
from engineer_brain.core.text.escaping import Link
from engineer_brain.insight.changelogs.entries import Changelogs
from engineer_brain.insight.changes.change import Change, Evidence
from engineer_brain.insight.ranking.accomplishments import Accomplishment
from engineer_brain.insight.ranking.impact import Impact, ImpactFinder
from engineer_brain.insight.ranking.themes import Theme
from engineer_brain.reports.review.items import ItemWriter
from engineer_brain.reports.review.numbers import hashes_of
from engineer_brain.reports.review.phrases import word_detail, word_phrase
from engineer_brain.reports.review.record import Highlight

_LEAST_POINTS_TOLD = 0.2
_TOLD_WITH_ANY_POINTS = ("size", "new_files", "days", "follow_ups")


class HighlightWriter:
    """Writes the highlights among one period's `changes`."""

    def __init__(self, activity: Activity, templates: Templates, changes: list[Change], changelogs: Changelogs) -> None:
        self._activity = activity
        self._templates = templates
        self._changelogs = changelogs
        self._items = ItemWriter(activity, templates)
        self._impacts = ImpactFinder(changes)

    def write(self, theme: Theme) -> Highlight:
        """Return the highlight for a theme that is one accomplishment."""
        work = theme.accomplishment or Accomplishment(theme.changes)
        lead = work.lead
        title = work.annotation.title or word_phrase(self._templates, "heading", theme, False)
        detail = word_detail(self._templates, lead, title)
        links = list(lead.links)
        if work.ticket and work.ticket.key not in [link.label for link in links]:
            links.append(Link(work.ticket.key, work.ticket.url))
        impact = self._impact(work)
        days = [local_day(change.landed_at or change.last_touched) for change in work.changes]
        related = [change for change in theme.named if change is not lead or work.ticket]
        return Highlight(
            title=title,
            text=f"{title} {detail}".strip(),
            detail=detail,
            lead=lead.lead.hash if lead.lead else None,
            commits=hashes_of(work.changes, self._activity),
            links=links,
            reasons=[self._reason(evidence) for evidence in _reasons_told(work)],
            impact=impact.text if impact else None,
            impact_source=impact.source if impact else None,
            impact_prompt=None if impact else word_phrase(self._templates, "impact", theme) or None,
            repos=theme.repos,
            agent=lead.agent,
            since=min(days),
            until=max(days),
            changes=len(work.changes),
            related=[self._items.item(change) for change in related],
        )

    def _impact(self, work: Accomplishment) -> Impact | None:
        if work.annotation.impact:
            return Impact(work.annotation.impact, "user")
        entry = self._changelogs.entry_for(work.lead)
        return self._impacts.quote(work.lead, entry.text if entry else "")

    def _reason(self, evidence: Evidence) -> str:
        return self._templates.phrase("quarterly-highlights.j2", "reason", evidence)


def _reasons_told(work: Accomplishment) -> list[Evidence]:
    """Return the evidence that speaks for an accomplishment, the strongest first."""
    told = []
    if work.is_chosen:
        told.append(Evidence("chosen", 0))
    for evidence in work.evidence:
        if (evidence.reason in _TOLD_WITH_ANY_POINTS and evidence.points > 0) or evidence.points >= _LEAST_POINTS_TOLD:
            told.append(evidence)
    return told
