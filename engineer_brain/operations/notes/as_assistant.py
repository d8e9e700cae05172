"""`remember` and `forget` for an assistant, which may change its own drafts but only proposes a change to a note."""

from dataclasses import replace

from engineer_brain.core.errors import BrainError, Notice
from engineer_brain.notes.note import Note, parse_note
from engineer_brain.notes.proposals.record import NOTES, Proposal, ProposedChange
from engineer_brain.notes.request import NoteRequest, has_paragraphs, with_attribution
from engineer_brain.notes.similar import reversed_paragraph
from engineer_brain.notes.store import NoteStore
from engineer_brain.operations.notes.forget import ForgetResult, forget
from engineer_brain.operations.notes.propose import ProposeResult, propose
from engineer_brain.operations.notes.remember import RememberResult, remember
from engineer_brain.operations.run import Run


def remember_as_assistant(run: Run, entry: NoteRequest, *, dry_run: bool = False) -> RememberResult:
    """Make or correct a draft. Where the user's call would update any other note, each part becomes a proposal."""
    result = remember(run, entry, dry_run=dry_run, draft=True)
    if result.action == "inserted" and not dry_run:
        return with_similar_proposed(run, result, entry.source)
    return with_changes_proposed(run, entry, result, dry_run=dry_run)


def with_changes_proposed(run: Run, entry: NoteRequest, result: RememberResult, *, dry_run: bool) -> RememberResult:
    """Propose whatever of the request was not written, because the note is the user's."""
    if not result.needs_approval:
        return result
    note = parse_note(result.path, NoteStore(run.workspace).read(result.path) or "")
    changes = _changes_to(note, entry, result)
    outcomes = _propose_all(run, changes, "An assistant wants this remembered.", entry.source, dry_run)
    pending = _pending(outcomes)
    pending_facts = {proposal.fact for proposal in pending}
    is_new = any(outcome.action == "proposed" for outcome in outcomes)
    return replace(
        result,
        action="proposed" if is_new else "duplicate",
        until=note.until,
        facts=[fact for fact in result.facts if fact.name in pending_facts],
        diff="".join(proposal.diff for proposal in pending),
        proposals=[proposal.id for proposal in pending],
        warnings=[*result.warnings, *_names_left_out(entry, note), *_already_decided(outcomes)],
    )


def forget_as_assistant(run: Run, name: str, *, reason: str | None = None, dry_run: bool = False) -> ForgetResult:
    """Forget an assistant's untouched draft. For any other note, propose it."""
    result = forget(run, name, reason=reason, dry_run=dry_run, by_assistant=True)
    if not result.needs_approval:
        return result
    change = ProposedChange(kind="retire", target=NOTES + result.path)
    if result.passage:
        change = replace(change, kind="replace", old=result.passage)
    why = (reason or "").strip() or "An assistant gave no reason."
    outcomes = _propose_all(run, [change], why, None, dry_run)
    pending = _pending(outcomes)
    return replace(
        result,
        action="proposed" if pending else "unchanged",
        proposals=[proposal.id for proposal in pending],
        warnings=[*result.warnings, *_already_decided(outcomes)],
    )


def _changes_to(note: Note, entry: NoteRequest, result: RememberResult) -> list[ProposedChange]:
    """Return a change for the request's text, for each of its facts and for its last day, where they are new."""
    target = NOTES + result.path
    changes = []
    if entry.text and not has_paragraphs(note.body, entry.text):
        if outdated := reversed_paragraph(note, entry.text):
            changes.append(ProposedChange(kind="replace", target=target, old=outdated, text=entry.text))
        else:
            changes.append(ProposedChange(kind="add", target=target, text=with_attribution(entry.text, entry.source)))
    for fact in result.facts:
        changes.append(ProposedChange(kind="fact", target=target, fact=fact.name, text=fact.after))
    if entry.until and entry.until != note.until:
        changes.append(ProposedChange(kind="expire", target=target, text=entry.until.isoformat()))
    return changes


def with_similar_proposed(run: Run, result: RememberResult, source: str | None) -> RememberResult:
    """Propose that a new draft be merged into the note that it repeats, or supersede those that it reverses."""
    draft = NOTES + result.path
    proposals = []
    warnings = list(result.warnings)
    for similar in result.similar:
        earlier = NOTES + similar.path
        if similar.relation == "paraphrase":
            change = ProposedChange(kind="merge", target=draft, other=earlier)
            why = f'The draft seems to repeat "{similar.title}".'
        else:
            change = ProposedChange(kind="supersede", target=earlier, other=draft)
            why = f'The later "{result.title}" seems to reverse it.'
        try:
            proposals += _pending([propose(run, change, why=why, source=source)])
        except BrainError as error:  # the draft is saved, and stands by itself
            warnings.append(Notice.of("notes", error))
    return replace(result, proposals=[proposal.id for proposal in proposals], warnings=warnings)


def _propose_all(
    run: Run, changes: list[ProposedChange], why: str, source: str | None, dry_run: bool
) -> list[ProposeResult]:
    """Propose each change. All are tried before any is stored, so that a refusal leaves none behind."""
    tried = [propose(run, change, why=why, source=source, dry_run=True) for change in changes]
    if dry_run:
        return tried
    return [propose(run, change, why=why, source=source) for change in changes]


def _pending(outcomes: list[ProposeResult]) -> list[Proposal]:
    return [outcome.proposal for outcome in outcomes if outcome.proposal.status == "pending"]


def _names_left_out(request: NoteRequest, note: Note) -> list[Notice]:
    """Return a warning if the request gives an alias or a tag that the note lacks."""
    if {*request.aliases, *request.tags} <= {*note.aliases, *note.tags}:
        return []
    message = f"Aliases and tags cannot be proposed for {NOTES}{note.path}, so they were left out."
    return [Notice("notes", message, "Ask the user to add them.")]


def _already_decided(outcomes: list[ProposeResult]) -> list[Notice]:
    warnings = []
    for outcome in outcomes:
        proposal = outcome.proposal
        if proposal.status != "pending":
            message = f"The user has already {proposal.status} this, as proposal {proposal.id}."
            warnings.append(Notice("notes", message, "Do not ask again."))
    return warnings
