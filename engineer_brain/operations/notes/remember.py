"""`remember` and `forget`, as the user runs them. An assistant's calls go through `as_assistant.py`."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from engineer_brain.core.errors import Notice
from engineer_brain.core.text.diff import diff
from engineer_brain.core.text.escaping import one_line, replace_surrogates
from engineer_brain.core.text.secret_scan import refuse_secrets
from engineer_brain.notes.editing import set_fields
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.link_resolver import LinkResolver
from engineer_brain.notes.naming import find_note, free_path
from engineer_brain.notes.note import NoteStatus, parse_note
from engineer_brain.notes.placement import FactChange, drop_conflicts, fact_changes, note_to_extend
from engineer_brain.notes.request import NoteRequest, extend_note, new_note_text
from engineer_brain.notes.store import NoteStore, WrittenNote
from engineer_brain.operations.notes.browse import ListedNote, listed_notes
from engineer_brain.operations.parameters import Argument, DryRun, Option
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
    until: date | None
    facts: list[FactChange]
    diff: str
    undo: str | None
    """The version that holds what the note said before, for `restore`."""
    proposals: list[str]
    dry_run: bool
    warnings: list[Notice]


@dataclass(frozen=True)
class ForgetResult:
    action: Literal["retired", "unchanged", "proposed"]
    path: str
    title: str
    backlinks: list[ListedNote]
    undo: str | None
    proposals: list[str]
    dry_run: bool
    warnings: list[Notice]


def remember(run: Run, entry: NoteRequest, *, dry_run: bool = False, draft: bool = False) -> RememberResult:
    """Add the request to the note that it belongs in, or make a new note of it.

    With `draft`, a new note is a draft, and `updated` only says what would change in an existing one.
    """
    today = run.as_of.date()
    action: RememberAction
    with run.workspace.lock(dry_run=dry_run):
        notebook = Notebook.read(run.workspace)
        existing = note_to_extend(notebook, entry, today)
        request, warnings = drop_conflicts(notebook, entry, existing)
        if existing:
            path = existing.path
            store = NoteStore(run.workspace, dry_run=dry_run or draft)
            old_text = store.read(path) or ""
            written = store.edit(path, lambda text: extend_note(path, text, request, today), "remembered more")
            action = "updated" if written.changed else "duplicate"
        else:
            path = free_path(run.workspace, notebook, request.kind, request.heading)
            store = NoteStore(run.workspace, dry_run=dry_run)
            old_text = ""
            why = "drafted by an assistant" if draft else "remembered"
            written = store.create(path, new_note_text(request, today, draft=draft), why)
            action = "inserted"
    note = parse_note(written.path, written.text)
    listed = ListedNote.of(note)
    return RememberResult(
        action=action,
        path=listed.path,
        file=str(run.workspace.notes / listed.path),
        id=listed.id,
        title=note.title,
        kind=note.kind,
        status=note.status,
        until=note.until,
        facts=fact_changes(existing, note, request),
        diff=diff(old_text, written.text, f"{listed.path} (before)", f"{listed.path} (after)"),
        undo=written.undo,
        proposals=[],
        dry_run=dry_run,
        warnings=[*warnings, *notebook.warnings],
    )


def forget(
    run: Run,
    name: Annotated[str, Argument("NAME", help="A note's title, alias, id or path.")],
    *,
    reason: Annotated[
        str | None,
        Option(
            "--reason",
            metavar="WHY",
            help="The reason, kept in the note.",
            tool_help="Why it no longer holds. The user reads this.",
        ),
    ] = None,
    dry_run: DryRun = False,
) -> ForgetResult:
    """Mark the named note as retired. Its file stays."""
    refuse_secrets(reason or "", "The reason")
    fields = {"status": "retired", "updated": run.as_of.date(), "retired_because": one_line(reason or "") or None}
    with run.workspace.lock(dry_run=dry_run or not run.workspace.notes.is_dir()):
        notebook = Notebook.read(run.workspace)
        note = find_note(notebook, name)
        written = WrittenNote(note.path, "", changed=False)
        if note.status != "retired":
            store = NoteStore(run.workspace, dry_run=dry_run)
            written = store.edit(note.path, lambda text: set_fields(text, fields, f"notes/{note.path}"), "forgotten")
    return ForgetResult(
        action="retired" if written.changed else "unchanged",
        path=replace_surrogates(note.path),
        title=note.title,
        backlinks=listed_notes(LinkResolver(notebook).backlinks(note)),
        undo=written.undo,
        proposals=[],
        dry_run=dry_run,
        warnings=notebook.warnings,
    )
