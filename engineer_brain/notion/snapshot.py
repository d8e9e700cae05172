"""The statuses that Notion owns, kept with their dates in a note of ours, where `recall` finds them."""

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.text.masking import mask_secrets
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.store import NoteStore
from engineer_brain.notion.local_items import LocalItems
from engineer_brain.notion.report import StatusSnapshot
from engineer_brain.notion.table import Table

SNAPSHOT = "notion-status.md"
_MARK = "<!-- engineer-brain:notion-status -->"


def statuses_in(table: Table, local: LocalItems) -> list[StatusSnapshot]:
    """Return the status of each of the table's items that has one. The titles are the files', not other people's."""
    statuses = []
    for item in local.by_database[table.database.name].values():
        record = table.ledger.records.get(item.id)
        if record and item.id in table.rows and (edit := record.edits.get("status")):
            file = item.path if table.database.note_kind else None
            statuses.append(StatusSnapshot(table.database.name, item.title, mask_secrets(edit.value), edit.day, file))
    return statuses


def write_snapshot(workspace: Workspace, text: str, *, is_empty: bool) -> None:
    """Write the note, but start none for no statuses."""
    store = NoteStore(workspace)
    text = f"{text}\n{_MARK}\n"
    why = "read statuses from Notion"
    with workspace.lock():
        existing = store.read(SNAPSHOT)
        if existing is None:
            if not is_empty:
                store.create(SNAPSHOT, text, why)
        elif _MARK in existing:
            store.edit(SNAPSHOT, lambda _: text, why)
        else:
            raise RefusedError(f"notes/{SNAPSHOT} is your own note, so Notion's statuses were not kept.", "Rename it.")
