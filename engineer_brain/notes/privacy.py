"""Private notes. While an assistant's call is answered, or a model's prompt is made, whatever reads notes finds none.

A note is private if it is marked so, which `parse_note` sees, or if its source is a private meeting. In the inbox and
in a work log, each line is private or not by itself.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from functools import cached_property

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.files import decode_for_display, read_bytes
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.inbox.lines import CapturedLine, read_lines
from engineer_brain.notes.note import Note, has_private_tag, parse_note

_shown = ContextVar("private_notes_shown", default=True)


@contextmanager
def private_notes(*, shown: bool) -> Iterator[None]:
    """Show or hide the private notes from what this thread does inside the block."""
    token = _shown.set(shown)
    try:
        yield
    finally:
        _shown.reset(token)


def hides_private() -> bool:
    return not _shown.get()


def is_hidden(note: Note) -> bool:
    """Return whether the caller must not learn of this note."""
    return note.private and hides_private()


def names_as_source(meeting: Note) -> set[str]:
    """Return what the `source` of a note or a proposal says if it was drawn from this meeting."""
    return {meeting.title, f"{meeting.title}, {meeting.created}"}


def links_to(text: str, note: Note) -> bool:
    """Return whether the text has the link that `ingest` makes to a note."""
    return f"[[{note.path.removesuffix('.md')}|" in text


class PrivateMeetings:
    """The private notes in `meetings/`. They are read once, and only if a source is asked about."""

    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.notes / "meetings"

    def include(self, source: str | None) -> bool:
        return bool(source) and source in self.sources

    def applied_to(self, note: Note) -> Note:
        """Return the note, which is private if it was drawn from one of them."""
        return replace(note, private=True) if self.include(note.source) else note

    def are_linked_in(self, text: str) -> bool:
        return "[[meetings/" in text and any(links_to(text, meeting) for meeting in self._notes)

    @cached_property
    def sources(self) -> set[str]:
        return {name for meeting in self._notes for name in names_as_source(meeting)}

    @cached_property
    def _notes(self) -> list[Note]:
        notes = []
        for file in self._folder.rglob("*.md"):
            with suppress(RefusedError):  # it is reported when it is read as a note
                text = decode_for_display(read_bytes(file) or b"")
                path = file.relative_to(self._folder.parent).as_posix()
                if "private" in text.lower() and (meeting := parse_note(path, text)).private:
                    notes.append(meeting)
        return notes


def is_private_line(line: CapturedLine, meetings: PrivateMeetings) -> bool:
    """Return whether a captured line has the tag, or links to a private meeting, as its action items do."""
    return has_private_tag(line.whole_text) or meetings.are_linked_in(line.whole_text)


def without_private_lines(log: Note, meetings: PrivateMeetings) -> Note:
    """Return a work log with blank rows in place of its private ones. It is for showing, never for saving."""
    rows = log.body.split("\n")
    for line in read_lines(log.body):
        if is_private_line(line, meetings):
            rows[line.number - 1 : line.last_number] = [""] * (1 + line.last_number - line.number)
    return replace(log, body="\n".join("" if has_private_tag(row) else row for row in rows))
