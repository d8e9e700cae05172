"""Carries out the decisions that the owner made in the review queue, through the code of `review`."""

from engineer_brain.core.errors import BrainError, Notice
from engineer_brain.core.scheduled import is_scheduled
from engineer_brain.notion.item import Item
from engineer_brain.notion.ledger import RowRecord
from engineer_brain.notion.report import RowChange, SyncReport, Waiting
from engineer_brain.notion.table import Row, Table
from engineer_brain.operations.notes import review
from engineer_brain.operations.run import Run

_CHOICES = ("approve", "reject", "edit")
_SHOWN = ("title", "kind", "target", "before", "after", "why", "source")


def pull_decision(run: Run, table: Table, item: Item, owner_id: str | None, report: SyncReport) -> None:
    """Apply, hold or turn down the decision in a proposal's row. An unattended run applies none."""
    row = table.rows[item.id]
    record = table.ledger.records[item.id]
    choice = row.values.get("decision", "").casefold()
    if not choice:
        report.waiting.append(Waiting("review", item.title, "undecided", record.result))
    elif objection := _objection(choice, record, owner_id):
        _turn_down(table, item, objection, owner_id, report)
    elif is_scheduled():
        report.waiting.append(Waiting("review", item.title, "unattended", choice))
    else:
        try:
            _apply(run, item, row, choice, report)
        except BrainError as error:
            report.warnings.append(Notice.of("notion", error))
            _turn_down(table, item, error.message, owner_id, report)


def _objection(choice: str, record: RowRecord, owner_id: str | None) -> str | None:
    """Return why a decision does not count, or None if it does."""
    edits = record.edits
    if "decision" not in edits or edits["decision"].editor != owner_id:
        return "Only the owner's decision counts."
    if choice not in _CHOICES:
        return "A decision is approve, reject or edit."
    if edits.keys() & _SHOWN:
        return "The row had been changed, and did not show what was proposed."
    edited = edits.get("edited")
    if choice == "edit" and edited is None:
        return "To edit, fill in Edited Value."
    if choice == "edit" and edited and edited.editor != owner_id:
        return "Somebody else wrote the Edited Value."
    if choice == "approve" and edited and edited.editor == owner_id:
        return "Choose edit to use the Edited Value, or empty it to approve."
    return None


def _turn_down(table: Table, item: Item, reason: str, owner_id: str | None, report: SyncReport) -> None:
    """Have the push empty the decision, and any text that is not the owner's, and say why in the row."""
    record = table.ledger.records[item.id]
    keys_to_clear = table.rows[item.id].keys_to_clear
    keys_to_clear.append("decision")
    if (edited := record.edits.get("edited")) and edited.editor != owner_id:
        keys_to_clear.append("edited")
    record.result = f"Not applied. {reason}"
    table.ledger.save(record)
    report.waiting.append(Waiting("review", item.title, "not_counted", reason))


def _apply(run: Run, item: Item, row: Row, choice: str, report: SyncReport) -> None:
    text = row.values["edited"] if choice == "edit" else None
    if choice == "reject":
        decision = review.reject(run, item.id, reason="Decided in Notion.", dry_run=report.dry_run)
    else:
        decision = review.approve(run, item.id, text=text, dry_run=report.dry_run)
    report.warnings.extend(decision.warnings)
    if decision.action == "stale":
        report.received.append(RowChange("review", item.title, "stale", decision.proposal.reason or ""))
    elif decision.action != "unchanged":
        undo = decision.applied[0].undo if decision.applied else None
        report.received.append(RowChange("review", item.title, decision.action, text or "", undo))
