"""Brings what people did in Notion into the files. Only the owner's changes are applied, and never unattended."""

from functools import partial

from engineer_brain.core.errors import BrainError, Notice
from engineer_brain.core.scheduled import is_scheduled
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.masking import mask_secrets
from engineer_brain.core.text.wording import excerpt
from engineer_brain.notes.inbox.kinds import CaptureKind
from engineer_brain.notes.store import NoteStore
from engineer_brain.notion.corrections import corrected
from engineer_brain.notion.item import Item
from engineer_brain.notion.ledger import RowRecord
from engineer_brain.notion.local_items import LocalItems
from engineer_brain.notion.merge import merge
from engineer_brain.notion.report import RowChange, SyncReport, Waiting
from engineer_brain.notion.schema import CAPTURE_KINDS, Property
from engineer_brain.notion.table import Row, Table
from engineer_brain.operations.notes.capture import CaptureResult, capture
from engineer_brain.operations.notes.inbox import mark_lines
from engineer_brain.operations.notion.decisions import pull_decision
from engineer_brain.operations.run import Run


class Puller:
    """Pulls one database."""

    def __init__(self, run: Run, table: Table, owner_id: str | None, report: SyncReport) -> None:
        self._run = run
        self._table = table
        self._database = table.database.name
        self._owner_id = owner_id
        self._report = report

    def pull(self, local: LocalItems) -> None:
        if self._database == "inbox":
            for row in self._table.all_rows:
                self._capture_row(row)
        for item in local.by_database[self._database].values():
            if item.id not in self._table.rows:
                continue
            try:
                self._pull_item(item, self._table.ledger.records[item.id])
            except BrainError as error:
                message = f"A change to '{excerpt(item.title)}' in Notion was not taken. {error.message}"
                self._report.warnings.append(Notice("notion", message, error.fix))

    def _pull_item(self, item: Item, record: RowRecord) -> None:
        if self._database == "review" and item.is_open:
            pull_decision(self._run, self._table, item, self._owner_id, self._report)
        elif self._database == "tasks" and item.is_open:
            self._tick_if_done(item, record)
        remote = self._table.rows[item.id].values
        for prop in self._table.properties:
            if merge(prop, record.values.get(prop.key), item.values.get(prop.key, ""), remote[prop.key]) == "pull":
                self._correct(item, record, prop)

    def _correct(self, item: Item, record: RowRecord, prop: Property) -> None:
        """Write a property that changed only in Notion into its note. Another person's change goes to the inbox."""
        edit = record.edits[prop.key]
        detail = f"{prop.name}: {mask_secrets(edit.value)}"
        if edit.editor != self._owner_id:
            self._report.waiting.append(Waiting(self._database, item.title, "others_change", detail))
            if not edit.is_handled:
                text = f"In Notion, somebody changed {excerpt(item.title)} to {excerpt(detail, 500)}"
                capture(self._run, text, "thought", by_assistant=True, dry_run=self._report.dry_run)
                edit.is_handled = True
        elif is_scheduled():
            self._report.waiting.append(Waiting(self._database, item.title, "unattended", detail))
        else:
            store = NoteStore(self._run.workspace, dry_run=self._report.dry_run)
            with self._run.workspace.lock(dry_run=self._report.dry_run):
                why = f"corrected {prop.name} in Notion"
                written = store.edit(item.path, lambda text: corrected(text, item, prop.key, edit.value), why)
            self._report.received.append(RowChange(self._database, item.title, "corrected", detail, written.undo))
            if not self._report.dry_run:  # or the old value would seem a change to push
                record.values[prop.key] = edit.value
        self._table.ledger.save(record)

    def _tick_if_done(self, item: Item, record: RowRecord) -> None:
        """Tick a plan of the inbox that the owner finished in Notion, once. It then leaves their standup's plans."""
        edit = record.edits.get("status")
        if not edit or edit.is_handled or edit.editor != self._owner_id or edit.value not in self._table.linked.done:
            return
        if item.line is None:
            return
        if is_scheduled():
            self._report.waiting.append(Waiting("tasks", item.title, "unattended", edit.value))
            return
        inbox = mark_lines(self._run, "ticked", [item.line], dry_run=self._report.dry_run)
        self._report.received.append(RowChange("tasks", item.title, "ticked", undo=inbox.undo))
        edit.is_handled = True
        self._table.ledger.save(record)

    def _capture_row(self, row: Row) -> None:
        """Add a row of the capture inbox to ours, once. It is confirmed if the owner made and last edited it."""
        text = one_line(row.values["title"])
        record = self._table.ledger.records.get(row.page)
        if not text or record:
            return
        is_owners = row.creator == row.editor == self._owner_id
        kind: CaptureKind | None = next((kind for kind in CAPTURE_KINDS if kind == row.values.get("kind")), None)
        day = min(row.created.astimezone(self._run.as_of.tzinfo).date(), self._run.as_of.date())
        add = partial(capture, self._run, text, kind, str(day), by_assistant=not is_owners)
        try:
            if is_scheduled() and _does_more_than_add(add(dry_run=True)):
                self._report.waiting.append(Waiting("inbox", text, "unattended"))
                return
            captured = add(dry_run=self._report.dry_run)
        except BrainError as error:
            message = f"A row of the capture inbox, '{excerpt(mask_secrets(text), 40)}', stays there. {error.message}"
            self._report.warnings.append(Notice("notion", message, "Change or delete it in Notion."))
            return
        detail = "unconfirmed" if captured.unconfirmed else ""
        self._report.received.append(RowChange("inbox", text, "captured", detail, captured.undo))
        self._table.ledger.save(RowRecord(row.page, row.page, result=f"Captured as {captured.kind}."))


def _does_more_than_add(captured: CaptureResult) -> bool:
    """Return whether a line ticks a plan or blocker, or rewords or drops a line of the standup."""
    return bool(captured.closes or captured.before)
