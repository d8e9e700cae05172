"""Wins, learnings and captured work, wherever they stand: in the inbox, filed into a note, or as notes of their own."""

import datetime
import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from engineer_brain.brain.dates import read_day
from engineer_brain.core.clock import local_day
from engineer_brain.core.errors import Notice
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.secret_scan import find_secrets
from engineer_brain.core.text.wording import shorten
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.folder import NoteFile, read_note, stat_notes
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.inbox.journal import undated_notice
from engineer_brain.notes.inbox.lines import CapturedLine, filed_lines, read_lines
from engineer_brain.notes.note import Note
from engineer_brain.notes.privacy import PrivateMeetings, private_notes
from engineer_brain.notes.summary import note_summary, without_markup

_NOTE_KINDS = ("win", "learning")
"""The kinds that can also be a note of their own."""
_NOUNS = {"done": "line of captured work"}
_LONGEST_TEXT = 400


@dataclass(frozen=True)
class NotedHighlight:
    kind: str
    text: str
    date: datetime.date
    path: str
    """The path from the notes folder."""
    unconfirmed: bool
    """Whether an assistant captured or drafted it."""


def read_highlights(
    workspace: Workspace, since: datetime.date, until: datetime.date, kinds: Collection[str] = _NOTE_KINDS
) -> tuple[list[NotedHighlight], list[Notice]]:
    """Return the period's lines and notes of these kinds, oldest first and each once.

    A plan that was ticked as done counts as `done` on that day. Filing a line changes only its `path`.
    """
    warnings: list[Notice] = []
    found = []
    meetings = PrivateMeetings(workspace.notes)
    for file in map(NoteFile._make, sorted(stat_notes(workspace, warnings))):
        with private_notes(shown=False):  # these go into reports and BRAIN.md
            note = read_note(workspace, file, warnings, meetings)
        if note and note.is_live:
            found += _highlights_in(note, file, kinds, warnings)
    in_period = [highlight for highlight in found if since <= highlight.date <= until]
    in_period.sort(key=lambda highlight: (highlight.date, highlight.unconfirmed, highlight.text))
    distinct: dict[tuple[str, datetime.date, str], NotedHighlight] = {}
    for highlight in in_period:
        if secrets := find_secrets(highlight.text):
            where = f"A {_NOUNS.get(highlight.kind, highlight.kind)} in notes/{highlight.path}"
            message = f"{where} holds what looks like {secrets[0].kind}, and was left out."
            warnings.append(Notice("notes", message, "`engineer-brain notes lint` says where it is."))
            continue
        key = (highlight.kind, highlight.date, highlight.text.casefold())
        distinct.setdefault(key, replace(highlight, text=shorten(highlight.text, _LONGEST_TEXT)))
    return list(distinct.values()), warnings


def confirmed_learnings(highlights: list[NotedHighlight]) -> list[NotedHighlight]:
    """Return the learnings that are the user's own or confirmed. Of several with one text, the first is kept."""
    by_text: dict[str, NotedHighlight] = {}
    for highlight in highlights:
        if highlight.kind == "learning" and not highlight.unconfirmed:
            by_text.setdefault(highlight.text.casefold(), highlight)
    return list(by_text.values())


def _highlights_in(note: Note, file: NoteFile, kinds: Collection[str], warnings: list[Notice]) -> list[NotedHighlight]:
    """Return the note's captured lines of these kinds, and the note itself if it is a win or a learning."""
    path = one_line(note.path)
    is_draft = note.status == "draft"
    lines = _captured_lines(note)
    found = []
    for line in lines:
        if line.achieved and line.closed:
            line = replace(line, kind="done", day=line.closed.date())
        if line.kind not in kinds:
            continue
        if line.day:
            found.append(
                NotedHighlight(line.kind, without_markup(line.text), line.day, path, is_draft or line.unconfirmed)
            )
        elif notice := undated_notice(line):
            warnings.append(notice)
    if note.kind not in _NOTE_KINDS or note.kind not in kinds:
        return found
    if note.until:  # it holds only for a while, and BRAIN.md's log would keep it for good
        return found
    if lines and lines[0].day and note.body.lstrip("\n").startswith(lines[0].written()):
        line = lines[0]  # the note was made from it
        found.append(
            NotedHighlight(note.kind, without_markup(line.text), lines[0].day, path, is_draft or line.unconfirmed)
        )
    else:
        found.append(NotedHighlight(note.kind, note_summary(note), _day_of(note, file), path, is_draft))
    return found


def _captured_lines(note: Note) -> list[CapturedLine]:
    if note.path == INBOX:
        return read_lines("\n" * (note.body_line - 1) + note.body)  # blank lines keep the numbers those of the file
    return filed_lines(note.body)


def _day_of(note: Note, file: NoteFile) -> datetime.date:
    """Return the day that a note is about: its `created`, a date in its path, its `updated`, or its last save."""
    if note.created:
        return note.created
    in_path = re.search(r"\d{4}-\d\d-\d\d", note.path)
    if in_path and (day := read_day(in_path[0])):
        return day
    return note.updated or local_day(file.modified_ns // 10**9)
