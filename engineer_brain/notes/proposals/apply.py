"""Checks a proposal against the files as they are now, and carries it out."""

from dataclasses import dataclass, replace
from datetime import datetime

from engineer_brain.core.errors import BrainError
from engineer_brain.core.text.diff import diff
from engineer_brain.core.text.secret_scan import find_secrets
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.drafts import CORRECTED, assistant_may_change
from engineer_brain.notes.proposals.edits import FileEdit, before_and_after, edits_for
from engineer_brain.notes.proposals.merging import sentences_dropped, sentences_written
from engineer_brain.notes.proposals.record import NOTES, Proposal, fingerprint
from engineer_brain.notes.proposals.store import ProposalStore
from engineer_brain.notes.proposals.targets import Targets


@dataclass(frozen=True)
class AppliedEdit:
    path: str
    undo: str | None
    """The version that holds what the file said before, for `restore`."""


class ProposalApplier:
    """Previews and applies proposals. Whoever calls `apply` holds the workspace's lock."""

    def __init__(self, workspace: Workspace, now: datetime) -> None:
        self._now = now
        self.targets = Targets(workspace)
        self.store = ProposalStore(workspace)

    def with_fingerprints(self, proposal: Proposal) -> Proposal:
        """Return the proposal with the present fingerprint of each part that it rests on."""
        seen = {edit.file: self._fingerprint_now(edit) for edit in self._edits(proposal)}
        return replace(proposal, seen=seen)

    def with_preview(self, proposal: Proposal) -> Proposal:
        """Return the proposal with what it would change now, which may be nothing. Raises what applying it would."""
        diffs = ""
        for edit in self._remaining_edits(proposal):
            old_text = self.targets.read(edit.file)
            new_text = self.targets.write(edit.file, old_text, edit.rewrite, "", dry_run=True).text
            if proposal.kind == "merge" and edit.file == proposal.other:
                proposal = self._with_sentences(proposal, old_text or "", new_text)
            old_name = "(new)" if old_text is None else edit.file
            diffs += diff(old_text or "", new_text, old_name, edit.file)
        before, after = before_and_after(proposal, self.targets)
        return replace(
            proposal, before=mask_secret_lines(before), after=mask_secret_lines(after), diff=mask_secret_lines(diffs)
        )

    def stale_reason(self, proposal: Proposal) -> str | None:
        """Return why the proposal no longer fits the files, or None if it does."""
        for edit in self._remaining_edits(proposal):
            now = self._fingerprint_now(edit)
            then = proposal.seen.get(edit.file)
            if now == then:
                continue
            if then == "absent":
                return f"{edit.file} has been created since."
            if now == "absent":
                return f"{edit.file} has been deleted or moved."
            if now == "retired":
                return f"{edit.file} has been retired or superseded."
            return f"{_name_of_part(proposal, edit.file)} has changed since."
        return None

    def already_written(self, proposal: Proposal) -> list[str]:
        """Return the files that an interrupted approval had changed."""
        files = list(proposal.written)
        for file, planned in proposal.writing.items():
            if fingerprint(self.targets.read(file)) == planned:
                files.append(file)
        return list(dict.fromkeys(files))

    def apply(self, proposal: Proposal, why: str, pending: list[Proposal]) -> list[AppliedEdit]:
        """Make the proposal's edits. Each is noted in the proposal before and after, so a killed run can be finished.

        Those of the other `pending` proposals that only add to a file, and were valid until now, stay valid.
        """
        edits = self._remaining_edits(proposal)
        texts = {edit.file: self.targets.read(edit.file) for edit in edits}
        additions = self._valid_additions(pending, texts)
        proposal = replace(proposal, written=self.already_written(proposal))
        applied = []
        for edit in edits:
            planned = self.targets.write(edit.file, texts[edit.file], edit.rewrite, why, dry_run=True)
            if not planned.changed:
                continue
            proposal = replace(proposal, writing={edit.file: fingerprint(planned.text)})
            self._save_progress(proposal)
            written = self.targets.write(edit.file, texts[edit.file], edit.rewrite, why, dry_run=False)
            proposal = replace(proposal, writing={}, written=[*proposal.written, edit.file])
            self._save_progress(proposal)
            applied.append(AppliedEdit(edit.file, written.undo))
        for other, edit in additions:
            now = self._fingerprint_now(edit)
            if now != "retired":
                self.store.save(replace(other, seen=other.seen | {edit.file: now}))
        return applied

    def changes_only_drafts(self, proposal: Proposal) -> bool:
        """Return whether an assistant may change each of its files. A contradiction asks for the user's say."""
        if proposal.kind in ("new", "contradiction") or not proposal.target.startswith(NOTES):
            return False
        paths = [edit.file.removeprefix(NOTES) for edit in self._edits(proposal)]
        return all(assistant_may_change(self.targets.workspace, path) for path in paths)

    def correct_drafts(self, proposal: Proposal) -> None:
        """Make the proposal's edits as an assistant's corrections. The proposal is not stored."""
        for edit in self._edits(proposal):
            self.targets.write(edit.file, self.targets.read(edit.file), edit.rewrite, CORRECTED, dry_run=False)
        if proposal.kind in ("retire", "supersede", "merge"):
            self.store.close_those_naming(proposal.target, self._now)
        self.store.close_outdated_by(proposal)

    def _with_sentences(self, merge: Proposal, receiver_before: str, receiver_after: str) -> Proposal:
        writes = sentences_written(receiver_before, receiver_after)
        drops = sentences_dropped(self.targets.read(merge.target) or "", receiver_after)
        return replace(merge, writes=list(map(mask_secret_lines, writes)), drops=list(map(mask_secret_lines, drops)))

    def _edits(self, proposal: Proposal) -> list[FileEdit]:
        return edits_for(proposal, self.targets, self._now.date())

    def _remaining_edits(self, proposal: Proposal) -> list[FileEdit]:
        done = self.already_written(proposal)
        return [edit for edit in self._edits(proposal) if edit.file not in done]

    def _fingerprint_now(self, edit: FileEdit) -> str:
        return edit.fingerprint_of(self.targets.read(edit.file))

    def _save_progress(self, proposal: Proposal) -> None:
        if proposal.kind != "draft":  # a draft's own status tells how far it got
            self.store.save(proposal)

    def _valid_additions(
        self, pending: list[Proposal], texts: dict[str, str | None]
    ) -> list[tuple[Proposal, FileEdit]]:
        """Return the edits that only add to one of the files in `texts` and are not stale, each with its proposal."""
        found = []
        for proposal in pending:
            try:
                found += [
                    (proposal, edit) for edit in self._edits(proposal) if _is_valid_addition(proposal, edit, texts)
                ]
            except BrainError:  # reported when its own turn comes
                continue
        return found


def _is_valid_addition(proposal: Proposal, edit: FileEdit, texts: dict[str, str | None]) -> bool:
    if not edit.appends or edit.file not in texts:
        return False
    return edit.fingerprint_of(texts[edit.file]) == proposal.seen.get(edit.file)


def _name_of_part(proposal: Proposal, file: str) -> str:
    """Return the words for the part of `file` that the proposal rests on."""
    if proposal.old:
        return f"That passage of {file}"
    if proposal.section:
        return f"The section '{proposal.section}' of {file}"
    if proposal.fact:
        return f"The fact '{proposal.fact}' in {file}"
    return file


def mask_secret_lines(text: str) -> str:
    """Return `text` without the lines that hold a secret, so that none is copied from a file into a proposal."""
    lines = text.split("\n")
    for secret in find_secrets(text):
        first = lines[secret.line - 1][:1]
        diff_sign = first if first in "+- " else ""
        lines[secret.line - 1] = f"{diff_sign}[a line that holds {secret.kind}]"
    return "\n".join(lines)
