"""What was last published, with one file for each row, so that it can be saved around every request."""

import json
from dataclasses import asdict, dataclass, field
from datetime import date
from functools import partial
from pathlib import Path

from engineer_brain.core.errors import Notice
from engineer_brain.core.records.serialization import from_dict
from engineer_brain.core.storage.files import remove_file, write_bytes
from engineer_brain.core.storage.versioned import DamagedError, read_versioned_json
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.proposals.record import fingerprint
from engineer_brain.notion.link import notion_folder
from engineer_brain.notion.schema import Values

FORMAT = 1


@dataclass
class Edit:
    """A value that was set in Notion."""

    value: str
    editor: str
    """The id of whoever had last edited the row when a sync first saw the value."""
    day: date
    is_handled: bool = False
    """Whether what it causes only once, a line in the inbox or a tick, is done."""


@dataclass
class RowRecord:
    id: str
    """The row's Brain ID."""
    page: str = ""
    """Notion's id of the row. Empty until Notion has been seen to have it."""
    values: Values = field(default_factory=dict)
    """The last values on which both sides agreed."""
    body: list[str] = field(default_factory=list)
    """The signatures of the blocks that we wrote."""
    sending: Values = field(default_factory=dict)
    """The values of a request that may or may not have arrived."""
    sending_body: list[str] | None = None
    edits: dict[str, Edit] = field(default_factory=dict)
    """The properties that differ in Notion from `values`."""
    result: str = ""
    """What the row should say of a capture, or of a decision that was not carried out."""


class Ledger:
    """The records of one data source. Whoever writes holds the lock of the `notion` folder."""

    def __init__(self, workspace: Workspace, source: str, warnings: list[Notice], *, dry_run: bool = False) -> None:
        self._folder = notion_folder(workspace) / fingerprint(source)[:12]
        self._dry_run = dry_run
        self.records: dict[str, RowRecord] = {}
        self._stored: dict[str, str] = {}
        fix = "Delete it. Its row is found again by its Brain ID."
        for file in sorted(self._folder.glob("[!.]*.json")):
            try:
                record = read_versioned_json(file, FORMAT, partial(from_dict, RowRecord), fix)
            except DamagedError as error:
                warnings.append(Notice.of("notion", error))
                continue
            if record:
                self.records[record.id] = record
                self._stored[record.id] = _as_json(record)

    def save(self, record: RowRecord) -> None:
        """Store the record, if it has changed."""
        self.records[record.id] = record
        text = _as_json(record)
        if text != self._stored.get(record.id) and not self._dry_run:
            write_bytes(self._file_of(record), text.encode(), mode=0o600)
            self._stored[record.id] = text

    def remove(self, record: RowRecord) -> None:
        self.records.pop(record.id, None)
        self._stored.pop(record.id, None)
        if not self._dry_run:
            remove_file(self._file_of(record))

    def _file_of(self, record: RowRecord) -> Path:
        return self._folder / f"{fingerprint(record.id)}.json"


def _as_json(record: RowRecord) -> str:
    return json.dumps({"format": FORMAT, **asdict(record)}, default=date.isoformat)
