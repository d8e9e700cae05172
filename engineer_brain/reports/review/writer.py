"""Puts a review together: groups the period's changes, has each worded, and attaches the facts behind it."""

from collections import Counter
from dataclasses import replace
from itertools import zip_longest

from engineer_brain.brain.annotations import read_annotations
from engineer_brain.core.clock import DAY, local_day
from engineer_brain.core.records.activity import Activity
from engineer_brain.core.records.service_activity import finished_at, pull_reference, unix_seconds
from engineer_brain.core.settings.schema import Settings
from engineer_brain.core.templates import Templates
from engineer_brain.core.text.escaping import Link
from engineer_brain.core.workspace import Workspace
from engineer_brain.insight.changelogs.entries import Changelogs
from engineer_brain.insight.changes.change import Change, by_repo, repos_of, weightiest_first
from engineer_brain.insight.changes.grouping import changes_in_flight
from engineer_brain.insight.changes.landed import landed_changes
from engineer_brain.insight.changes.weights import with_changelog_rank
from engineer_brain.insight.expertise.milestones import Milestone, milestones_in
from engineer_brain.insight.periods import Period
from engineer_brain.insight.ranking.accomplishments import accomplishments_of, choose_highlights
from engineer_brain.insight.ranking.annotations import Annotation, Annotations, annotate
from engineer_brain.insight.ranking.reviewed import rank_reviews
from engineer_brain.insight.ranking.themes import Theme, themes_of
from engineer_brain.reports.review.captured import apply_captures, read_review_notes
from engineer_brain.reports.review.highlights import HighlightWriter
from engineer_brain.reports.review.items import ItemWriter
from engineer_brain.reports.review.numbers import (
    COLLABORATION,
    compare_counts,
    count_period,
    is_own_work,
    of_kind,
    uncounted_line_warnings,
)
from engineer_brain.reports.review.phrases import word_detail, word_phrase
from engineer_brain.reports.review.record import (
    FinishedTicket,
    Growth,
    Highlight,
    Review,
    ReviewedPull,
    ReviewGroup,
    ReviewItem,
)

_NAMED_RELEASES = 6
_NAMED_COLLABORATIONS = 3


class ReviewWriter:
    """Writes the review of one period from an activity that covers the whole history."""

    def __init__(
        self,
        activity: Activity,
        templates: Templates,
        settings: Settings,
        period: Period,
        changelogs: Changelogs | None = None,
    ) -> None:
        self._activity = activity
        self._changelogs = changelogs or Changelogs()
        self._templates = templates
        self._settings = settings
        self._period = period
        self._window = period.window(activity.window.until)
        self._items = ItemWriter(activity, templates)

    def write(self, previous: Period, goals: list[str], workspace: Workspace) -> Review:
        """Return the review, with its numbers beside those of `previous`."""
        activity = self._activity
        window = self._window
        previous_window = previous.window(activity.window.until)
        notes = read_review_notes(workspace, window)
        annotations, annotation_warnings = read_annotations(workspace)
        changes = landed_changes(activity, window, self._settings.fiscal_year_start)
        changes, captured = apply_captures([self._with_changelog(change) for change in changes], notes, window)
        changes = annotate(changes, annotations)
        work = [change for change in changes if is_own_work(change) or change.agent]
        accomplishments = accomplishments_of(work, annotations)
        themes = themes_of(accomplishments, choose_highlights(accomplishments))
        highlight_writer = HighlightWriter(activity, self._templates, work, self._changelogs)
        highlights = [highlight_writer.write(theme) for theme in themes if theme.is_highlight]
        name_repos = len(repos_of(changes)) > 1

        previous_changes = landed_changes(activity, previous_window, self._settings.fiscal_year_start)
        numbers = compare_counts(
            count_period(activity, window, changes), count_period(activity, previous_window, previous_changes)
        )
        line_warnings = uncounted_line_warnings(activity, window, previous_window)
        return Review(
            name=activity.name,
            period=self._period,
            previous=previous,
            repositories=repos_of(work),
            highlights=highlights,
            themes=[self._theme(*pair, annotations, name_repos) for pair in zip_longest(themes, highlights)],
            releases=self._releases(changes),
            numbers=numbers,
            growth=[self._growth(milestone) for milestone in milestones_in(activity, window, self._settings)],
            collaboration=self._collaboration(changes),
            in_flight=self._in_flight(annotations),
            goals=goals,
            sources=activity.sources,
            not_checked=activity.unchecked_in_team,
            warnings=activity.warnings + line_warnings + notes.warnings + annotation_warnings,
            reviews=self._reviews(),
            tickets=self._tickets(work),
            wins=notes.wins,
            learnings=notes.learnings,
            captured=captured,
        )

    def _with_changelog(self, change: Change) -> Change:
        if entry := self._changelogs.entry_for(change):
            return with_changelog_rank(change, entry.rank)
        return change

    def _theme(
        self, theme: Theme, highlight: Highlight | None, annotations: Annotations, name_repos: bool
    ) -> ReviewGroup:
        title = self._word("heading", theme, name_repos)
        said = annotations.of_theme(title) or Annotation()
        if theme.accomplishment:
            said = theme.accomplishment.annotation
        topic = None if theme.kind == "project" else theme.label or theme.kind
        group = self._items.group(theme.kind, said.title or title, theme.changes, theme.named, topic)
        if not theme.accomplishment:
            return replace(group, label=theme.label, stated_impact=said.impact)
        group = replace(group, label=theme.label, detail=word_detail(self._templates, theme.changes[0], group.title))
        if not highlight:
            return group
        question = theme.impact_question if highlight.impact_prompt else None
        return replace(group, highlighted=True, impact=question, impact_prompt=highlight.impact_prompt)

    def _releases(self, changes: list[Change]) -> list[ReviewGroup]:
        """Return the releases of each repository, the latest first."""
        latest_first = sorted(of_kind(changes, "release"), key=lambda change: -change.started)
        groups = []
        for repo, releases in by_repo(latest_first).items():
            groups.append(self._items.group("release", repo, releases, releases[:_NAMED_RELEASES]))
        return groups

    def _collaboration(self, landed: list[Change]) -> list[ReviewGroup]:
        """Return a group for each kind of collaboration. It names no title twice, and no directed work."""
        groups = []
        for kind in COLLABORATION:
            changes = [change for change in of_kind(landed, kind) if not change.agent]
            if not changes:
                continue
            by_title: dict[str, Change] = {}
            for change in changes:
                by_title.setdefault(change.title, change)
            named = list(by_title.values())[:_NAMED_COLLABORATIONS]
            groups.append(self._items.group(kind, self._word("collaboration", kind, changes), changes, named))
        return groups

    def _in_flight(self, annotations: Annotations) -> list[ReviewItem]:
        """Return unmerged work that was begun by the period's end, and not left idle for `recent_days` before it."""
        days_since_end = (self._activity.window.end - self._window.end) // DAY
        unmerged = changes_in_flight(self._activity, days_since_end + self._settings.thresholds.recent_days)
        items = []
        for change in annotate(weightiest_first(unmerged), annotations):
            if change.started <= self._window.end:
                items.append(self._items.item(change))
        return items

    def _reviews(self) -> list[ReviewedPull]:
        given = self._activity.outside.reviewed(self._window)
        ranks = rank_reviews(given, self._activity)
        reviews = []
        for review in given:
            pull = review.pull_request
            day = local_day(unix_seconds(review.submitted))
            link = Link(pull_reference(pull), pull.url)
            reviews.append(
                ReviewedPull(
                    pull.repository, pull.number, pull.title, pull.author, review.verdict, day, link, ranks[review]
                )
            )
        return reviews

    def _tickets(self, work: list[Change]) -> list[FinishedTicket]:
        citations = Counter[str]()
        for change in work:
            citations.update(change.tickets)
        tickets = []
        for ticket in self._activity.outside.finished(self._window):
            day = local_day(finished_at(ticket))
            link = Link(ticket.key, ticket.url)
            tickets.append(FinishedTicket(ticket.key, ticket.title, day, link, citations[ticket.key]))
        return tickets

    def _growth(self, milestone: Milestone) -> Growth:
        return Growth(
            text=self._word("growth", milestone),
            name=milestone.topic.name,
            kind=milestone.topic.kind,
            step=milestone.step,
            commits=[commit.hash for commit in milestone.commits],
            earlier_commits=milestone.earlier,
        )

    def _word(self, macro: str, *args: object) -> str:
        return word_phrase(self._templates, macro, *args)
