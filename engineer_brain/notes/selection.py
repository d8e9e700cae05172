"""Finds the drafts and the preferences, without parsing all the other notes."""

import re
import time
from functools import lru_cache

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.folder import NoteFile, note_text, stat_notes
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.note import Note, parse_note
from engineer_brain.notes.privacy import PrivateMeetings, is_hidden

_MENTION = re.compile(r"status\W+draft|kind\W+preference", re.IGNORECASE)


def drafts_and_preferences(workspace: Workspace) -> list[Note]:
    """Return the notes that may be one or the other, the last saved first. An unreadable file is left out."""
    unreported: list[Notice] = []  # the commands that read every note report them
    began_ns = time.time_ns()
    files = [NoteFile._make(stat) for stat in stat_notes(workspace, unreported) if stat[0] != INBOX]
    settled = frozenset(file for file in files if file.is_settled(began_ns))
    found = _settled_candidates(workspace, settled) | _candidates(workspace, frozenset(files) - settled)
    meetings = PrivateMeetings(workspace.notes)
    last_saved_first = sorted(found, key=lambda file: (-file.modified_ns, file.path))
    notes = [meetings.applied_to(found[file]) for file in last_saved_first]
    return [note for note in notes if not is_hidden(note)]


def _candidates(workspace: Workspace, files: frozenset[NoteFile]) -> dict[NoteFile, Note]:
    notes = {}
    for file in files:
        try:
            text = note_text(workspace, file) or ""
        except RefusedError:
            continue
        if _MENTION.search(text):
            notes[file] = parse_note(file.path, text)
    return notes


_settled_candidates = lru_cache(maxsize=1)(_candidates)
"""One command often asks twice. An edit changes a settled file's times, and so the key."""
