"""The changes that wait for each note, to be shown beside what they would replace."""

from dataclasses import dataclass
from datetime import datetime

from engineer_brain.core.errors import BrainError, Notice
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.proposals.record import Proposal
from engineer_brain.notes.proposals.store import ProposalStore


@dataclass(frozen=True)
class WaitingChange:
    """A proposed change that the user has not reviewed."""

    id: str
    """The proposal's, for `review`."""
    kind: str
    summary: str
    fact: str | None
    """The name of the fact that it sets or contests."""
    before: str
    """The value or passage that it would replace. Empty for an addition, and for a change to the whole note."""
    after: str
    """The new value or text, or the likes of "retired" and "superseded by notes/decisions/redis.md"."""
    why: str
    date: str

    @property
    def successor(self) -> str:
        """The file of the note that would supersede this one, or "" for any other change."""
        return self.after.removeprefix("superseded by ") if self.kind == "supersede" else ""


def waiting_changes(workspace: Workspace, now: datetime, warnings: list[Notice]) -> dict[str, list[WaitingChange]]:
    """Return the proposals that could be approved now, oldest first, by their file: `notes/PATH` or `BRAIN.md`.

    It reads the proposals and their targets, and no other note. A proposed new note is under the file it would get.
    """
    pending = [proposal for proposal in ProposalStore(workspace).read(warnings) if proposal.status == "pending"]
    if not pending:
        return {}
    from engineer_brain.notes.proposals.apply import ProposalApplier

    applier = ProposalApplier(workspace, now)
    by_file: dict[str, list[WaitingChange]] = {}
    for proposal in pending:
        try:
            if applier.stale_reason(proposal):
                continue
        except BrainError:  # `review` says why it cannot be applied
            continue
        by_file.setdefault(proposal.target, []).append(_as_change(proposal))
    return by_file


def _as_change(proposal: Proposal) -> WaitingChange:
    replaces_a_part = bool(proposal.fact or proposal.old)
    return WaitingChange(
        id=proposal.id,
        kind=proposal.kind,
        summary=proposal.summary,
        fact=proposal.fact or None,
        before=proposal.before if replaces_a_part else "",
        after=proposal.after,
        why=proposal.why,
        date=proposal.created.date().isoformat(),
    )
