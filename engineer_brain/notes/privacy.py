"""Private notes. While an assistant's call is answered, or a model's prompt is made, whatever reads notes finds none.

A note is private if it is marked so, which `parse_note` sees, or if its source is a private meeting.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from functools import cached_property

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.files import decode_for_display, read_bytes
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.note import Note, parse_note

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


class PrivateMeetings:
    """The private notes in `meetings/`. They are read once, and only if a source is asked about."""

    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.notes / "meetings"

    def include(self, source: str | None) -> bool:
        return bool(source) and source in self.sources

    def applied_to(self, note: Note) -> Note:
        """Return the note, which is private if it was drawn from one of them."""
        return replace(note, private=True) if self.include(note.source) else note

    @cached_property
    def sources(self) -> set[str]:
        sources: set[str] = set()
        for file in self._folder.rglob("*.md"):
            with suppress(RefusedError):  # it is reported when it is read as a note
                text = decode_for_display(read_bytes(file) or b"")
                if "private" in text.lower() and (meeting := parse_note(file.name, text)).private:
                    sources |= names_as_source(meeting)
        return sources
