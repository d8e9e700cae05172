"""Publishes the items of one database. Each write is recorded before it is sent, so a killed run can be finished."""

from datetime import date

from engineer_brain.connections.failures import StatusError
from engineer_brain.core.errors import Notice
from engineer_brain.core.progress import Progress
from engineer_brain.core.text.wording import excerpt
from engineer_brain.notion.api import NotionApi
from engineer_brain.notion.bodies import PageBody, append_blocks, signatures
from engineer_brain.notion.item import Item
from engineer_brain.notion.ledger import RowRecord
from engineer_brain.notion.local_items import LocalItems
from engineer_brain.notion.merge import merge
from engineer_brain.notion.relations import Relations
from engineer_brain.notion.report import Conflict, RowChange, SyncReport, Waiting
from engineer_brain.notion.schema import Values
from engineer_brain.notion.table import Row, Table
from engineer_brain.notion.values import batches


class Publisher:
    def __init__(self, api: NotionApi, table: Table, relations: Relations, report: SyncReport, today: date) -> None:
        self._relations = relations
        self._today = today
        self._api = api
        self._table = table
        self._ledger = table.ledger
        self._report = report
        self._database = table.database.name

    def push(self, local: LocalItems, progress: Progress) -> None:
        """Take back what must not be there, and then publish the rest."""
        if self._database == "inbox":
            self._mark_captured()
            return
        for row in self._table.repeats:
            self._trash(row)
        for record in list(self._ledger.records.values()):
            if local.is_withheld(self._database, record):
                self._withdraw(record)
            elif local.is_gone(self._database, record):
                self._let_go(record)
        items = local.by_database[self._database].values()
        for count, item in enumerate(items):
            progress(f"Publishing {self._table.database.title}: {count:,} of {len(items):,}", count / len(items))
            self._publish(item)

    def _publish(self, item: Item) -> None:
        """Create or update the item's row. One that Notion refuses gives a warning, and does not stop the others."""
        record = self._ledger.records.get(item.id)
        row = self._table.rows.get(item.id)
        item.values |= self._relations.values(item, self._table.properties)
        try:
            if record and row:
                self._relations.add_row(self._database, item, row.page)
                self._update(item, record, row)
            elif record and record.page and item.needs_row:
                self._report.waiting.append(Waiting(self._database, item.title, "deleted"))
            elif item.needs_row:
                self._create(item)
        except StatusError as error:
            if error.status != 400:
                raise
            message = f"'{excerpt(item.title)}' was not published. {error.message}"
            self._report.warnings.append(Notice("notion", message, "The next sync tries again."))

    def _mark_captured(self) -> None:
        """Mark the inbox's rows that were captured, so that no later sync, on any machine, reads them."""
        for row in self._table.all_rows:
            record = self._ledger.records.get(row.page)
            if record and not self._report.dry_run:
                self._send(record, {"id": row.page, "result": record.result})
        for record in list(self._ledger.records.values()):
            self._ledger.remove(record)

    def _let_go(self, record: RowRecord) -> None:
        """Trash the row of an item that is gone. A proposal's is closed, and one that people worked on stays."""
        row = self._table.rows.get(record.id)
        if row and self._database == "review":
            if row.values.get("state") == "Pending":
                self._send(record, {"state": "Closed", "result": "Stale. It has changed, or is gone."})
                self._report.sent.append(RowChange(self._database, row.values["title"], "closed"))
        elif row and self._was_worked_on(record, row):
            self._report.waiting.append(Waiting(self._database, row.values["title"], "orphaned"))
        else:
            self._withdraw(record)

    def _withdraw(self, record: RowRecord) -> None:
        """Move a row to Notion's trash, and forget it."""
        if row := self._table.rows.get(record.id):
            record.page = ""  # so that it is not taken for a row that somebody deleted
            self._ledger.save(record)
            self._trash(row)
        self._ledger.remove(record)

    def _trash(self, row: Row) -> None:
        if not self._report.dry_run:
            self._api.request("PATCH", f"pages/{row.page}", {"in_trash": True})
        self._report.sent.append(RowChange(self._database, row.values["title"], "trashed"))

    def _create(self, item: Item) -> None:
        if not self._report.dry_run:
            blocks = item.blocks() or []
            record = RowRecord(item.id, sending=item.values, sending_body=signatures(blocks))
            self._ledger.save(record)
            first_blocks = next(batches(blocks), [])
            parent = {"type": "data_source_id", "data_source_id": self._table.linked.source}
            request = {"parent": parent, "properties": self._table.encoded(item.values), "children": first_blocks}
            page = self._api.request("POST", "pages", request)["id"]
            self._relations.add_row(self._database, item, page)
            append_blocks(self._api, page, blocks[len(first_blocks) :])
            self._ledger.save(RowRecord(item.id, page, dict(item.values), signatures(blocks)))
        self._report.sent.append(RowChange(self._database, item.title, "created"))

    def _update(self, item: Item, record: RowRecord, row: Row) -> None:
        changes = self._changes(item, record, row)
        if changes:
            self._send(record, changes)
        if self._update_body(item, record) or changes:
            self._report.sent.append(RowChange(self._database, item.title, "updated"))

    def _send(self, record: RowRecord, changes: Values) -> None:
        if self._report.dry_run:
            return
        record.sending = changes
        self._ledger.save(record)
        page = self._api.request("PATCH", f"pages/{record.page}", {"properties": self._table.encoded(changes)})
        self._table.record_reply(record, page, self._today)

    def _changes(self, item: Item, record: RowRecord, row: Row) -> Values:
        """Return the properties to send, and report those that changed on both sides."""
        changes = dict.fromkeys(row.keys_to_clear, "")
        values = item.values
        if item.is_open and record.result:
            values = values | {"result": record.result}
        for prop in self._table.properties:
            local = values.get(prop.key, "")
            remote = row.values[prop.key]
            outcome = merge(prop, record.values.get(prop.key), local, remote)
            if outcome == "push":
                changes[prop.key] = local
            elif outcome == "conflict":
                self._report.conflicts.append(Conflict(self._database, item.title, prop.name, local, remote))
        return changes

    def _update_body(self, item: Item, record: RowRecord) -> bool:
        """Rewrite the page's body if the item's has changed and nobody edited it there. Return whether it had to."""
        blocks = item.blocks()
        if blocks is None:
            return False
        wanted = signatures(blocks)
        if wanted == record.body and record.sending_body is None:
            return False
        body = PageBody.read(self._api, record.page)
        found = signatures(body.blocks)
        if found != wanted and body.is_edited(record):
            self._report.conflicts.append(Conflict(self._database, item.title, None))
            return False
        if found != wanted and not self._report.dry_run:
            record.body, record.sending_body = found, wanted
            self._ledger.save(record)
            body.rewrite(self._api, blocks)
        record.body, record.sending_body = wanted, None
        self._ledger.save(record)
        return found != wanted

    def _was_worked_on(self, record: RowRecord, row: Row) -> bool:
        if any(edit.editor != row.creator for edit in record.edits.values()):
            return True
        return PageBody.read(self._api, row.page).is_edited(record)
