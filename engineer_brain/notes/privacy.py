"""Notes marked `private: true`. While an assistant's call is answered, whatever reads notes finds none of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from engineer_brain.notes.note import Note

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
