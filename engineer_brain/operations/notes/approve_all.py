"""`review approve --all`: approves everything that waits and passes a filter."""

from dataclasses import dataclass
from typing import get_args

from engineer_brain.core.errors import BrainError, InputError, Notice
from engineer_brain.core.text.wording import unknown_choice_error
from engineer_brain.notes.naming import FOLDERS
from engineer_brain.notes.proposals.record import ChangeKind, Proposal
from engineer_brain.notes.rewordings import SearchTerm
from engineer_brain.operations.notes.review import Decision, approve, kinds_of_notes, list_proposals, show_proposal
from engineer_brain.operations.run import Run

_KINDS = ("draft", *get_args(ChangeKind), "expire", *FOLDERS)


@dataclass(frozen=True)
class Decisions:
    decisions: list[Decision]
    left: int
    """How many still wait."""
    dry_run: bool
    warnings: list[Notice]


def approve_all(run: Run, *, kind: str | None = None, about: str | None = None, dry_run: bool = False) -> Decisions:
    """Approve the drafts, and then the proposals, oldest first. One that cannot be applied stays, with a warning.

    `kind` is that of a proposal or of its note. `about` is looked for in its text and its files' names.
    """
    if kind is not None and kind not in _KINDS:
        raise unknown_choice_error("kind", kind, _KINDS)
    if about is not None and not about.strip():
        raise InputError("--about is empty.", "Give a word, or leave it out to approve everything.")
    waiting = list_proposals(run)
    warnings = list(waiting.warnings)
    decisions = []
    for proposal in sorted(waiting.proposals, key=lambda proposal: proposal.kind != "draft"):
        try:
            if _passes(run, proposal, kind, about):
                decisions.append(_approve_if_current(run, proposal, dry_run))
                warnings += decisions[-1].warnings
        except BrainError as error:
            warnings.append(Notice("proposals", f"{proposal.id} was not approved. {error.message}", error.fix))
    return Decisions(decisions, waiting.pending - len(decisions), dry_run, list(dict.fromkeys(warnings)))


def _approve_if_current(run: Run, proposal: Proposal, dry_run: bool) -> Decision:
    """Approve the proposal, unless it is stale by now. An earlier approval of the same run may have made it so."""
    if reason := show_proposal(run, proposal.id).proposal.reason:
        raise InputError(reason, f"Close it with `engineer-brain review reject {proposal.id}`.")
    return approve(run, proposal.id, dry_run=dry_run)


def _passes(run: Run, proposal: Proposal, kind: str | None, about: str | None) -> bool:
    if kind and kind != proposal.kind and kind not in kinds_of_notes(run, proposal):
        return False
    parts = (proposal.target, proposal.other, proposal.title, proposal.fact, proposal.old, proposal.after)
    return not about or SearchTerm(about).is_in("\n".join(parts))
