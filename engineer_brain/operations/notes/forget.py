"""`forget`, as the user runs it. An assistant's call goes through `as_assistant.py`."""

from dataclasses import asdict, dataclass, field, replace
from typing import Literal

from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.text.escaping import one_line, replace_surrogates
from engineer_brain.core.text.secret_scan import refuse_secrets
from engineer_brain.delivery.records import FileChange
from engineer_brain.notes.drafts import CORRECTED, assistant_may_change
from engineer_brain.notes.editing import set_fields
from engineer_brain.notes.link_resolver import LinkResolver
from engineer_brain.notes.meetings.source import kept_source_notices
from engineer_brain.notes.naming import choose_note, find_note
from engineer_brain.notes.note import Note
from engineer_brain.notes.placement import notebook_on
from engineer_brain.notes.preferences import PREFERENCE
from engineer_brain.notes.proposals.edits import edits_for
from engineer_brain.notes.proposals.record import NOTES, Proposal, ProposedChange
from engineer_brain.notes.proposals.request import require_live, validate_change
from engineer_brain.notes.proposals.store import ProposalStore
from engineer_brain.notes.proposals.targets import Targets
from engineer_brain.notes.sentences import notes_meant, passage_among_others
from engineer_brain.notes.store import NoteStore, WrittenNote
from engineer_brain.operations.notes.browse import ListedNote, listed_notes
from engineer_brain.operations.notes.tell_assistants import tell_assistants
from engineer_brain.operations.run import Run

ForgetAction = Literal["retired", "removed", "superseded", "merged", "unchanged", "proposed"]
_ACTIONS: dict[str, ForgetAction] = {
    "retire": "retired",
    "replace": "removed",
    "supersede": "superseded",
    "merge": "merged",
}


@dataclass(frozen=True)
class ForgetResult:
    action: ForgetAction
    path: str
    title: str
    passage: str | None
    """The paragraphs that go, where the note says more and stays."""
    successor: str | None
    """The note that takes its place, or that it is merged into."""
    backlinks: list[ListedNote]
    undo: str | None
    proposals: list[str]
    dry_run: bool
    warnings: list[Notice]
    files: list[FileChange] = field(default_factory=list)
    """The installed assistants' files."""
    needs_approval: bool = field(default=False, metadata={"exclude": True})
    """Whether an assistant asked for a change that only the user can make, so that nothing was written."""


def forget(
    run: Run,
    name: str,
    *,
    reason: str | None = None,
    superseded_by: str | None = None,
    merge_into: str | None = None,
    dry_run: bool = False,
    by_assistant: bool = False,
) -> ForgetResult:
    """Retire the named note, whose file stays. Text that was added to a longer note is taken out of it.

    With `by_assistant`, no note is written but an assistant's untouched draft.
    """
    refuse_secrets(reason or "", "The reason")
    with run.workspace.lock(dry_run=dry_run or not run.workspace.notes.is_dir()):
        targets = Targets(run.workspace)
        notebook = notebook_on(targets.notebook, run.as_of.date())
        found, by_text = notes_meant(notebook, name)
        note = choose_note(found, name) if found else find_note(notebook, name)
        successor_name = superseded_by or merge_into
        successor = find_note(notebook, successor_name) if successor_name else None
        passage = passage_among_others(note, name) if by_text else None
        change = _change(note, passage, successor, merges=bool(merge_into))
        is_protected = by_assistant and not assistant_may_change(run.workspace, note.path)
        why = CORRECTED if by_assistant else "forgotten"
        written = WrittenNote(note.path, "", changed=False)
        if note.status != "retired":
            written = _write(run, targets, change, reason, why, dry_run or is_protected)
    warnings = list(notebook.warnings)
    if change.kind == "retire" and not (dry_run or by_assistant):
        warnings += kept_source_notices(run.workspace, note.id)
    result = ForgetResult(
        action=_ACTIONS[change.kind] if written.changed else "unchanged",
        path=replace_surrogates(note.path),
        title=note.title,
        passage=passage,
        successor=replace_surrogates(successor.path) if successor else None,
        backlinks=listed_notes(LinkResolver(notebook).backlinks(note)),
        undo=written.undo,
        proposals=[],
        dry_run=dry_run,
        warnings=warnings,
        needs_approval=is_protected and written.changed,
    )
    if dry_run or by_assistant or PREFERENCE not in (note.kind, successor and successor.kind):
        return result
    delivery = tell_assistants(run)
    return replace(result, files=delivery.files, warnings=[*result.warnings, *delivery.warnings])


def _change(note: Note, passage: str | None, successor: Note | None, *, merges: bool) -> ProposedChange:
    """Return what forgetting comes to, in the terms of a proposal."""
    target = NOTES + note.path
    if passage and successor:
        raise InputError(f"That text is only a part of {target}.", "Name the note itself, or forget just the text.")
    if successor:
        return ProposedChange(kind="merge" if merges else "supersede", target=target, other=NOTES + successor.path)
    if passage:
        return ProposedChange(kind="replace", target=target, old=passage)
    return ProposedChange(kind="retire", target=target)


def _write(
    run: Run, targets: Targets, change: ProposedChange, reason: str | None, why: str, dry_run: bool
) -> WrittenNote:
    """Make the change, close the proposals that it leaves without a note, and return the last file written."""
    today = run.as_of.date()
    if change.kind == "retire":
        fields = {"status": "retired", "updated": today, "retired_because": one_line(reason or "") or None}
        store = NoteStore(run.workspace, dry_run=dry_run)
        path = change.target.removeprefix(NOTES)
        written = store.edit(path, lambda text: set_fields(text, fields, change.target), why)
    else:
        require_live(validate_change(change, targets), targets)
        for edit in edits_for(Proposal(**asdict(change), id="", why=why, created=run.as_of), targets, today):
            written = targets.write(edit.file, targets.read(edit.file), edit.rewrite, why, dry_run=dry_run)
    if not dry_run and change.kind != "replace":
        ProposalStore(run.workspace).close_those_naming(change.target, run.as_of)
    return written
