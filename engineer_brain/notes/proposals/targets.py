"""The files that a proposal may change: notes and BRAIN.md, named from `.engineer-brain/`."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from pathlib import Path

from engineer_brain.brain.history.store import HistoryStore
from engineer_brain.core.errors import InputError, RefusedError
from engineer_brain.core.storage.files import TextFile, decode_for_display, read_bytes, replace_bytes
from engineer_brain.core.text.escaping import one_line, replace_surrogates, with_lf
from engineer_brain.core.text.secret_scan import refuse_secrets
from engineer_brain.core.text.wording import excerpt, listing
from engineer_brain.core.workspace import FOLDER, Workspace
from engineer_brain.notes.folder import GENERATED, Notebook
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.naming import choose_note, free_path, near_matches
from engineer_brain.notes.proposals.record import BRAIN, NOTES
from engineer_brain.notes.store import NoteStore, WrittenNote

Rewrite = Callable[[str], str]


def leads_outside(name: str) -> bool:
    """Return whether `name` is an absolute path, starts at a home folder, or has a `..` in it."""
    return bool(re.match(r"[/\\]|~\w*[/\\]|[A-Za-z]:[/\\]|(.*[/\\])?\.\.[/\\]", name))


class Targets:
    """Finds, reads and writes the files that proposals change."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @cached_property
    def notebook(self) -> Notebook:
        return Notebook.read(self.workspace)

    def resolve(self, name: str) -> str:
        """Return the file that a path, id, title or alias means."""
        typed = name.strip().removeprefix("[[").removesuffix("]]").replace("\\", "/")
        file = typed.removeprefix(f"{self.workspace.root.as_posix()}/").removeprefix(f"{FOLDER}/")
        if file.casefold() == BRAIN.casefold() or file == "BRAIN":
            return BRAIN
        note_name = file.removeprefix(NOTES)
        if self._is_note_path(note_name):  # spares reading every note
            return NOTES + note_name
        if found := self.notebook.named(note_name) or self.notebook.named(file):
            return NOTES + choose_note(found, note_name).path
        if leads_outside(file):
            raise _not_a_target(name)
        fix = "Give a path that `recall` returned, or BRAIN.md. To start a note, propose the kind `new`."
        live_notes = [note for note in self.notebook.notes if note.is_live]
        if near := near_matches(live_notes, file, 3):
            choices = listing(NOTES + note.path for note in near).replace(" and ", " or ")
            fix = f"Did you mean {choices}? {fix}"
        raise InputError(f"There is no note '{excerpt(name, 120)}'.", one_line(fix))

    def for_new_note(self, kind: str, title: str) -> str:
        """Return a free file for a new note, or that of the note which already has this name."""
        for note in self.notebook.named(title):
            if note.is_live:
                return NOTES + note.path
        return NOTES + free_path(self.workspace, self.notebook, kind, title)

    def read(self, file: str) -> str | None:
        """Return the file's text with LF line ends, or None if there is no such file."""
        if file != BRAIN:
            return NoteStore(self.workspace).read(_note_path(file))
        data = read_bytes(self.workspace.brain)
        return None if data is None else decode_for_display(data)

    def path_of(self, file: str) -> Path:
        return self.workspace.folder / file

    def saved_at(self, file: str) -> datetime:
        return datetime.fromtimestamp(int(self.path_of(file).stat().st_mtime)).astimezone()

    def write(self, file: str, before: str | None, rewrite: Rewrite, why: str, *, dry_run: bool) -> WrittenNote:
        """Rewrite the file, unless it no longer reads as `before`. Unless in a dry run, the caller holds the lock."""

        def rewrite_if_unchanged(text: str) -> str:
            if replace_surrogates(text) != before:
                raise RefusedError(f"{file} changed just now, and was left alone.", "Run the command again.")
            return rewrite(text)

        if file == BRAIN:
            return self._write_brain(rewrite_if_unchanged, why, dry_run)
        store = NoteStore(self.workspace, dry_run=dry_run)
        path = _note_path(file)
        if before is None:
            return store.create(path, rewrite(""), why)
        return store.edit(path, rewrite_if_unchanged, why)

    def _is_note_path(self, path: str) -> bool:
        try:
            return path.casefold() not in (INBOX, *GENERATED) and NoteStore(self.workspace).read(path) is not None
        except RefusedError:
            return False

    def _write_brain(self, rewrite: Rewrite, why: str, dry_run: bool) -> WrittenNote:
        path = self.workspace.brain
        history = HistoryStore(self.workspace)
        before = read_bytes(path) or b""
        file = TextFile.decode(before, path)
        old = with_lf(file.text)
        new = rewrite(old)
        refuse_secrets(new, f"The change to {BRAIN}", known=old)
        after = file.rewritten(new)
        if dry_run or after == before:
            return WrittenNote(BRAIN, decode_for_display(after), after != before)
        undo = history.keep_edits(path, before)
        replace_bytes(path, before, after)
        # As the user's, so that `update` still notices what they had edited inside our blocks.
        version = history.record_written(path, after, one_line(why), by_user=True)
        return WrittenNote(BRAIN, decode_for_display(after), True, version, undo)


def _note_path(file: str) -> str:
    if not file.startswith(NOTES):
        raise _not_a_target(file)
    return file.removeprefix(NOTES)


def _not_a_target(name: str) -> RefusedError:
    message = f"'{excerpt(name, 120)}' is neither a note nor BRAIN.md, so no proposal can change it."
    return RefusedError(message, "Give a note's title, or its path such as notes/decisions/use-postgres.md.")
