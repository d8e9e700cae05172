"""`notes inbox`: where each captured line belongs, and filing, ticking, confirming or discarding it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Literal

from engineer_brain.core.errors import BrainError, InputError, Notice
from engineer_brain.core.text.wording import plural
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.inbox.destinations import Destination
from engineer_brain.notes.inbox.edits import LineChanges, with_changes
from engineer_brain.notes.inbox.filing import LineFiler, chosen_destination
from engineer_brain.notes.inbox.journal import hidden_lines, read_inbox
from engineer_brain.notes.inbox.kinds import CaptureKind
from engineer_brain.notes.inbox.lines import CapturedLine
from engineer_brain.notes.inbox.triage import InboxLine, InboxListing, relabelled, ticked_off
from engineer_brain.notes.note import NoteKind
from engineer_brain.notes.store import NoteStore
from engineer_brain.operations.run import Run

Action = Literal["filed", "ticked", "confirmed", "relabelled", "discarded"]


@dataclass(frozen=True)
class Inbox:
    file: str
    lines: list[InboxLine]
    """The lines that wait."""
    action: Action | None = None
    changed: list[InboxLine] = field(default_factory=list)
    undo: str | None = None
    """The version of the inbox before, for `restore`."""
    dry_run: bool = False
    warnings: list[Notice] = field(default_factory=list)


def show_inbox(run: Run) -> Inbox:
    captured = read_inbox(run.workspace)
    notebook = Notebook.read(run.workspace) if captured else Notebook([])
    listing = _listing(run, captured, notebook)
    hidden = hidden_lines(run.workspace, captured)
    shown = [line for line in listing.lines if line.source not in hidden]  # each keeps its number
    return Inbox(str(run.workspace.notes / INBOX), shown, warnings=notebook.warnings)


def file_lines(
    run: Run,
    chosen: Sequence[int | CapturedLine] | None,
    *,
    to: str | None = None,
    kind: NoteKind | None = None,
    dry_run: bool = False,
) -> Inbox:
    """Move the chosen lines, or for None all that are ready, into notes. That confirms and dates them.

    Each line is in its note before it leaves the inbox, so a run that is killed loses none, and the next repeats none.
    """
    if to and kind:
        fix = "Name an existing note, or the kind of a new one."
        raise InputError("--to and --kind cannot be given together.", fix)
    with _lock(run, dry_run):
        captured = read_inbox(run.workspace)
        notebook = Notebook.read(run.workspace)
        listing = _listing(run, captured, notebook)
        selected = listing.select_to_file(chosen)
        named_note = chosen_destination(notebook, to) if to else None
        for line in selected:
            listing.require_fileable(line)

        filer = LineFiler(run.workspace, notebook, run.as_of.date(), dry_run=dry_run)
        filed = []
        warnings = list(notebook.warnings)
        for line in selected:
            destination = Destination.new(line.source, kind) if kind else named_note or line.home
            if destination is None:
                continue
            try:
                filed.append(replace(line, home=filer.file(line.source, destination)))
            except BrainError as error:
                if chosen is not None and len(selected) == 1:
                    raise
                warnings.append(Notice("inbox", f"Line {line.number} was not filed. {error.message}", error.fix))
        result = _save(run, listing, "filed", {line.source: None for line in filed}, dry_run)
    return replace(result, changed=filed, warnings=warnings)


def mark_lines(
    run: Run,
    action: Action,
    chosen: Sequence[int | CapturedLine],
    *,
    kind: CaptureKind | None = None,
    dry_run: bool = False,
) -> Inbox:
    """Tick, confirm, relabel or discard the chosen lines. `kind` is what relabelled lines become."""
    with _lock(run, dry_run):
        listing = _listing(run, read_inbox(run.workspace), Notebook.read(run.workspace))
        changes: dict[CapturedLine, CapturedLine | None] = {}
        for line in listing.select(chosen):
            if action == "discarded":
                changes[line.source] = None
                continue
            marked = line.source
            if action == "ticked":
                marked = ticked_off(line, run.as_of.replace(tzinfo=None))
            if kind:
                marked = relabelled(marked, kind)
            changes[line.source] = replace(marked, unconfirmed=False)
        return _save(run, listing, action, changes, dry_run)


def _lock(run: Run, dry_run: bool) -> AbstractContextManager[None]:
    """Return the workspace's lock. Without a notes folder there is nothing to change, and no folder is made."""
    return run.workspace.lock(dry_run=dry_run or not run.workspace.notes.is_dir())


def _listing(run: Run, captured: list[CapturedLine], notebook: Notebook) -> InboxListing:
    return InboxListing(captured, notebook, run.as_of.replace(tzinfo=None), run.settings)


def _save(run: Run, listing: InboxListing, action: Action, changes: LineChanges, dry_run: bool) -> Inbox:
    """Write the changes to the inbox, and return what it then holds."""
    undo = None
    if changes:
        store = NoteStore(run.workspace, dry_run=dry_run)
        why = f"{action} {plural(len(changes), 'line')}"
        undo = store.edit(INBOX, lambda text: with_changes(text, changes, INBOX), why).undo
    file = str(run.workspace.notes / INBOX)
    return Inbox(file, listing.remaining_after(changes), action, listing.changed_by(changes), undo, dry_run)
