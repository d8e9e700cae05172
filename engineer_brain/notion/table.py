"""One database as Notion has it now, beside our records of it."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.text.wording import excerpt
from engineer_brain.notion.api import Json, NotionApi
from engineer_brain.notion.ledger import Ledger, RowRecord
from engineer_brain.notion.link import LinkedDatabase
from engineer_brain.notion.local_items import LocalItems
from engineer_brain.notion.merge import record_remote
from engineer_brain.notion.schema import ID, Database, Property, Values
from engineer_brain.notion.values import decode, encode

_CONNECT_AGAIN = "Restore it in Notion, or run `engineer-brain notion connect PAGE` again."


@dataclass(frozen=True)
class Row:
    page: str
    values: Values
    creator: str
    editor: str
    """The id of whoever last changed anything in it."""
    created: datetime
    keys_to_clear: list[str] = field(default_factory=list)
    """The properties of a decision that did not count, which the push empties."""


def fits(prop: Property, notion_type: str) -> bool:
    """Return whether a property of Notion's type can serve as ours. A status is only read, so more types will do."""
    return notion_type == prop.type or (prop.key == "status" and notion_type in ("status", "checkbox"))


def _is_sent_twice(row: Row, first: Row) -> bool:
    return row.creator == row.editor == first.creator and row.values == first.values


class Table:
    def __init__(
        self, api: NotionApi, database: Database, linked: LinkedDatabase, ledger: Ledger, warnings: list[Notice]
    ) -> None:
        """Read the database's properties and rows."""
        self.database = database
        self.linked = linked
        self.ledger = ledger
        self._warnings = warnings
        self._columns = self._read_columns(api)
        self.properties = [prop for prop in database.properties if prop.key in self._columns]
        self.all_rows = [self._row(page) for page in api.each(f"data_sources/{linked.source}/query", self._query())]
        self.all_rows.sort(key=lambda row: row.created)
        self.rows: dict[str, Row] = {}
        """The rows that have a record, by Brain ID. `match` fills it."""
        self.repeats: list[Row] = []
        """Second copies of rows, as when a request that seemed lost arrived after the next run had looked."""

    def match(self, local: LocalItems, today: date) -> None:
        """Find each record's row, and record what changed there. A row that has no record is found by its Brain ID."""
        items = local.by_database[self.database.name]
        self._follow_moves(local)
        records = sorted(self.ledger.records.values(), key=lambda record: record.id in items)
        ids_by_page = {record.page: record.id for record in records}
        for row in sorted(self.all_rows, key=lambda row: row.page not in ids_by_page):
            brain_id = ids_by_page.get(row.page, row.values[ID.key])
            if brain_id in self.rows and _is_sent_twice(row, self.rows[brain_id]):
                self.repeats.append(row)
            elif brain_id in self.rows:
                message = f"{self.database.title} has a copy of the row '{excerpt(brain_id)}', which is not synced."
                self._warnings.append(Notice("notion", message, f"Delete the copy, or empty its {ID.name}."))
            elif brain_id in self.ledger.records or local.knows(self.database.name, brain_id):
                self.rows[brain_id] = row
                record = self.ledger.records.get(brain_id) or RowRecord(brain_id, sending_body=[])
                record.page = row.page
                values = items[brain_id].values if brain_id in items else {}
                record_remote(record, values, row.values, row.editor, today)
                self.ledger.save(record)

    def record_reply(self, record: RowRecord, page: Json, today: date) -> None:
        """Record a row as our write left it. That write hides the author of any change made since the row was read."""
        record_remote(record, {}, self._row(page).values, editor="", today=today)
        self.ledger.save(record)

    def encoded(self, values: Values) -> Json:
        """Return the `properties` of a request. Those that this database lacks are left out."""
        properties = {}
        for key, text in values.items():
            if column := self._columns.get(key):
                properties[column["name"]] = encode(column["type"], text)
        return properties

    def _follow_moves(self, local: LocalItems) -> None:
        """Give a new item the record of one that is gone and had its title: a note moved, or a plan gained a date."""
        gone = {}
        for record in self.ledger.records.values():
            may_move = self.database.note_kind or (self.database.name == "tasks" and not record.values.get("date"))
            if may_move and local.is_gone(self.database.name, record):
                gone[record.values.get("title")] = record
        for item in local.by_database[self.database.name].values():
            if item.id not in self.ledger.records and (old := gone.pop(item.title, None)):
                self.ledger.save(replace(old, id=item.id))
                self.ledger.remove(old)

    def _read_columns(self, api: NotionApi) -> dict[str, Json]:
        source = api.find(f"data_sources/{self.linked.source}")
        if source is None:
            raise RefusedError(f"The database {self.database.title} is deleted, or no longer shared.", _CONNECT_AGAIN)
        by_id = {column["id"]: column for column in source["properties"].values()}
        columns = {}
        for prop in self.database.properties:
            column = by_id.get(self.linked.property_ids.get(prop.key))
            if column and fits(prop, column["type"]):
                columns[prop.key] = column
            elif prop.key in self.linked.property_ids:
                message = f"{self.database.title} has lost its property {prop.name}, or its type was changed."
                if prop is ID:
                    raise RefusedError(message, _CONNECT_AGAIN)
                self._warnings.append(Notice("notion", message, _CONNECT_AGAIN))
        return columns

    def _query(self) -> Json:
        """Return the query for the rows that concern us. In the inbox, those are the ones that we have not marked."""
        if self.database.name == "inbox":
            condition = "is_empty"
        elif self.linked.is_users:
            condition = "is_not_empty"
        else:
            return {}
        return {"filter": {"property": self._columns[ID.key]["name"], "rich_text": {condition: True}}}

    def _row(self, page: Json) -> Row:
        values = {key: decode(page["properties"][column["name"]]) for key, column in self._columns.items()}
        created = datetime.fromisoformat(page["created_time"])
        return Row(page["id"], values, page["created_by"]["id"], page["last_edited_by"]["id"], created)
