"""Our notes as the protocol sees them.

A person's, project's or organisation's note is an entity, and the rows of its table are facts. Any other note is one
fact, whose id is its path.
"""

import hashlib
import time
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import PurePosixPath

from engineer_brain.core.clock import end_of_day, is_supported_date
from engineer_brain.core.errors import Notice
from engineer_brain.core.records.serialization import to_dict
from engineer_brain.core.text.wording import shorten
from engineer_brain.core.warnings import warn
from engineer_brain.mcp.budget import Document
from engineer_brain.mcp.verbs.protocol import start_of, timestamp
from engineer_brain.notes.folder import Notebook, NoteFile
from engineer_brain.notes.link_resolver import LinkResolver
from engineer_brain.notes.mentions import mentions_of
from engineer_brain.notes.names import NAMED_KINDS
from engineer_brain.notes.naming import FOLDERS, matching_notes, same_entity, title_from
from engineer_brain.notes.note import Note
from engineer_brain.notes.placement import notebook_on
from engineer_brain.notes.preferences import PREFERENCE
from engineer_brain.notes.proposals.record import NOTES
from engineer_brain.notes.proposals.waiting import WaitingChange, waiting_changes
from engineer_brain.notes.similar import later_decision
from engineer_brain.notes.summary import body_without_facts, note_summary
from engineer_brain.notes.timeline import Timeline, timelines
from engineer_brain.operations.run import Run

LONGEST_FACT = 2000  # characters
TAGGED_KINDS = ("event", "commitment", "belief")
"""The protocol's kinds that no kind of note stands for. They are kept as tags."""
_FACT_KINDS = {PREFERENCE: "preference", "meeting": "event", "win": "event"}


@dataclass(frozen=True)
class Entity:
    slug: str
    note: Note | None
    """None for one that only facts name."""


@dataclass(frozen=True)
class Fact:
    """A note, or one row of its table."""

    note: Note
    row: Timeline | None = None

    @property
    def id(self) -> str:
        return f"{self.note.path}#{self.row.name}" if self.row else self.note.path

    @property
    def day(self) -> date | None:
        if self.row and self.row.date:
            return self.row.date
        return self.note.updated or self.note.created

    @property
    def kind(self) -> str:
        if self.row:
            return "fact"
        for kind in TAGGED_KINDS:
            if kind in self.note.tags:
                return kind
        return _FACT_KINDS.get(self.note.kind, "fact")

    @property
    def text(self) -> str:
        note = self.note
        if self.row:
            return shorten(f"{note.title}, {self.row.name}: {self.row.value}", LONGEST_FACT)
        prose = body_without_facts(note).strip()
        if not prose or len(prose) > LONGEST_FACT:
            return shorten(note_summary(note), LONGEST_FACT)
        if title_from(prose) == note.title:
            return prose
        return f"{note.title}: {prose}"

    @property
    def status(self) -> str:
        """The note's status or, for a row of an active note that is in doubt, the row's."""
        if self.row and self.row.status != "accepted" and self.note.status == "active":
            return self.row.status
        return self.note.status

    @property
    def provenance(self) -> str:
        source = None
        if self.row:
            source = [row.source for row in self.row.rows if row.value == self.row.value][-1]
        return source or self.note.source or NOTES + self.note.path


class Memory:
    """The notes as they stand during one call."""

    def __init__(self, run: Run) -> None:
        self.run = run
        written = Notebook.read(run.workspace)
        self._files = {stat[0]: NoteFile(*stat) for stat in written.listing.notes}
        self.notebook = notebook_on(written, run.as_of.date())
        self.by_path = {note.path: note for note in self.notebook.notes}
        for notice in self.notebook.warnings:
            warn(notice)

    @cached_property
    def links(self) -> LinkResolver:
        return LinkResolver(self.notebook)

    def entity(self, name: str) -> Entity:
        """Return the entity that a name or a slug means, whether or not anything is known of it."""
        if notes := self.entity_notes(name):
            return Entity(slug_of(notes[0]), notes[0])
        return Entity(name.strip(), None)

    def entity_notes(self, name: str) -> list[Note]:
        """Return the notes that an entity's name can mean: by alias, then by title, then by path; the newest first."""
        typed = name.strip()
        last_part = typed.rpartition("/")[2]
        notes = list(matching_notes(self.notebook, typed))
        if not notes:  # `people/robin` also finds a person of that name or alias in any folder
            for note in self.notebook.named(last_part):
                if same_entity(typed, f"{FOLDERS.get(note.kind, '')}/{last_part}"):
                    notes.append(note)

        def rank(note: Note) -> tuple[object, ...]:
            is_alias = typed.casefold() in map(str.casefold, note.aliases)
            is_title = typed.casefold() == note.title.casefold()
            return note.is_live, note.kind in NAMED_KINDS, is_alias, is_title, Fact(note).day or date.min

        return sorted((note for note in notes if note.status != "retired"), key=rank, reverse=True)

    def facts_about(self, entity: Entity) -> list[Fact]:
        """Return the facts of an entity's own note, and of those that are filed under it, link to it or name it."""
        notes = {note.path: note for note in self.notebook.notes if self.is_filed_under(note, entity)}
        own = entity.note
        if not own:
            return facts_of(list(notes.values()))
        related = self.links.backlinks(own) + [self.by_path.get(it.path, own) for it in mentions_of(own, self.notebook)]
        notes |= {note.path: note for note in related if note.kind not in NAMED_KINDS}
        notes[own.path] = own
        return facts_of(list(notes.values()))

    def is_filed_under(self, note: Note, entity: Entity) -> bool:
        if not note.entity:
            return False
        if entity.note:
            return self.entity(note.entity).slug == entity.slug
        return same_entity(note.entity, entity.slug)

    def changed_at(self, note: Note) -> datetime:
        """Return when a note's file was last saved or moved here. A time in the future would hide later changes."""
        file = self._files[note.path]
        past = [moment for moment in (file.modified_ns, file.changed_ns) if moment <= time.time_ns()]
        return datetime.fromtimestamp(max(past, default=0) / 10**9, UTC)

    def pending(self, note: Note) -> list[Document]:
        """Return the unreviewed changes that wait for a note."""
        return [to_dict(change) for change in self._waiting.get(NOTES + note.path, [])]

    def describe(self, fact: Fact) -> Document:
        """Return a fact as replies give it, with each reason why it may not hold."""
        note = fact.note
        described: Document = {
            "id": int(hashlib.sha256(fact.id.encode(errors="replace")).hexdigest()[:12], 16),  # older clients need one
            "fact_id": fact.id,
            "fact": fact.text,
            "kind": fact.kind,
            "entity_slug": slug_of(note) if note.kind in NAMED_KINDS else note.entity,
            "provenance": fact.provenance,
            "valid_until": valid_until(note.until),
            "visibility": "world",
            "status": fact.status,
        }
        if fact.day and is_supported_date(fact.day):
            described["valid_from"] = timestamp(start_of(fact.day))
        row_name = fact.row.name.casefold() if fact.row else ""
        if pending := [change for change in self.pending(note) if (change["fact"] or row_name).casefold() == row_name]:
            described["pending"] = pending
        if note.kind == "decision" and (later := later_decision(self.notebook.notes, note)):
            described["reversed_by"] = later.path
        return described

    @cached_property
    def _waiting(self) -> dict[str, list[WaitingChange]]:
        warnings: list[Notice] = []
        waiting = waiting_changes(self.run.workspace, self.run.as_of, warnings)
        for notice in warnings:
            warn(notice)
        return waiting


def facts_of(notes: list[Note]) -> list[Fact]:
    """Return the facts of the notes that are not retired, expired ones included."""
    facts = []
    for note in notes:
        if note.status == "retired":
            continue
        if note.kind not in NAMED_KINDS:
            facts.append(Fact(note))
        facts += [Fact(note, row) for row in timelines(note.facts) if row.value is not None]
    return facts


def newest_first(facts: list[Fact]) -> list[Fact]:
    return sorted(facts, key=lambda fact: fact.day or date.min, reverse=True)


def slug_of(note: Note) -> str:
    return str(PurePosixPath(note.path).with_suffix(""))


def valid_until(last_day: date | None) -> str | None:
    if last_day and is_supported_date(last_day):
        return timestamp(end_of_day(last_day))
    return None
