"""What the files have for each database."""

from collections import defaultdict
from dataclasses import replace
from pathlib import PurePosixPath

from engineer_brain.brain.dates import read_day
from engineer_brain.core.text.escaping import one_line
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.inbox.lines import CapturedLine
from engineer_brain.notes.links import without_wiki_links
from engineer_brain.notes.note import PLAIN, Note, parse_note
from engineer_brain.notes.proposals.record import BRAIN, NOTES, Proposal
from engineer_brain.notion.api import Json
from engineer_brain.notion.blocks import code_blocks, to_blocks
from engineer_brain.notion.item import Item
from engineer_brain.notion.ledger import RowRecord
from engineer_brain.notion.link import NotionLink
from engineer_brain.notion.privacy import Privacy, fields_of
from engineer_brain.notion.report import Withheld, WithheldReason
from engineer_brain.notion.schema import DATABASES, DatabaseName
from engineer_brain.notion.tasks import Task, list_tasks
from engineer_brain.notion.values import LONGEST_VALUE

_STATES = {"pending": "Pending", "approved": "Applied", "rejected": "Closed", "stale": "Closed"}


class LocalItems:
    """The items of the chosen databases, and what is kept out of them."""

    def __init__(
        self,
        notebook: Notebook,
        inbox: list[CapturedLine],
        proposals: list[Proposal],
        link: NotionLink,
        privacy: Privacy,
    ) -> None:
        self.by_database: dict[DatabaseName, dict[str, Item]] = defaultdict(dict)
        self.withheld: list[Withheld] = []
        self._withheld_ids: set[tuple[DatabaseName, str]] = set()
        self.notebook = notebook
        self._privacy = privacy
        self._notes = {NOTES + note.path: note for note in notebook.notes}
        chosen = link.databases
        self._databases = {DATABASES[name].note_kind: name for name in chosen}
        self._reviewed_kinds = {*self._databases, *link.review_kinds}
        for note in sorted(notebook.notes, key=lambda note: PurePosixPath(note.path).stem != note.id):
            if note.kind in self._databases and note.status != "retired":
                self._add_note(self._databases[note.kind], note)
        if "tasks" in chosen:
            for task in list_tasks(notebook.notes, inbox):
                self._add_task(task)
        if "review" in chosen:
            # Drafts are decided first, since a change to one gives it another id.
            for proposal in sorted(proposals, key=lambda proposal: proposal.kind != "draft"):
                self._add_proposal(proposal)

    def knows(self, database: DatabaseName, brain_id: str) -> bool:
        """Return whether the files have an item with this id, be it published or withheld."""
        return brain_id in self.by_database[database] or (database, brain_id) in self._withheld_ids

    def is_withheld(self, database: DatabaseName, record: RowRecord) -> bool:
        """Return whether a row shows what must now stay here, even if its item is gone."""
        if record.id in self.by_database[database]:
            return False
        note = self._notes.get(record.values.get("file") or record.values.get("target", ""))
        return self.knows(database, record.id) or bool(note and self._privacy.of_note(note))

    def is_gone(self, database: DatabaseName, record: RowRecord) -> bool:
        """Return whether a published item is certainly no longer here. A file that cannot be read may still hold it."""
        if record.id in self.by_database[database] or self.is_withheld(database, record):
            return False
        note = self._notes.get(record.values.get("file", ""))
        if note and note.problems and note.kind == PLAIN:  # its front matter is broken
            return False
        return len(self.notebook.warnings) == sum(len(note.problems) for note in self.notebook.notes)

    def _add(self, database: DatabaseName, item: Item, name: str, reason: WithheldReason | None) -> None:
        if reason is None:
            self.by_database[database][item.id] = item
        else:
            self._withheld_ids.add((database, item.id))
            if item.needs_row:
                self.withheld.append(Withheld(name, reason))

    def _add_note(self, database: DatabaseName, note: Note) -> None:
        """Add a note under its `id`. Its path serves if it has none, or another note has taken it."""
        has_own_id = "id" in fields_of(note) and not self.knows(database, note.id)
        brain_id = note.id if has_own_id else note.path
        self._add(database, _note_item(note, brain_id), NOTES + note.path, self._privacy.of_note(note))

    def _add_task(self, task: Task) -> None:
        reason = self._privacy.of_plan(task.plan) if task.plan else None
        path = INBOX
        source = ""
        if task.note:
            reason = reason or self._privacy.of_note(task.note)
            path = task.note.path
            if task.note.kind in self._databases:
                source = task.note.title
        values = {
            "id": task.id,
            "title": without_wiki_links(task.text),
            "owner": task.owner,
            "date": str(task.plan.day) if task.plan and task.plan.day else "",
            "ticked": "Yes" if task.is_done else "",
            "source": source,
        }
        line = task.plan if task.is_in_inbox else None
        item = Item(values, is_open=not task.is_done, needs_row=not task.is_done, path=path, line=line)
        self._add("tasks", item, NOTES + path, reason)

    def _add_proposal(self, proposal: Proposal) -> None:
        item = _proposal_item(proposal)
        is_target_known = proposal.kind == "new" or proposal.target == BRAIN or proposal.target in self._notes
        item = replace(item, needs_row=item.is_open and is_target_known)
        self._add("review", item, proposal.id, self._reason_to_withhold(proposal))

    def _reason_to_withhold(self, proposal: Proposal) -> WithheldReason | None:
        """Return why a proposal stays here: it may show only notes of a chosen kind that are not private."""
        if proposal.target == BRAIN:
            return "profile"
        notes = [self._notes[file] for file in (proposal.target, proposal.other) if file in self._notes]
        if proposal.kind == "new":
            notes.append(parse_note(proposal.target, proposal.text))
        for note in notes:
            if reason := self._privacy.of_note(note):
                return reason
        kinds = {proposal.note_kind} if proposal.kind == "new" else {note.kind for note in notes}
        if not kinds <= self._reviewed_kinds:
            return "kind"
        if self._privacy.is_private_meeting(proposal.source):
            return "private"
        shown = (proposal.summary, proposal.before, proposal.after, proposal.why, proposal.source or "", proposal.diff)
        return self._privacy.of_text("\n".join(shown))


def _note_item(note: Note, brain_id: str) -> Item:
    fields = fields_of(note)
    values = {
        "id": brain_id,
        "title": note.title,
        "aliases": ", ".join(note.aliases),
        "tags": ", ".join(note.tags),
        "state": note.status.title(),
        "file": NOTES + note.path,
        "date": str(read_day(str(fields.get("date"))) or note.created or ""),
        "source": note.source or "",
        "attendees": _names(fields.get("attendees")),
    }
    body = note.body.lstrip("\n").removeprefix(f"# {note.title}\n")
    return Item(values, lambda: to_blocks(body), path=note.path)


def _proposal_item(proposal: Proposal) -> Item:
    is_pending = proposal.status == "pending"
    result = proposal.reason or ""
    if not is_pending:
        result = f"{proposal.status.title()}. {result}"
    values = {
        "id": proposal.id,
        "title": proposal.summary,
        "kind": proposal.kind,
        "target": proposal.target,
        "before": proposal.before,
        "after": proposal.after,
        "why": proposal.why,
        "source": proposal.source or "",
        "state": _STATES[proposal.status],
        "result": result,
    }
    return Item(values, lambda: _proposal_body(proposal) if is_pending else None, is_pending)


def _proposal_body(proposal: Proposal) -> list[Json]:
    """Return what the row's properties cannot show. The diff is left out, since the date in it changes each day."""
    parts = {"The other note gains": "\n".join(proposal.writes), "Left behind": "\n".join(proposal.drops)}
    if len(proposal.after) > LONGEST_VALUE:
        parts["After, in full"] = proposal.after
    blocks = []
    for heading, text in parts.items():
        if text:
            blocks += to_blocks(f"## {heading}") + code_blocks(text)
    return blocks


def _names(field: object) -> str:
    names = field if isinstance(field, list) else [field or ""]
    return one_line(without_wiki_links(", ".join(map(str, names))))
