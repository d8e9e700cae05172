"""What the generated indexes of the notes list, and writing them without losing the user's edits."""

import hashlib
import os
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from engineer_brain.brain.history.store import HistoryStore
from engineer_brain.core.errors import Notice
from engineer_brain.core.storage.files import decode_for_display, read_bytes, replace_bytes
from engineer_brain.core.text.escaping import replace_surrogates
from engineer_brain.core.text.secret_scan import find_secrets
from engineer_brain.core.text.wording import shorten
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.editing import append_text
from engineer_brain.notes.folder import GENERATED_MARK, MARK_WITHIN_BYTES, is_generated, read_sources, stat_notes
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.inbox.destinations import LOG
from engineer_brain.notes.naming import FOLDERS
from engineer_brain.notes.note import Note
from engineer_brain.notes.privacy import private_notes
from engineer_brain.notes.summary import first_paragraph

IndexFileState = Literal["current", "missing", "outdated", "written", "yours"]

_MARK_COMMENT = re.compile(rf" <!-- {GENERATED_MARK.decode()} \w+ -->")
_RETIRED_FIELD = re.compile(r"^status:\s*retired", re.IGNORECASE | re.MULTILINE)
_LONGEST_SUMMARY = 160


@dataclass(frozen=True)
class IndexedNote:
    """A note as the indexes show it. Neither the summary nor the body repeats the title."""

    note: Note
    address: str
    """The note's path, quoted for a link."""
    summary: str
    body: str


def notes_by_kind(workspace: Workspace, warnings: list[Notice]) -> dict[str, list[IndexedNote]]:
    """Return the notes to list, by kind and then by title. Our own kinds come first."""
    with private_notes(shown=False):
        sources, unreadable = read_sources(workspace, stat_notes(workspace, warnings))
    warnings += unreadable.values()
    groups: dict[str, list[IndexedNote]] = defaultdict(list)
    for note, text, _ in sorted(sources, key=lambda source: source.note.title.casefold()):
        if note.path == INBOX or note.status == "retired":
            continue
        if secrets := find_secrets(text):
            message = f"notes/{note.path}, line {secrets[0].line}: this looks like {secrets[0].kind}."
            warnings.append(Notice("notes", message, "Take it out. Until then the note is left out of the index."))
            continue
        warnings += note.warnings
        if note.problems and _RETIRED_FIELD.search(text):  # its front matter could not be read
            continue
        groups[note.kind].append(IndexedNote(note, quote(os.fsencode(note.path)), _summary(note), _body(note)))
    kinds = [*FOLDERS, *sorted(groups.keys() - FOLDERS.keys())]
    return {kind: groups[kind] for kind in kinds if kind in groups}


def _summary(note: Note) -> str:
    has_broken_front_matter = bool(note.problems) and note.body_line == 1
    if note.kind == LOG or has_broken_front_matter:
        return ""
    summary = first_paragraph(note)
    if summary == note.title:
        return ""
    return shorten(summary.removeprefix(f"{note.title}.").lstrip(), _LONGEST_SUMMARY)


def _body(note: Note) -> str:
    body = f"{note.body.strip()}\n".removeprefix(f"# {note.title}\n")
    # Appending closes a fence that the note left open, which would swallow the notes after it.
    return append_text(f"\n{body}", "end").removesuffix("end\n").strip("\n")


def update_index_file(
    workspace: Workspace, path: Path, text: str, warnings: list[Notice], *, check: bool
) -> IndexFileState:
    """Write `text` to `path`, marked as generated, and return the file's state. With `check`, write nothing."""
    if os.path.lexists(path) and not is_generated(path):
        message = f"notes/{path.name} is a file of your own, and was left alone."
        warnings.append(Notice("notes", message, "Rename it, to have that file generated."))
        return "yours"
    new_text = _with_mark(text)
    old_bytes = read_bytes(path)
    old_text = decode_for_display(old_bytes or b"")
    if old_text == new_text:
        return "current"
    if check:
        return "missing" if old_bytes is None else "outdated"
    if old_bytes and _was_edited(old_text):
        version = HistoryStore(workspace).keep_edits(path, old_bytes)
        message = f"Your edits to notes/{path.name} were replaced. They are saved as version {version}."
        warnings.append(Notice("notes", message, f"See them with `engineer-brain history {version}`."))
    replace_bytes(path, old_bytes, new_text.encode())
    return "written"


def _with_mark(text: str) -> str:
    """Return `text` with our mark and a digest, at the end of its first line: llms.txt must open with its heading."""
    first_line, _, rest = replace_surrogates(text).partition("\n")
    digest = hashlib.sha256(f"{first_line}\n{rest}".encode()).hexdigest()[:12]
    marked_line = f"{first_line} <!-- {GENERATED_MARK.decode()} {digest} -->"
    if len(marked_line.encode()) >= MARK_WITHIN_BYTES:
        return _with_mark(f"\n{text}")
    return f"{marked_line}\n{rest}"


def _was_edited(marked_text: str) -> bool:
    return _with_mark(_MARK_COMMENT.sub("", marked_text, count=1)) != marked_text
