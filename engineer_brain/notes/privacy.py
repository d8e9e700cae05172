"""Private notes. While an assistant's call is answered, or a model's prompt is made, whatever reads notes finds none.

A note is private if it is marked so, which `parse_note` sees, or if its source is a private meeting. A line is private
if it links to such a meeting, as an action item does, or has the tag in the inbox or a work log.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.files import decode_for_display, read_bytes
from engineer_brain.notes.inbox.lines import read_lines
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


def parse_if_private(path: str, text: str) -> Note | None:
    """Return the note if it is marked private. Text without that word is not parsed, which would load YAML."""
    if "private" not in text.lower():
        return None
    note = parse_note(path, text)
    return note if note.private else None


def names_as_source(meeting: Note) -> set[str]:
    """Return what the `source` of a note or a proposal says if it was drawn from this meeting."""
    return {meeting.title, f"{meeting.title}, {meeting.created}"}


def links_to(text: str, note: Note) -> bool:
    """Return whether the text has the link that `ingest` makes to a note."""
    return f"[[{note.path.removesuffix('.md')}|" in text


class PrivateMeetings:
    """The private notes in `meetings/`. They are read once, and only if a source or a link is asked about."""

    def __init__(self, notes_folder: Path) -> None:
        self._folder = notes_folder / "meetings"

    def include(self, source: str | None) -> bool:
        return bool(source) and source in self.sources

    def applied_to(self, note: Note) -> Note:
        """Return the note, which is private if it was drawn from one of them.

        Where private lines are hidden they come back blank, so the result is for showing and never for saving.
        """
        if note.private:
            return note
        if self.include(note.source):
            return replace(note, private=True)
        if not self.is_private_text(note.body):
            return note
        if hides_private():
            return replace(note, body=self._without_private_lines(note.body))
        return replace(note, has_private_lines=True)

    def is_private_text(self, text: str) -> bool:
        """Return whether the text has the tag, or links to one of them."""
        if has_private_tag(text):
            return True
        return "[[meetings/" in text and any(links_to(text, meeting) for meeting in self._notes)

    def _without_private_lines(self, body: str) -> str:
        """Return a note's body with blank rows in place of each private line and its details."""
        rows = body.split("\n")
        for line in read_lines(body):
            if self.is_private_text(line.whole_text):
                rows[line.number - 1 : line.last_number] = [""] * (1 + line.last_number - line.number)
        return "\n".join("" if self.is_private_text(row) else row for row in rows)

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
                if meeting := parse_if_private(path, text):
                    notes.append(meeting)
        return notes
