"""`delta`: the notes that changed after a cursor, which the caller passes back or has us keep."""

import hashlib
import json
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.storage.files import write_private
from engineer_brain.core.storage.versioned import DamagedError, read_versioned_json
from engineer_brain.core.warnings import warn
from engineer_brain.core.workspace import Workspace
from engineer_brain.mcp.budget import Document
from engineer_brain.mcp.verbs.cards import Entities, entity_names, open_threads
from engineer_brain.mcp.verbs.memory import Memory, facts_of, slug_of
from engineer_brain.mcp.verbs.protocol import Budget, BudgetTokens, Name, parse_since, timestamp
from engineer_brain.mcp.verbs.text import as_text, fact_line, marked
from engineer_brain.notes.note import Note
from engineer_brain.operations.run import Run

FORMAT = 1
MOST_SESSIONS = 200
_MOST_PAGES = 50
_CURSORS_FILE = "delta-cursors.json"


class Cursor(NamedTuple):
    """A place in the order of changes. The slug orders the notes that were saved in one millisecond."""

    since: str
    slug: str = ""


_BEGINNING = Cursor("1970-01-01T00:00:00.000Z")


class DeltaArguments(BaseModel):
    since: str | None = Field(None, description="A timestamp, or `next_cursor.since`.")
    since_slug: str = Field("", max_length=1000, description="`next_cursor.slug`.")
    session_id: Name | None = Field(None, description="In place of `since`: a name under which your place is kept.")
    entities: Entities = ""
    budget_tokens: BudgetTokens = None


def delta(run: Run, given: DeltaArguments) -> Document:
    """Return the notes and facts that changed since a time, the oldest first. While `has_more`, call again."""
    memory = Memory(run)
    start = _start(memory, given)
    changed = _changed_after(memory, start, entity_names(given.entities))
    budget = Budget(given.budget_tokens)
    delivered = budget.take([_change(memory, cursor, note) for cursor, note in changed[:_MOST_PAGES]])
    end = changed[len(delivered) - 1][0] if delivered else start
    if changed and not delivered:
        warn(Notice("delta", "The next change does not fit the budget.", "Raise `budget_tokens`."))
    if given.session_id:
        _save_cursor(run.workspace, given.session_id, end)
    reply: Document = {"since": start.since, "pages": [], "facts": [], "threads": []}
    lines = []
    for change in delivered:
        page = change["page"]
        reply["pages"].append(page)
        reply["facts"] += change["facts"]
        reply["threads"] += change["threads"]
        lines += list(map(fact_line, change["facts"])) or [marked(f"{page['title']} has changed.", page)]
    has_more = len(delivered) < len(changed)
    return reply | {"text": as_text(lines), "has_more": has_more, "next_cursor": end._asdict(), **budget.report()}


def _start(memory: Memory, given: DeltaArguments) -> Cursor:
    run = memory.run
    if given.since:
        return Cursor(timestamp(parse_since(given.since, run.as_of)), given.since_slug)
    if not given.session_id:
        raise InputError(
            "delta has nowhere to start.", "Give `since`, such as 2026-03-11T09:00:00Z, or a `session_id`."
        )
    if kept := _read_cursors(run.workspace).get(_session_key(given.session_id)):
        return kept
    warn(Notice("delta", "No place was kept for this session, so it starts now.", "For earlier changes, give `since`."))
    return max((_cursor_of(memory, note) for note in memory.notebook.notes), default=_BEGINNING)


def _cursor_of(memory: Memory, note: Note) -> Cursor:
    return Cursor(timestamp(memory.changed_at(note)), slug_of(note))


def _changed_after(memory: Memory, start: Cursor, names: list[str]) -> list[tuple[Cursor, Note]]:
    """Return the notes that changed after `start`, in order. With `names`, only those of these entities."""
    entities = [memory.entity(name) for name in names]
    related = {fact.note.path for entity in entities for fact in memory.facts_about(entity)}
    changed = []
    for note in memory.notebook.notes:
        cursor = _cursor_of(memory, note)
        is_theirs = any(note is entity.note or memory.is_filed_under(note, entity) for entity in entities)
        if cursor > start and (not entities or is_theirs or note.path in related):
            changed.append((cursor, note))
    return sorted(changed, key=lambda change: change[0])


def _change(memory: Memory, cursor: Cursor, note: Note) -> Document:
    """Return all that is told of one note. A forgotten one has only its slug, by which the caller can drop it."""
    title = cursor.slug if note.status == "retired" else note.title
    facts = facts_of([note])
    return {
        "page": {"slug": cursor.slug, "title": title, "updated_at": cursor.since, "status": note.status},
        "facts": [memory.describe(fact) for fact in facts],
        "threads": open_threads(facts, memory.run.as_of.date()),
    }


def _session_key(session_id: str) -> str:
    return hashlib.sha256(session_id.encode(errors="replace")).hexdigest()[:20]


def _read_cursors(workspace: Workspace) -> dict[str, Cursor]:
    """Return each session's cursor, the longest unused first. A damaged file has none."""

    def build(fields: dict[str, Any]) -> dict[str, Cursor]:
        return {key: Cursor(str(since), str(slug)) for key, (since, slug) in fields["sessions"].items()}

    try:
        return read_versioned_json(workspace.cache / _CURSORS_FILE, FORMAT, build, "") or {}
    except DamagedError:
        return {}


def _save_cursor(workspace: Workspace, session_id: str, cursor: Cursor) -> None:
    key = _session_key(session_id)
    with workspace.lock():
        cursors = _read_cursors(workspace)
        cursors.pop(key, None)
        sessions = dict([*cursors.items(), (key, cursor)][-MOST_SESSIONS:])
        write_private(workspace.cache / _CURSORS_FILE, json.dumps({"format": FORMAT, "sessions": sessions}).encode())
