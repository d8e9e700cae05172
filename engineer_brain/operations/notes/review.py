"""`review`: the proposals and drafts that wait for the user, and the user's decisions.

Only surfaces that the user works may call `approve` and `reject`: never MCP.
"""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from engineer_brain.core.errors import BrainError, InputError, Notice, RefusedError
from engineer_brain.core.text.wording import listing, shorten
from engineer_brain.delivery.records import FileChange
from engineer_brain.notes.drafts import APPROVED
from engineer_brain.notes.note import parse_note
from engineer_brain.notes.preferences import PREFERENCE
from engineer_brain.notes.proposals.apply import AppliedEdit, ProposalApplier
from engineer_brain.notes.proposals.edits import text_to_write
from engineer_brain.notes.proposals.queue import ProposalQueue
from engineer_brain.notes.proposals.record import BRAIN, Proposal
from engineer_brain.notes.proposals.request import clean_line, clean_text
from engineer_brain.notes.proposals.targets import Targets
from engineer_brain.operations.notes.propose import with_summary
from engineer_brain.operations.notes.tell_assistants import tell_assistants
from engineer_brain.operations.parameters import Option
from engineer_brain.operations.run import Run

WORDLESS = ("link", "supersede", "retire", "expire")
"""The kinds of proposal that have no text to reword."""


@dataclass(frozen=True)
class ProposalList:
    proposals: list[Proposal]
    """The proposals, oldest first. The preview of a pending one is against the files as they are now."""
    pending: int
    decided: int
    warnings: list[Notice]


@dataclass(frozen=True)
class ProposalDetail:
    proposal: Proposal
    warnings: list[Notice]


@dataclass(frozen=True)
class Decision:
    action: Literal["approved", "rejected", "stale", "unchanged"]
    """What happened: `unchanged` where it had already been decided this way."""
    proposal: Proposal
    dry_run: bool
    warnings: list[Notice]
    applied: list[AppliedEdit] = field(default_factory=list)
    files: list[FileChange] = field(default_factory=list)
    """The installed assistants' files."""


def list_proposals(
    run: Run, *, decided: Annotated[bool, Option("--all", help="List the decided ones too.")] = False
) -> ProposalList:
    """Return the proposals and drafts that wait and, with `decided`, the rest too. Writes nothing."""
    review = _Review(run)
    proposals = review.queue.all()
    pending = [proposal for proposal in proposals if proposal.status == "pending"]
    shown = proposals if decided else pending
    refreshed = [review.refreshed(proposal) for proposal in shown]
    return ProposalList(refreshed, len(pending), len(proposals) - len(pending), review.queue.warnings)


def show_proposal(run: Run, name: str) -> ProposalDetail:
    """Return one proposal. `name` is an id, the start of one, or the name of a draft note."""
    review = _Review(run)
    proposal = review.refreshed(review.queue.find(name))
    return ProposalDetail(proposal, review.queue.warnings)


def wording_of(run: Run, name: str) -> tuple[Proposal, str]:
    """Return a proposal, and its text for the user to reword in an editor."""
    review = _Review(run)
    proposal = review.queue.find(name)
    review.require_rewordable(proposal)
    return review.refreshed(proposal), text_to_write(proposal, review.applier.targets)


def approve(run: Run, name: str, *, text: str | None = None, dry_run: bool = False) -> Decision:
    """Apply a proposal, with `text` in place of its own if given. A stale one is closed, and changes nothing."""
    with _lock(run, dry_run):
        decision = _Review(run, dry_run).approve(name, text)
    if decision.action == "stale" or dry_run or not _reaches_assistants(run, decision.proposal):
        return decision
    delivery = tell_assistants(run)
    return replace(decision, files=delivery.files, warnings=[*decision.warnings, *delivery.warnings])


def reject(run: Run, name: str, *, reason: str | None = None, dry_run: bool = False) -> Decision:
    """Close a proposal without applying it. A draft note is retired."""
    reason = clean_line(reason or "", "The reason") or None
    with _lock(run, dry_run):
        return _Review(run, dry_run).reject(name, reason)


def kinds_of_notes(run: Run, proposal: Proposal) -> set[str]:
    """Return the kinds of the notes that a proposal names or starts."""
    kinds = {proposal.note_kind}
    for file in (proposal.target, proposal.other):
        if file and file != BRAIN and (text := Targets(run.workspace).read(file)) is not None:
            kinds.add(parse_note(file, text).kind)
    return kinds


def _reaches_assistants(run: Run, proposal: Proposal) -> bool:
    return proposal.target == BRAIN or PREFERENCE in kinds_of_notes(run, proposal)


def _lock(run: Run, dry_run: bool) -> AbstractContextManager[None]:
    """Return the workspace's lock. Without our folder there is nothing to decide, and none is made."""
    return run.workspace.lock(dry_run=dry_run or not run.workspace.folder.is_dir())


class _Review:
    """The steps of one call of `review`."""

    def __init__(self, run: Run, dry_run: bool = False) -> None:
        self._run = run
        self._dry_run = dry_run
        self.applier = ProposalApplier(run.workspace, run.as_of)
        self.queue = ProposalQueue(self.applier.store, self.applier.targets, run.as_of.date())

    def refreshed(self, proposal: Proposal) -> Proposal:
        """Return the proposal with its summary and, if it is pending, what it would change now or why it cannot."""
        if proposal.status == "pending" and proposal.kind != "draft":
            try:
                if reason := self.applier.stale_reason(proposal):
                    proposal = replace(proposal, reason=reason)
                else:
                    proposal = self.applier.with_preview(proposal)
            except BrainError as error:
                proposal = replace(proposal, reason=f"{error.message} {error.fix}")
        return with_summary(self._run, proposal)

    def approve(self, name: str, text: str | None) -> Decision:
        proposal = self.queue.find(name)
        if proposal.status == "approved" and text is None:
            return Decision("unchanged", proposal, self._dry_run, self.queue.warnings)
        self._require_pending(proposal)
        if text is not None:
            self.require_rewordable(proposal)
        if reason := self.applier.stale_reason(proposal):
            return self._close_as_stale(proposal, reason)
        if text is not None:
            proposal = self._reworded(proposal, text)
        previewed = self.applier.with_preview(proposal)  # raises before the first write, if any would fail
        if not self.applier.already_written(proposal):
            proposal = previewed
        why = APPROVED if proposal.kind == "draft" else f"approved {proposal.id}: {shorten(proposal.why, 200)}"
        applied = self._apply(proposal, why)
        return self._close(proposal, "approved", None, applied)

    def reject(self, name: str, reason: str | None) -> Decision:
        proposal = self.queue.find(name)
        if proposal.status == "rejected":
            return Decision("unchanged", proposal, self._dry_run, self.queue.warnings)
        self._require_untouched(proposal)
        applied = []
        if proposal.kind == "draft":
            applied = self._apply(replace(proposal, status="rejected"), "rejected the draft")
            if not self._dry_run:
                self.applier.store.close_those_naming(proposal.target, self._run.as_of)
        return self._close(proposal, "rejected", reason, applied)

    def require_rewordable(self, proposal: Proposal) -> None:
        self._require_untouched(proposal)
        if proposal.kind in WORDLESS:
            raise InputError(f"A proposal to {proposal.kind} has no text to edit.", "Approve it or reject it.")

    def _require_pending(self, proposal: Proposal) -> None:
        if proposal.status == "approved":
            fix = "To undo it, see `engineer-brain history --all`, or edit the file."
            raise RefusedError(f"{proposal.id} was already approved.", fix)
        if proposal.status != "pending":
            outcome = "rejected" if proposal.status == "rejected" else "closed as stale"
            reason = f" {proposal.reason}" if proposal.status == "stale" and proposal.reason else ""
            raise RefusedError(
                f"{proposal.id} was already {outcome}.{reason}", "If you want the change, edit the file."
            )

    def _require_untouched(self, proposal: Proposal) -> None:
        """Raise unless the proposal is pending, and no approval of it has begun to write."""
        self._require_pending(proposal)
        if written := self.applier.already_written(proposal):
            message = f"An approval of {proposal.id} was interrupted after it had changed {listing(written)}."
            raise RefusedError(message, f"Finish it with `engineer-brain review approve {proposal.id}`.")

    def _reworded(self, proposal: Proposal, text: str) -> Proposal:
        text = clean_text(text, proposal.kind)
        if not text.strip() and proposal.kind != "replace":
            raise InputError("The new text is empty, so nothing changed.", "To turn the proposal down, reject it.")
        reworded = replace(proposal, text=text, proposed_text=proposal.original_text)
        if proposal.kind == "draft":
            return reworded
        return self.applier.with_fingerprints(reworded)

    def _apply(self, proposal: Proposal, why: str) -> list[AppliedEdit]:
        if self._dry_run:
            return []
        others = [other for other in self.queue.stored if other.status == "pending" and other.id != proposal.id]
        return self.applier.apply(proposal, why, others)

    def _close_as_stale(self, proposal: Proposal, reason: str) -> Decision:
        warnings = self.queue.warnings
        for file in (*proposal.written, *proposal.writing):
            message = f"An approval of {proposal.id} was interrupted, and may have changed {file}."
            warnings.append(Notice("proposals", message, "Look at that file. Nothing was lost."))
        return replace(self._close(proposal, "stale", reason, []), warnings=warnings)

    def _close(
        self,
        proposal: Proposal,
        status: Literal["approved", "rejected", "stale"],
        reason: str | None,
        applied: list[AppliedEdit],
    ) -> Decision:
        closed = replace(proposal, status=status, reason=reason, decided=self._run.as_of, writing={}, written=[])
        closed = with_summary(self._run, closed)
        if not self._dry_run:
            self.applier.store.save(closed)
        return Decision(status, closed, self._dry_run, self.queue.warnings, applied)
