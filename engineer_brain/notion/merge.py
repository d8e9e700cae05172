"""The three-way merge of a row's properties: the files' value, Notion's, and the last one that they agreed on."""

from datetime import date
from typing import Literal

from engineer_brain.notion.ledger import Edit, RowRecord
from engineer_brain.notion.schema import Property, Values

Outcome = Literal["keep", "push", "pull", "conflict"]


def merge(prop: Property, base: str | None, local: str, remote: str) -> Outcome:
    """Return what to do with one property. `base` is None if this machine has never published it."""
    if local == remote:
        return "keep"
    if prop.owner == "files" or remote == (base or ""):
        return "push"
    if prop.owner == "notion":
        return "keep"
    if local == base:
        return "pull"
    return "conflict"


def record_remote(record: RowRecord, local: Values, remote: Values, editor: str, today: date) -> None:
    """Bring a record up to date with its row: what has arrived or now agrees, and what somebody has changed.

    Notion names only a row's last editor. So each value keeps the editor with whom it was first seen, and neither our
    own later write nor the owner's can pass for its author.
    """
    for key, value in remote.items():
        if value in (record.sending.get(key), local.get(key)):
            record.values[key] = value
        if value == record.values.get(key, ""):
            record.edits.pop(key, None)
        elif key not in record.edits or record.edits[key].value != value:
            record.edits[key] = Edit(value, editor, today)
    record.sending = {}
