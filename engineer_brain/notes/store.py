"""Writing notes. Whoever calls holds the workspace's lock."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from engineer_brain.brain.history.store import HistoryStore
from engineer_brain.core.errors import InputError, RefusedError
from engineer_brain.core.storage.files import TextFile, decode_for_display, read_bytes, replace_bytes
from engineer_brain.core.text.escaping import one_line, replace_surrogates, with_lf
from engineer_brain.core.text.secret_scan import refuse_secrets
from engineer_brain.core.text.wording import excerpt
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.folder import LARGEST_NOTE
from engineer_brain.notes.links import SUFFIXES
from engineer_brain.notes.note import parse_note
from engineer_brain.notes.privacy import PrivateMeetings, hides_private


@dataclass(frozen=True)
class WrittenNote:
    path: str
    """The path from the notes folder."""
    text: str
    """What the note says now."""
    changed: bool
    version: str | None = None
    undo: str | None = None
    """The version that holds what it said before, for `restore`."""


class NoteStore:
    """Reads, creates and edits notes, and records each write in the history.

    Paths are from the notes folder, with forward slashes. `why` is the line that `history` shows.
    """

    def __init__(self, workspace: Workspace, *, dry_run: bool = False) -> None:
        self._workspace = workspace
        self._history = HistoryStore(workspace)
        self._dry_run = dry_run
        self._meetings = PrivateMeetings(workspace.notes)

    def locate(self, path: str) -> Path:
        """Return the note's file. Links that the user made are followed, but no path may itself leave the folder."""
        is_absolute = bool(Path(path).anchor)
        has_bad_part = any(not part or part.startswith(".") for part in re.split(r"[/\\]", path))
        if is_absolute or has_bad_part or "\0" in path or not path.lower().endswith(SUFFIXES):
            message = f"'{excerpt(path, 120)}' is not the path of a note in {self._workspace.notes}."
            raise RefusedError(message, "Give a path from that folder, such as decisions/use-postgres.md.")
        return self._workspace.notes / path

    def read(self, path: str) -> str | None:
        """Return the note's text with LF line ends, or None if there is no such note."""
        data = read_bytes(self.locate(path))
        if data is None or self.hides(path):
            return None
        return decode_for_display(data)

    def hides(self, path: str) -> bool:
        """Return whether the note is a private one that the caller must not learn of."""
        if not hides_private():
            return False
        note = parse_note(path, decode_for_display(read_bytes(self.locate(path)) or b""))
        return self._meetings.applied_to(note).private

    def create(self, path: str, text: str, why: str) -> WrittenNote:
        """Write a new note. Never replaces a file."""
        file = self.locate(path)
        refuse_secrets(text, "The note")
        if os.path.lexists(file):
            raise RefusedError(f"notes/{path} already exists, and was left alone.", "Choose another title.")
        return self._write(path, None, replace_surrogates(text).encode(), why)

    def edit(self, path: str, change: Callable[[str], str], why: str) -> WrittenNote:
        """Rewrite a note with `change`, which works on text with LF line ends. Untouched lines keep their bytes."""
        before = read_bytes(self.locate(path))
        if before is None:
            raise InputError(f"There is no notes/{path}.", "See what there is with `engineer-brain notes list`.")
        file = TextFile.decode(before, f"notes/{path}")
        old = with_lf(file.text)
        new = change(old)
        if new == old:
            return WrittenNote(path, decode_for_display(before), changed=False)
        refuse_secrets(new, f"The change to notes/{path}", known=old)
        return self._write(path, before, file.rewritten(new), why)

    def _write(self, path: str, before: bytes | None, after: bytes, why: str) -> WrittenNote:
        if len(after) > max(LARGEST_NOTE, len(before or b"")):
            raise RefusedError(f"notes/{path} would be over {LARGEST_NOTE // 10**6} MB.", "Split the text.")
        if self._dry_run:
            return WrittenNote(path, decode_for_display(after), changed=True)
        file = self.locate(path)
        undo = None
        if before is not None:
            undo = self._history.keep_edits(file, before, saved=_saved_at(file))
        replace_bytes(file, before, after)
        version = self._history.record_written(file, after, one_line(why))
        return WrittenNote(path, decode_for_display(after), True, version, undo)


def _saved_at(file: Path) -> float | None:
    try:
        return file.stat().st_mtime
    except OSError:
        return None
