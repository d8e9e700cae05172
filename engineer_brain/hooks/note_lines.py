"""A note as one line of context: where it is, what holds in its table of facts, and how it begins."""

import re
from collections.abc import Iterable
from contextlib import suppress

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.files import decode_for_display, read_bytes
from engineer_brain.core.text.markdown import unescaped
from engineer_brain.core.text.secret_scan import find_secrets
from engineer_brain.core.text.wording import shorten
from engineer_brain.core.workspace import Workspace
from engineer_brain.hooks.context import Context
from engineer_brain.hooks.name_table import decision_in_force, is_current
from engineer_brain.notes.links import without_wiki_links
from engineer_brain.notes.names import NameTable
from engineer_brain.notes.note import Note, parse_note
from engineer_brain.notes.privacy import PrivateMeetings, private_notes
from engineer_brain.notes.summary import body_without_facts

_READ_CHARACTERS = 20_000
_LONGEST_TITLE = 100
_LONGEST_FACTS = 300
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|%%.*?%%|~~[^~\n]+~~", re.DOTALL)
"""Comments, and what is struck out."""


def add_notes(context: Context, workspace: Workspace, table: NameTable, paths: Iterable[str], most: int) -> None:
    """Add the first `most` of these notes that the conversation lacks."""
    added = 0
    for path in paths:
        if added == most:
            return
        for note in _notes_in_force(workspace, table, path)[: most - added]:
            key = f"note {note.path}"
            if context.is_new(key):
                added += context.add(_note_line(workspace, note), key=key)


def _notes_in_force(workspace: Workspace, table: NameTable, path: str) -> list[Note]:
    """Return the note, or the decision that reverses it. A mere draft stands beside what the user has settled."""
    note = _read_note(workspace, path)
    if not note:
        return []
    latest_path = decision_in_force(path, table) if note.kind == "decision" else path
    if latest_path == path:
        return [note]
    latest = _read_note(workspace, latest_path)
    if latest and latest.status == "draft" and note.status != "draft":
        return [note, latest]
    return [latest] if latest else []


def _read_note(workspace: Workspace, path: str) -> Note | None:
    """Return the start of a note, or None if it is not to be shown. A secret anywhere withholds it all."""
    with suppress(RefusedError), private_notes(shown=False):
        text = decode_for_display(read_bytes(workspace.notes / path) or b"")[:_READ_CHARACTERS]
        note = PrivateMeetings(workspace.notes).applied_to(parse_note(path, text))
        if text and is_current(note) and not find_secrets(text):
            return note
    return None


def _note_line(workspace: Workspace, note: Note) -> str:
    label = "Unconfirmed draft note" if note.status == "draft" else "Note"
    details = [str(workspace.notes / note.path)]
    if day := note.updated or note.created:
        details.append(str(day))
    if note.until:
        details.append(f"holds until {note.until}")
    prose = without_wiki_links(unescaped(_HIDDEN.sub("", body_without_facts(note))))
    text = f"{_current_facts(note)} {prose.strip()}".strip()
    heading = f'{label} "{shorten(note.title, _LONGEST_TITLE)}" ({", ".join(details)})'
    return f"{heading}: {text}" if text else heading


def _current_facts(note: Note) -> str:
    """Return the value that holds for each fact, with its status if that is in doubt."""
    if not note.facts:
        return ""
    from engineer_brain.notes.timeline import timelines

    facts = []
    for timeline in timelines(note.facts):
        if timeline.value is not None:
            doubt = "" if timeline.status == "accepted" else f" ({timeline.status})"
            facts.append(f"{timeline.name}{doubt} = {timeline.value}.")
    return shorten(" ".join(facts), _LONGEST_FACTS)
