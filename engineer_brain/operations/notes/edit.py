"""Editing a note's whole text. Only surfaces that the user works may call `save_note`: never MCP."""

from dataclasses import dataclass

from engineer_brain.core.errors import InputError, Notice, RefusedError
from engineer_brain.core.storage.files import split_lines
from engineer_brain.core.text.escaping import replace_surrogates, with_lf
from engineer_brain.notes.note import parse_note
from engineer_brain.notes.preferences import PREFERENCE
from engineer_brain.notes.proposals.record import fingerprint
from engineer_brain.notes.store import NoteStore, WrittenNote
from engineer_brain.operations.notes.tell_assistants import tell_assistants
from engineer_brain.operations.run import Run


@dataclass(frozen=True)
class OpenedNote:
    text: str
    seen: str
    """The fingerprint of `text`, which `save_note` asks for."""


def open_note(run: Run, path: str) -> OpenedNote:
    text = NoteStore(run.workspace).read(path) or ""
    return OpenedNote(text, fingerprint(text))


def save_note(run: Run, path: str, text: str, *, seen: str) -> tuple[WrittenNote, list[Notice]]:
    """Replace a note's text, unless it has changed since it was opened. Both texts are then in the history."""
    if not text.strip():
        raise InputError("The text is empty, so nothing was saved.", "To retire a note, use `engineer-brain forget`.")
    text = replace_surrogates(with_lf(text))
    kinds = set()

    def change(old: str) -> str:
        if fingerprint(replace_surrogates(old)) != seen:
            message = f"notes/{path} was changed elsewhere while you edited it, and was left alone."
            raise RefusedError(message, "What you typed is kept. Compare the two, and save again.")
        kinds.add(parse_note(path, old).kind)
        with_stray_bytes = {replace_surrogates(line): line for line in split_lines(old)}
        return "".join(with_stray_bytes.get(line, line) for line in split_lines(text))

    with run.workspace.lock(dry_run=not run.workspace.notes.is_dir()):
        written = NoteStore(run.workspace).edit(path, change, "edited in the dashboard")
    note = parse_note(path, written.text)
    warnings = note.warnings
    if written.changed and PREFERENCE in {*kinds, note.kind}:
        warnings += tell_assistants(run).warnings
    return written, warnings
