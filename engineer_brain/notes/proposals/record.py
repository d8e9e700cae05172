"""What a proposal asks for, and what became of it."""

import hashlib
import json
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Literal

from engineer_brain.notes.links import name_key

ChangeKind = Literal["fact", "contradiction", "add", "replace", "link", "supersede", "merge", "new", "retire"]
ProposalStatus = Literal["pending", "approved", "rejected", "stale"]

BRAIN = "BRAIN.md"
NOTES = "notes/"
ID_LENGTH = 8

_STORED_ONLY = {"exclude": True}


@dataclass(frozen=True, kw_only=True)
class ProposedChange:
    kind: ChangeKind | Literal["draft", "expire"]
    """The kind of change. `draft` stands for a draft note, which is reviewed like a proposal.

    `expire` comes from an assistant's `remember`, and has the note's last day as its `text`.
    """
    target: str
    """The file to change: `BRAIN.md`, or `notes/` and a note's path."""
    text: str = ""
    """The value, the addition, the replacement or the new note."""
    fact: str = ""
    old: str = ""
    section: str = ""
    other: str = ""
    """The note that the target links to, gives way to or is merged into."""
    title: str = ""
    note_kind: str = ""
    provisional: bool = False

    @property
    def key(self) -> str:
        """A fingerprint that is the same for the same request, whatever reason was given for it."""
        return fingerprint([getattr(self, part.name) for part in fields(ProposedChange)])


@dataclass(frozen=True, kw_only=True)
class Proposal(ProposedChange):
    id: str
    status: ProposalStatus = "pending"
    summary: str = ""
    why: str
    source: str | None = None
    created: datetime
    decided: datetime | None = None
    reason: str | None = None
    """Why it was rejected or went stale. On a pending one: why it can no longer be approved."""
    before: str = ""
    """The part that changes, such as a fact's value."""
    after: str = ""
    """What that part becomes."""
    diff: str = ""
    """The diff of every file that changes."""
    writes: list[str] = field(default_factory=list)
    """For a merge, each sentence that the other note gains."""
    drops: list[str] = field(default_factory=list)
    """For a merge, each sentence of the target that the other note will not have."""
    proposed_text: str | None = None
    """The text as it was proposed, where the user reworded it."""
    seen: dict[str, str] = field(default_factory=dict, metadata=_STORED_ONLY)
    """For each file, the fingerprint of the part that the proposal rests on."""
    writing: dict[str, str] = field(default_factory=dict, metadata=_STORED_ONLY)
    """During an approval, the file being written, with the fingerprint of its new text."""
    written: list[str] = field(default_factory=list, metadata=_STORED_ONLY)
    """During an approval, the files that are done."""

    @property
    def original_text(self) -> str:
        """The text as it was proposed, whether or not the user reworded it."""
        if self.proposed_text is None:
            return self.text
        return self.proposed_text

    def is_outdated_by(self, later: "Proposal") -> bool:
        """Return whether both correct the same fact, passage or last day, so that only the later one need wait."""
        if self.kind not in ("fact", "replace", "expire") or self.writing or self.written:
            return False
        return _corrected_part(self) == _corrected_part(later)

    def answers(self, request: "Proposal") -> bool:
        """Return whether this earlier proposal of the same change makes `request` a duplicate.

        What was rejected or reworded is not asked again, unless the target has changed or the source is another.
        """
        if self.status == "pending":
            return self.seen == request.seen or bool(self.writing or self.written)
        if self.status == "approved":
            return self.proposed_text is not None and self.source == request.source
        return self.status == "rejected" and self.seen == request.seen and self.source == request.source


def _corrected_part(change: ProposedChange) -> tuple[object, ...]:
    return change.kind, change.target, name_key(change.fact), change.old, change.provisional


def fingerprint(value: object) -> str:
    """Return a hash of any value that JSON can hold."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
