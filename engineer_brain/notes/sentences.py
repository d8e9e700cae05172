"""Finding a note by the words that were remembered, where they are not its name."""

import re
from typing import NamedTuple

from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.naming import matching_notes
from engineer_brain.notes.note import Note
from engineer_brain.notes.request import has_paragraphs
from engineer_brain.notes.summary import body_without_facts


class NotesMeant(NamedTuple):
    notes: list[Note]
    by_text: bool
    """Whether they were found by a paragraph of theirs, rather than by a name."""


def notes_meant(notebook: Notebook, typed: str) -> NotesMeant:
    """Return the notes that have `typed` as a name or, failing that, as whole paragraphs. The live ones come first."""
    if named := matching_notes(notebook, typed):
        return NotesMeant(named, by_text=False)
    sentence = typed.strip().rstrip(".")
    holders = []
    for note in notebook.notes:
        if has_paragraphs(note.body, sentence) or has_paragraphs(note.body, f"{sentence}."):
            holders.append(note)
    titled = matching_notes(notebook, sentence)
    if holders and not titled:
        return NotesMeant(sorted(holders, key=lambda note: not note.is_live), by_text=True)
    return NotesMeant(sorted(titled, key=lambda note: not note.is_live), by_text=False)


def passage_among_others(note: Note, typed: str) -> str | None:
    """Return those paragraphs as the note spells them, with their line of credit. None if it says nothing else."""
    words = r"\s+".join(map(re.escape, typed.strip().rstrip(".").split()))
    found = re.search(rf"^{words}\.?$(?:\n\n— .*)?", note.body, re.IGNORECASE | re.MULTILINE)
    if not found:
        return typed  # it differs in more than case and spacing, and the edit says that it cannot be found
    if not note.facts and body_without_facts(note).strip() == found[0]:
        return None
    return found[0]
