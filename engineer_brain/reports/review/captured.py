"""Brings captured work into a review: as the user's words for a change, or as work of which git has no trace."""

import re
from dataclasses import dataclass, field
from datetime import timedelta

from engineer_brain.core.clock import Window, local_day
from engineer_brain.core.errors import Notice
from engineer_brain.core.workspace import Workspace
from engineer_brain.insight.changes.change import Change, repos_of
from engineer_brain.insight.ranking.annotations import retitled
from engineer_brain.notes.highlights import NotedHighlight, read_highlights
from engineer_brain.notes.inbox.closing import says_unfinished
from engineer_brain.reports.standup.subjects import Subject, is_only_references, subjects_named_in

_REACH = timedelta(days=14)
"""How far outside a period a line may be dated, and still reword a change that landed in it."""
_SEPARATORS = " :,;-–—"
_LONGEST_OPENING = 6  # words, as in "api pull request 12 and PAY-7"
_STATUS = re.compile(
    r"(?i)(?:is|was|has|got|needs|ready|in review|address\w*|rebased)\b"
    r"|(?:done|fixed|finished|merged|landed|shipped|deployed|opened|updated)(?: it| today| yesterday)?$"
)


@dataclass(frozen=True)
class ReviewNotes:
    """What the notes and the inbox hold for one review, oldest first."""

    wins: list[NotedHighlight] = field(default_factory=list)
    learnings: list[NotedHighlight] = field(default_factory=list)
    """Only those that are the user's own, or confirmed."""
    work: list[NotedHighlight] = field(default_factory=list)
    """The `done` lines and finished plans of the period, and of the two weeks on either side."""
    warnings: list[Notice] = field(default_factory=list)


def read_review_notes(workspace: Workspace, window: Window) -> ReviewNotes:
    """Return the wins, learnings and captured work for a review of `window`, in one pass over the notes."""
    kinds = ("win", "learning", "done")
    found, warnings = read_highlights(workspace, window.since - _REACH, window.until.date() + _REACH, kinds)
    notes = ReviewNotes(warnings=warnings)
    for note in found:
        if note.kind == "done":
            notes.work.append(note)
        elif note.kind == "win" and _is_within(note, window):
            notes.wins.append(note)
        elif _is_within(note, window) and not note.unconfirmed:
            notes.learnings.append(note)
    return notes


def apply_captures(
    changes: list[Change], notes: ReviewNotes, window: Window
) -> tuple[list[Change], list[NotedHighlight]]:
    """Return the changes in the user's words, and the period's captured work that rewords none of them.

    As in a standup, a line rewords the change whose number, ticket or hash it starts with. The latest line wins.
    Call `annotate` afterwards: a title that was given with `highlight` comes before a captured one.
    """
    subjects = [Subject.of(change) for change in changes]
    repos = repos_of(changes)
    titles: dict[Change, str] = {}
    standing_alone = []
    for note in notes.work:
        change = None if note.unconfirmed else _change_meant(note, subjects, repos)
        if change and (title := _title_in(note.text, change, repos)):
            titles[change] = title
        elif _is_within(note, window):
            standing_alone.append(note)
    reworded = [retitled(change, titles[change]) if change in titles else change for change in changes]
    return reworded, standing_alone


def _change_meant(note: NotedHighlight, subjects: list[Subject], repos: list[str]) -> Change | None:
    """Return the one change that a line starts by naming. Of a ticket's several, it is the one of the line's day."""
    named = [subject.changes[0] for subject in subjects_named_in(note.text, subjects, repos, leading=True)]
    if len(named) > 1:
        named = [change for change in named if local_day(change.started) <= note.date <= local_day(change.last_touched)]
    if len(named) != 1 or named[0].kind == "release":
        return None
    return named[0]


def _title_in(text: str, change: Change, repos: list[str]) -> str | None:
    """Return what a line says after it has named the change, or None if that only tells how far the work has come."""
    subject = Subject.of(change)
    words = text.split(" ")
    start = 0
    for count, word in enumerate(words[:_LONGEST_OPENING], 1):
        names_it = word.strip(_SEPARATORS) == str(change.number) or subjects_named_in(word, [subject], repos)
        if names_it and is_only_references(" ".join(words[:count]), repos):
            start = count
    title = " ".join(words[start:]).lstrip(_SEPARATORS).rstrip(".")
    if _STATUS.match(title) or says_unfinished(title):
        return None
    return title or None


def _is_within(note: NotedHighlight, window: Window) -> bool:
    return window.since <= note.date <= window.until.date()
