"""Whose a draft is. An assistant's waits in `review`; one that the user marked `status: draft` is just their note."""

from engineer_brain.brain.history.store import FileVersion, HistoryStore, content_id
from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.files import read_bytes
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.note import Note
from engineer_brain.notes.selection import drafts_and_preferences

# The reasons in the history, which are read back here.
DRAFTED = "drafted by an assistant"
CORRECTED = "corrected by an assistant"
APPROVED = "approved the draft"


def assistants_drafts(workspace: Workspace) -> list[Note]:
    """Return the drafts that the user has not decided on, by path. Some may have expired."""
    drafts = [note for note in drafts_and_preferences(workspace) if is_assistants_draft(workspace, note)]
    return sorted(drafts, key=lambda note: note.path)


def is_assistants_draft(workspace: Workspace, note: Note) -> bool:
    """Return whether an assistant wrote this draft. 0.1.0 said so only in the history."""
    if note.status != "draft":
        return False
    if note.drafted_by:
        return True
    for version in _versions(workspace, note.path):
        if version.why in (DRAFTED, APPROVED):
            return version.why == DRAFTED
    return False


def assistant_may_change(workspace: Workspace, path: str) -> bool:
    """Return whether the note is a draft whose every byte an assistant wrote, and that nobody has changed since."""
    versions = _versions(workspace, path)
    if not versions or versions[0].why not in (DRAFTED, CORRECTED):
        return False
    return versions[0].content == content_id(read_bytes(workspace.notes / path) or b"")


def _versions(workspace: Workspace, path: str) -> list[FileVersion]:
    try:
        return list(HistoryStore(workspace).versions(workspace.notes / path))
    except RefusedError:  # `doctor` reports a damaged history, and until then the note counts as the user's
        return []
