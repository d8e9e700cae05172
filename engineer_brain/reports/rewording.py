"""Finds the lines of a report that a model may reword, and puts other words in their place.

It changes the report's record, so every format and every user's template shows the new words.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, TypeVar

from engineer_brain.insight.grounding import Fault, rewording_fault
from engineer_brain.reports.review.layout import review_layout
from engineer_brain.reports.review.record import Highlight, Review, ReviewGroup, ReviewItem
from engineer_brain.reports.review.weekly import Weekly, weekly_layout
from engineer_brain.reports.standup.record import Standup, StandupItem

Status = Literal["done", "in progress", "planned", "blocked"]
Report = Standup | Review
ReviewT = TypeVar("ReviewT", bound=Review)

_ASIDE = re.compile(r" (\((?:[^()]|\(\))*\))")
_LANDED = ("landed", "merged", "shipped")
_NEVER_REWORDED = ("events", "events_attended", "captured")
_TITLE_WIDTH = 120  # the weekly update cuts a longer one
_MOST_GROWTH = 30  # characters


class Line(NamedTuple):
    """The words of one line. Its references and its state, if they close it in brackets, are no part of them."""

    text: str
    status: Status

    def fault_in(self, wording: str) -> Fault | None:
        """Return why `wording` cannot take this line's place, or None if it can.

        A line about several changes has brackets for each. They must stay, and each must follow its own change.
        """
        if len(wording) > max(_TITLE_WIDTH, len(self.text) + _MOST_GROWTH):
            return "added"
        before, after = _ASIDE.split(self.text), _ASIDE.split(wording)
        if before[1::2] != after[1::2]:
            return "added" if len(after) > len(before) else "dropped"
        for original, clause in zip(before[::2], after[::2], strict=True):
            if fault := rewording_fault(clause, original, finished=self.status == "done"):
                return fault
        return None


Reword = Callable[[Line, Sequence[str]], str]
"""Returns the words for a line about some repositories."""


def reworded(report: Report, reword: Reword) -> Report:
    """Return the report with each line about the user's work as `reword` has it. It gets the most important first."""
    walker = _Walker(reword)
    if isinstance(report, Standup):
        return replace(
            report,
            done=walker.standup_items(report.done, "done"),
            planned=walker.standup_items(report.planned, "planned"),
            blockers=walker.standup_items(report.blockers, "blocked"),
        )
    if isinstance(report, Weekly):
        return walker.weekly(report)
    in_flight = review_layout(report, has_host=False, has_tracker=False).in_flight.shown
    named = [item for theme in report.themes for item in theme.named]
    return walker.review(report, [*in_flight, *named])


class _Walker:
    """Rebuilds the parts of a report."""

    def __init__(self, reword: Reword) -> None:
        self._reword = reword

    def weekly(self, update: Weekly) -> Weekly:
        layout = weekly_layout(update)
        lone_changes = [line.lead for line in layout.shipped[len(update.highlights) :]]
        review = self.review(update, [*lone_changes, *layout.in_flight.shown])
        planned = []
        for item in update.planned:
            planned += self.standup_items([item], "planned") if item in layout.planned else [item]
        return replace(review, planned=planned, blockers=self.standup_items(update.blockers, "blocked"))

    def review(self, review: ReviewT, shown: list[ReviewItem]) -> ReviewT:
        """Return the review with its highlights reworded, and those of its changes that are `shown`."""
        return replace(
            review,
            highlights=[self._highlight(highlight) for highlight in review.highlights],
            in_flight=self._changes(review.in_flight, shown, "in progress"),
            themes=[self._theme(theme, shown) for theme in review.themes],
        )

    def standup_items(self, items: list[StandupItem], section: Status) -> list[StandupItem]:
        """Return the items reworded, but for the user's own words and their calendar."""
        result = []
        for item in items:
            if item.kind in _NEVER_REWORDED:
                result.append(item)
                continue
            repos = [repo for repo in (item.repo, *(fact.repo for fact in item.facts)) if repo]
            words, aside = self._parts(item.text, _status_of(item, section), repos)
            result.append(replace(item, text=words + aside))
        return result

    def _highlight(self, highlight: Highlight) -> Highlight:
        title = "".join(self._parts(highlight.title, "done", highlight.repos))
        return replace(highlight, title=title, text=f"{title} {highlight.detail}".strip())

    def _theme(self, theme: ReviewGroup, shown: list[ReviewItem]) -> ReviewGroup:
        """Return a theme reworded. Its title is a line only if it is one piece of work, and no mere heading."""
        title = theme.title
        is_shown = any(item in shown for item in theme.named)
        if theme.highlighted or (is_shown and theme.kind in ("ticket", "project")):
            title = "".join(self._parts(title, "done", theme.repos))
        named = self._changes(theme.named, shown, "done")
        return replace(theme, title=title, named=named, counted=self._changes(theme.counted, shown, "done"))

    def _changes(self, items: list[ReviewItem], shown: list[ReviewItem], status: Status) -> list[ReviewItem]:
        result = []
        for item in items:
            words, aside = self._parts(item.text, status, [item.repo]) if item in shown else (item.text, "")
            is_new = words + aside != item.text
            result.append(replace(item, text=words + aside, title=words) if is_new else item)
        return result

    def _parts(self, text: str, status: Status, repos: Sequence[str]) -> tuple[str, str]:
        """Return a text's new words, and the brackets that close it, if those are its only ones."""
        words, aside = text, ""
        pieces = _ASIDE.split(text)
        if len(pieces) == 3 and not pieces[2]:
            words, aside = pieces[0], f" {pieces[1]}"
        return self._reword(Line(words, status), repos), aside


def _status_of(item: StandupItem, section: Status) -> Status:
    """Return the status of a line. What was done yesterday may be a step of work that is still unmerged."""
    if section != "done" or item.kind != "changes":
        return section
    changes = [fact for fact in item.facts if fact.kind != "ticket"]
    return "done" if all(change.state in _LANDED for change in changes) else "in progress"
