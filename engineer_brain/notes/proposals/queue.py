"""All that the user can review: the stored proposals, and assistants' drafts in the shape of proposals."""

from datetime import date, datetime, time
from pathlib import Path

from engineer_brain.core.errors import InputError, Notice, RefusedError
from engineer_brain.core.text.diff import diff
from engineer_brain.core.text.wording import excerpt, listing
from engineer_brain.notes.drafts import assistants_drafts
from engineer_brain.notes.naming import matching_notes
from engineer_brain.notes.note import Note
from engineer_brain.notes.proposals.apply import mask_secret_lines
from engineer_brain.notes.proposals.record import ID_LENGTH, NOTES, Proposal, fingerprint
from engineer_brain.notes.proposals.store import ProposalStore
from engineer_brain.notes.proposals.targets import Targets

SHORTEST_ID = 4
_EARLIEST_DAY = date(1971, 1, 1)


class ProposalQueue:
    """Lists and finds proposals. A draft's note is its only record until the user decides."""

    def __init__(self, store: ProposalStore, targets: Targets, today: date) -> None:
        self._today = today
        self._targets = targets
        self._skipped: dict[Path, Notice]
        self.stored, self._skipped = store.read_all()

    @property
    def warnings(self) -> list[Notice]:
        """A warning for each file that has been skipped so far."""
        return list(self._skipped.values())

    def all(self) -> list[Proposal]:
        """Return every proposal and draft, oldest first."""
        by_id = {proposal.id: proposal for proposal in self.stored + self._drafts()}
        return sorted(by_id.values(), key=lambda proposal: proposal.created.timestamp())

    def find(self, name: str) -> Proposal:
        """Return the one proposal that an id, the start of one, or the name of a draft note means."""
        key = name.strip().lower()
        for proposal in self.stored:
            if proposal.id == key and proposal.kind != "draft":
                return proposal  # without reading every note
        proposals = self.all()
        found = []
        if len(key) >= SHORTEST_ID:
            found = [proposal for proposal in proposals if proposal.id.startswith(key)]
        if not found:
            found = self._drafts_named(name, proposals)
        if not found:
            raise self._not_found(name, key)
        if len(found) > 1:
            ids = listing(proposal.id for proposal in found)
            raise InputError(f"'{excerpt(name)}' could mean {ids}.", "Give the whole id.")
        return found[0]

    def _drafts_named(self, name: str, proposals: list[Proposal]) -> list[Proposal]:
        files = {NOTES + note.path for note in matching_notes(self._targets.notebook, name)}
        found = []
        for proposal in proposals:
            if proposal.kind == "draft" and proposal.status == "pending" and proposal.target in files:
                found.append(proposal)
        return found

    def _not_found(self, name: str, key: str) -> InputError:
        """Return the error for an unknown name. It tells of each skipped file that the name may have meant."""
        message = f"There is no proposal '{excerpt(name)}'."
        for file, notice in self._skipped.items():
            if key and key in str(file):
                message += f" {notice.message}"
        fix = (
            f"Take an id from `engineer-brain review`, or its first {SHORTEST_ID} characters. "
            "A draft gets a new id when its text changes."
        )
        return InputError(message, fix)

    def _drafts(self) -> list[Proposal]:
        drafts = []
        for note in assistants_drafts(self._targets.workspace):
            if not note.as_of(self._today).is_live:
                continue
            file = NOTES + note.path
            try:
                text = self._targets.read(file) or ""
            except RefusedError as error:
                self._skipped[self._targets.path_of(file)] = Notice.of("notes", error)
                continue
            drafts.append(self._as_proposal(note, file, text))
        return drafts

    def _as_proposal(self, note: Note, file: str, text: str) -> Proposal:
        """Return a draft as a proposal. Its id follows its text, so an id never approves words added since."""
        if note.created:
            created = datetime.combine(max(note.created, _EARLIEST_DAY), time.min).astimezone()
        else:
            created = self._targets.saved_at(file)
        return Proposal(
            kind="draft",
            target=file,
            title=mask_secret_lines(note.title),
            note_kind=note.kind,
            id=fingerprint([file, text])[:ID_LENGTH],
            why="It was added as a draft.",
            source=mask_secret_lines(note.source) if note.source else None,
            created=created,
            after=mask_secret_lines(note.body.strip("\n")),
            diff=mask_secret_lines(diff("", text, "(new)", file)),
            seen={file: fingerprint(text)},
        )
