"""Where proposals are kept: one JSON file each, outside the notes and the cache. Decided ones stay."""

import json
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.records.serialization import from_dict
from engineer_brain.core.storage.files import write_bytes
from engineer_brain.core.storage.versioned import read_versioned_json
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.privacy import PrivateMeetings, hides_private
from engineer_brain.notes.proposals.record import ID_LENGTH, NOTES, Proposal, fingerprint

FORMAT = 1


class ProposalStore:
    """Reads and writes the proposals' files. Whoever writes holds the workspace's lock."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._meetings = PrivateMeetings(workspace.notes)
        self._folder = workspace.folder / "proposals"

    def read(self, warnings: list[Notice]) -> list[Proposal]:
        """Return the proposals, oldest first. A file that cannot be used adds to `warnings`."""
        proposals, skipped = self.read_all()
        warnings += skipped.values()
        return proposals

    def read_all(self) -> tuple[list[Proposal], dict[Path, Notice]]:
        """Return the proposals, oldest first, and each file that cannot be used, with the reason."""
        proposals = []
        skipped = {}
        for file in self._files():
            try:
                proposal = _load(file)
                if not self._is_hidden(proposal):
                    proposals.append(proposal)
            except RefusedError as error:
                skipped[file] = Notice("proposals", f"{error.message} It was skipped.", error.fix)
        proposals.sort(key=lambda proposal: proposal.created.timestamp())
        return proposals, skipped

    def pending(self) -> list[Proposal]:
        return [proposal for proposal in self.read([]) if proposal.status == "pending"]

    def close_outdated_by(self, later: Proposal) -> None:
        """Close the waiting corrections of what `later` corrects."""
        for proposal in self.pending():
            if proposal.id != later.id and proposal.is_outdated_by(later):
                self._close(proposal, f"A later correction, {later.id}, took its place.", later.created)

    def close_those_naming(self, file: str, now: datetime) -> None:
        """Close the waiting proposals that need a note which has just been retired or superseded."""
        for proposal in self.pending():
            if file in (proposal.target, proposal.other) and not (proposal.writing or proposal.written):
                self._close(proposal, f"{file} has been retired or superseded.", now)

    def same_requests(self, proposal: Proposal, warnings: list[Notice]) -> list[Proposal]:
        """Return the stored proposals that asked for the same change before any rewording, newest first."""
        found = []
        for stored in reversed(self.read(warnings)):
            if replace(stored, text=stored.original_text).key == proposal.key:
                found.append(stored)
        return found

    def free_id(self, proposal: Proposal) -> str:
        """Return an id for a new proposal that no file has, not even a damaged one."""
        attempt = 0
        while True:
            proposal_id = fingerprint([proposal.key, proposal.seen, attempt])[:ID_LENGTH]
            if not (self._folder / f"{proposal_id}.json").exists():
                return proposal_id
            attempt += 1

    def save(self, proposal: Proposal) -> None:
        text = json.dumps({"format": FORMAT, **asdict(proposal)}, indent=2, default=datetime.isoformat)
        write_bytes(self._folder / f"{proposal.id}.json", f"{text}\n".encode(), mode=0o600)

    def _is_hidden(self, proposal: Proposal) -> bool:
        """Return whether it quotes a private note or meeting that the caller must not learn of."""
        if not hides_private():
            return False
        from engineer_brain.notes.store import NoteStore

        paths = [file.removeprefix(NOTES) for file in (proposal.target, proposal.other) if file.startswith(NOTES)]
        return self._meetings.include(proposal.source) or any(map(NoteStore(self._workspace).hides, paths))

    def _close(self, proposal: Proposal, reason: str, now: datetime) -> None:
        self.save(replace(proposal, status="stale", reason=reason, decided=now))

    def _files(self) -> list[Path]:
        try:
            return sorted(file for file in self._folder.iterdir() if file.suffix == ".json" and file.name[0] != ".")
        except FileNotFoundError:
            return []
        except OSError as error:
            message = f"Cannot read {self._folder}: {error.strerror}."
            raise RefusedError(message, "It should be a folder that you can read.") from error


def _load(file: Path) -> Proposal:
    proposal = read_versioned_json(file, FORMAT, _from_fields, "Mend it or delete it.")
    if not proposal or proposal.id != file.stem or not (proposal.id.isascii() and proposal.id.isalnum()):
        raise RefusedError(f"{file} is not named after the id that it holds.", "Rename or delete it.")
    return proposal


def _from_fields(fields: dict[str, Any]) -> Proposal:
    proposal = from_dict(Proposal, fields)
    proposal.created.timestamp()  # raises for a date that cannot be sorted
    return proposal
