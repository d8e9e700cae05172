"""Writes what a pull brings. Whoever calls holds the workspace's lock."""

from contextlib import suppress
from pathlib import Path

from engineer_brain.brain.history.store import USERS_EDITS, FileContent, HistoryStore, content_id
from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.files import (
    decode_for_display,
    read_bytes,
    remove_file,
    replace_bytes,
    write_error,
)
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.inbox.journal import record_filed
from engineer_brain.notes.inbox.lines import filed_lines
from engineer_brain.notes.remote.carried import is_text, locate
from engineer_brain.notes.remote.mirror import EXECUTABLE_MODE, Snapshot
from engineer_brain.notes.remote.plan import Outcome, Plan

_WHY = "pulled from the remote"


def apply_plan(workspace: Workspace, plan: Plan, remote: Snapshot) -> dict[str, str]:
    """Change this machine's files, having recorded them. Return the version that each had before, by path.

    A file that cannot be written, or was saved meanwhile, joins the plan's skipped ones.
    """
    incoming = [outcome for outcome in plan.outcomes if outcome.to_write != outcome.on_disk]
    if not incoming:
        return {}
    history = HistoryStore(workspace)
    undo = _record_current(workspace, history, incoming)
    written = []
    # Removals come first, since a new name may differ from the old one only in case.
    for outcome in sorted(incoming, key=lambda outcome: outcome.to_write is not None):
        try:
            file = locate(workspace, outcome.path)
            if outcome.to_write is None:
                _remove(workspace, file, outcome)
                continue
            _note_filed_lines(workspace, outcome.path, outcome.to_write)
            replace_bytes(file, outcome.on_disk, outcome.to_write)
            entry = remote.entries.get(outcome.path)
            if entry and entry.mode == EXECUTABLE_MODE:
                _make_executable(file)
            if is_text(outcome.path):
                written.append(FileContent(file, outcome.to_write))
        except RefusedError as error:
            plan.skip(outcome.path, error)
    for outcome in plan.outcomes:
        if outcome.conflict and outcome.conflict.copy in plan.skipped:  # or a push would replace the other version
            plan.skipped.add(outcome.path)
    history.record_all(written, _WHY, by_user=True)
    return undo


def _record_current(workspace: Workspace, history: HistoryStore, incoming: list[Outcome]) -> dict[str, str]:
    """Put the files that are about to change into the history, and return their versions by path."""
    newest = history.newest_contents()
    files = {}
    unrecorded = []
    for outcome in incoming:
        if outcome.on_disk is not None:
            file = files[outcome.path] = workspace.folder / outcome.path
            if newest.get(workspace.name_of(file)) != content_id(outcome.on_disk):
                unrecorded.append(FileContent(file, outcome.on_disk))
    history.record_all(unrecorded, USERS_EDITS, by_user=True)
    return {path: next(history.versions(file)).id for path, file in files.items()}


def _remove(workspace: Workspace, file: Path, outcome: Outcome) -> None:
    """Remove the file, and the subfolders that this leaves empty."""
    if read_bytes(file) != outcome.on_disk:
        raise RefusedError(f"{file} changed during the pull, and was left alone.", "Run the command again.")
    remove_file(file)
    with suppress(OSError):
        for folder in Path(outcome.path).parents[:-2]:
            (workspace.folder / folder).rmdir()


def _make_executable(file: Path) -> None:
    """Let whoever may read the file run it, as a skill's script needs."""
    try:
        mode = file.stat().st_mode
        file.chmod(mode | (mode & 0o444) >> 2)
    except OSError as error:
        raise write_error(file, error) from error


def _note_filed_lines(workspace: Workspace, path: str, data: bytes) -> None:
    """Let standups here find the lines that the other machine filed from its inbox into this note."""
    folder, _, note = path.partition("/")
    if folder == "notes" and note != INBOX and is_text(note):
        record_filed(workspace, note, filed_lines(decode_for_display(data)))
