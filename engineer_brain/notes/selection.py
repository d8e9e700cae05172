"""Finds the few notes of one kind or status, without parsing all the others."""

import re

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.folder import NoteFile, note_text, stat_notes
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.note import Note, parse_note
from engineer_brain.notes.privacy import is_hidden


def notes_with(workspace: Workspace, field: str, value: str) -> list[Note]:
    """Return the notes whose `kind` or `status` is `value`, the last saved first. An unreadable file is left out."""
    mention = re.compile(rf"{field}\W+{value}", re.IGNORECASE)
    unreported: list[Notice] = []  # the commands that read every note report them
    files = map(NoteFile._make, stat_notes(workspace, unreported))
    notes = []
    for file in sorted(files, key=lambda file: (-file.modified_ns, file.path)):
        try:
            text = note_text(workspace, file) or ""
        except RefusedError:
            continue
        if file.path != INBOX and mention.search(text):
            note = parse_note(file.path, text)
            if getattr(note, field) == value and not is_hidden(note):
                notes.append(note)
    return notes
