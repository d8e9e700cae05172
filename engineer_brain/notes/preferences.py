"""The user's preferences, as lines of the profile that assistants get."""

from dataclasses import replace
from datetime import date

from engineer_brain.core.records.digest import Digest, DigestLine
from engineer_brain.core.text.secret_scan import find_secrets
from engineer_brain.core.text.wording import shorten
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.note import Note
from engineer_brain.notes.privacy import private_notes
from engineer_brain.notes.rewordings import current_facts, paragraphs
from engineer_brain.notes.selection import drafts_and_preferences
from engineer_brain.notes.summary import without_markup

PREFERENCE = "preference"

_WIDTH = 320
_RANKS = [1, 2, 2, 3, 3, *[4] * 15, *[6] * 30]
"""The newest come first, so a small budget keeps those."""


def with_preferences(digest: Digest, workspace: Workspace, today: date) -> Digest:
    """Return the digest with a last section for the preferences that hold today. A draft is not yet one."""
    with private_notes(shown=False):
        notes = drafts_and_preferences(workspace)
    notes = [note for note in notes if note.kind == PREFERENCE and note.as_of(today).status == "active"]
    notes.sort(key=lambda note: note.updated or note.created or today, reverse=True)
    texts: list[str] = []
    for note in notes:
        ending = f" (until {note.until})" if note.until else ""
        texts += [shorten(text, _WIDTH) + ending for text in _statements(note) if not find_secrets(text)]
    lines = [DigestLine("Preferences", text, rank) for text, rank in zip(dict.fromkeys(texts), _RANKS, strict=False)]
    return replace(digest, lines=(*digest.lines, *lines))


def _statements(note: Note) -> list[str]:
    """Return the note's paragraphs, list items and facts as plain text, the last written first. Else its title."""
    prose = [without_markup(text) for text in paragraphs(note) if not text.startswith("#")]
    return [*reversed(prose), *current_facts(note)] or [note.title]
