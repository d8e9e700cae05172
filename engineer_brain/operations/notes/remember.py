"""`remember`, as the user runs it. An assistant's call goes through `as_assistant.py`."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from engineer_brain.core.errors import Notice
from engineer_brain.core.text.diff import diff
from engineer_brain.delivery.records import FileChange
from engineer_brain.notes.drafts import CORRECTED, DRAFTED, assistant_may_change, is_assistants_draft
from engineer_brain.notes.editing import set_field
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.naming import free_path, title_from
from engineer_brain.notes.note import Note, NoteStatus, parse_note
from engineer_brain.notes.placement import FactChange, drop_conflicts, fact_changes, note_to_extend, notebook_on
from engineer_brain.notes.preferences import PREFERENCE
from engineer_brain.notes.proposals.passages import Passages
from engineer_brain.notes.proposals.reminder import list_waiting
from engineer_brain.notes.request import NoteRequest, extend_note, new_note_text
from engineer_brain.notes.similar import SimilarNote, reversed_paragraph, similar_notes
from engineer_brain.notes.store import NoteStore, WrittenNote
from engineer_brain.operations.notes.browse import ListedNote
from engineer_brain.operations.notes.tell_assistants import tell_assistants
from engineer_brain.operations.run import Run

RememberAction = Literal["inserted", "duplicate", "updated", "proposed"]


@dataclass(frozen=True)
class RememberResult:
    action: RememberAction
    path: str
    """The path from the notes folder."""
    file: str
    id: str
    title: str
    kind: str
    status: NoteStatus
    in_review: bool
    """Whether the note is an assistant's draft, which waits in `review`."""
    until: date | None
    facts: list[FactChange]
    diff: str
    undo: str | None
    """The version that holds what the note said before, for `restore`."""
    proposals: list[str]
    dry_run: bool
    warnings: list[Notice]
    similar: list[SimilarNote] = field(default_factory=list)
    """The earlier notes that a new one seems to repeat or reverse."""
    files: list[FileChange] = field(default_factory=list)
    """The installed assistants' files."""
    needs_approval: bool = field(default=False, metadata={"exclude": True})
    """Whether an assistant asked for a change that only the user can make, so that nothing was written."""


def remember(run: Run, entry: NoteRequest, *, dry_run: bool = False, draft: bool = False) -> RememberResult:
    """Add the request to the note that it belongs in, or make a new note of it.

    With `draft`, a new note is a draft, and no existing one is written but an assistant's untouched draft.
    """
    today = run.as_of.date()
    action: RememberAction
    is_protected = False
    with run.workspace.lock(dry_run=dry_run):
        notebook = Notebook.read(run.workspace)
        existing = note_to_extend(notebook, entry, today)
        request, warnings = drop_conflicts(notebook, entry, existing)
        if existing:
            old_text = NoteStore(run.workspace).read(existing.path) or ""
            is_protected = draft and not assistant_may_change(run.workspace, existing.path)
            store = NoteStore(run.workspace, dry_run=dry_run or is_protected)
            written = _add_to(store, existing, request, today, corrects=draft and not is_protected)
            action = "updated" if written.changed else "duplicate"
        else:
            old_text = ""
            path = free_path(run.workspace, notebook, request.kind, request.heading)
            text = new_note_text(request, today, draft=draft)
            written = NoteStore(run.workspace, dry_run=dry_run).create(path, text, DRAFTED if draft else "remembered")
            action = "inserted"
            if draft and not dry_run:
                list_waiting(run.workspace)
    note = parse_note(written.path, written.text)
    listed = ListedNote.of(note)
    result = RememberResult(
        action=action,
        path=listed.path,
        file=str(run.workspace.notes / listed.path),
        id=listed.id,
        title=note.title,
        kind=note.kind,
        status=note.status,
        in_review=is_assistants_draft(run.workspace, note),
        until=note.until,
        facts=fact_changes(existing, note, request),
        diff=diff(old_text, written.text, f"{listed.path} (before)", f"{listed.path} (after)"),
        undo=written.undo,
        proposals=[],
        dry_run=dry_run,
        warnings=[*warnings, *notebook.warnings],
        needs_approval=is_protected and written.changed,
    )
    if not existing and request.text and not request.until:  # what is true for a while replaces nothing for good
        result = replace(result, similar=similar_notes(notebook_on(notebook, today).notes, note))
    if dry_run or draft or note.kind != PREFERENCE:
        return result
    delivery = tell_assistants(run)
    return replace(result, files=delivery.files, warnings=[*result.warnings, *delivery.warnings])


def _add_to(store: NoteStore, note: Note, request: NoteRequest, today: date, *, corrects: bool) -> WrittenNote:
    """Add the request to a note. If an assistant `corrects` its draft, the text replaces a sentence it reverses."""

    def change(text: str) -> str:
        if corrects and (outdated := reversed_paragraph(note, request.text)):
            text = Passages(text, f"notes/{note.path}").replace(outdated, request.text)
            if note.title == title_from(outdated):
                text = set_field(text, "title", title_from(request.text))
        return extend_note(note.path, text, request, today)

    return store.edit(note.path, change, CORRECTED if corrects else "remembered more")
