"""`notes findings`: turns what was found in a meeting into drafts and proposals. It applies nothing."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from engineer_brain.core.errors import BrainError, InputError, Notice
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.masking import mask_secrets
from engineer_brain.core.text.wording import excerpt
from engineer_brain.notes.drafts import DRAFTED
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.meetings import actions
from engineer_brain.notes.meetings.citations import Citations
from engineer_brain.notes.meetings.findings import (
    FINDINGS_HELP,
    LONGEST_FINDING,
    MOST_FINDINGS,
    Basis,
    Evidence,
    Finding,
    FindingKind,
    draft_text,
)
from engineer_brain.notes.meetings.note import as_markdown
from engineer_brain.notes.meetings.people import KnownNames
from engineer_brain.notes.meetings.transcript import Transcript
from engineer_brain.notes.naming import find_note, free_path, title_from
from engineer_brain.notes.note import Note, parse_note
from engineer_brain.notes.proposals.record import NOTES, ProposedChange
from engineer_brain.notes.proposals.reminder import list_waiting
from engineer_brain.notes.request import has_paragraphs
from engineer_brain.notes.store import NoteStore
from engineer_brain.operations.notes.meeting_plans import add_plans, roster_of
from engineer_brain.operations.notes.propose import propose
from engineer_brain.operations.notes.transcript import MeetingName, find_meeting
from engineer_brain.operations.parameters import Argument
from engineer_brain.operations.run import Run

FindingAction = Literal["drafted", "proposed", "duplicate", "refused"]


@dataclass(frozen=True)
class RecordedFinding:
    kind: FindingKind
    text: str
    basis: Basis
    quote: str | None
    """The sentence as the source has it, or None if it is not there."""
    action: FindingAction = "refused"
    path: str | None = None
    """The draft, or the note to change, from the notes folder."""
    proposal: str | None = None


@dataclass(frozen=True)
class FindingsResult:
    meeting: str
    findings: list[RecordedFinding] = field(default_factory=list)
    plans: list[str] = field(default_factory=list)
    """The user's own action items, which now wait unconfirmed in the inbox."""
    warnings: list[Notice] = field(default_factory=list)


def add_findings(
    run: Run,
    meeting: MeetingName,
    findings: Annotated[list[Finding], Argument("JSON", help=FINDINGS_HELP)],
) -> FindingsResult:
    """Record an assistant's findings about a meeting that has been ingested."""
    if len(findings) > MOST_FINDINGS:
        raise InputError(f"There are {len(findings):,} findings, and the limit is {MOST_FINDINGS}.", "Send fewer.")
    return record_findings(run, *find_meeting(run.workspace, meeting), findings)


def record_findings(
    run: Run, meeting: Note, transcript: Transcript, findings: list[Finding], *, drafted_by: str = "assistant"
) -> FindingsResult:
    """Check each finding against the transcript, and record it. One that is refused stops no other."""
    if not findings:
        return FindingsResult(meeting.path)
    recorder = _Recorder(run, meeting, transcript, drafted_by)
    recorded = [recorder.record(finding) for finding in findings]
    plans = []
    if recorder.action_items:
        roster = roster_of(run, transcript, recorder.known)
        plans = add_plans(run, meeting, recorder.action_items, roster, recorder.warnings)
    list_waiting(run.workspace)
    return FindingsResult(meeting.path, recorded, plans, recorder.warnings)


class _Recorder:
    def __init__(self, run: Run, meeting: Note, transcript: Transcript, drafted_by: str) -> None:
        self._run = run
        self._meeting = meeting
        self._drafted_by = drafted_by
        self._citations = Citations(transcript.passages)
        self._notebook = Notebook.read(run.workspace)
        self.known = KnownNames(self._notebook.notes)
        self.action_items: list[actions.ActionItem] = []
        """Those that were newly proposed."""
        self.warnings: list[Notice] = []

    def record(self, given: Finding) -> RecordedFinding:
        finding = replace(given, text=one_line(mask_secrets(given.text)), who=one_line(mask_secrets(given.who)))
        evidence = self._evidence_for(finding)
        text = excerpt(finding.text or finding.who, LONGEST_FINDING)
        result = RecordedFinding(finding.kind, text, evidence.basis, evidence.cited.text if evidence.cited else None)
        try:
            _check(finding)
            if finding.kind in ("decision", "question"):
                return self._draft_statement(result, finding, evidence)
            if finding.kind == "person":
                return self._draft_person(result, finding, evidence)
            if finding.kind == "action":
                return self._propose_action(result, finding, evidence)
            target = NOTES + find_note(self._notebook, finding.note).path
            words = finding.text if finding.fact else as_markdown(finding.text)
            change = ProposedChange(kind=finding.kind, target=target, text=words, fact=finding.fact, old=finding.old)
            return self._propose(result, change, evidence)
        except BrainError as error:
            message = f'The {finding.kind} "{excerpt(text, 60)}" was not recorded. {error.message}'
            self.warnings.append(Notice("ingest", mask_secrets(message), error.fix))
            return result

    def _evidence_for(self, finding: Finding) -> Evidence:
        """Return what a finding rests on. It counts as stated only if its quotation is in the source."""
        cited = self._citations.find(finding.quote)
        basis = finding.basis
        if basis == "stated" and not cited:
            basis = "inferred"
            message = f'"{excerpt(finding.text, 60)}" cites no sentence of the source, so it is marked inferred.'
            self.warnings.append(Notice("ingest", message, "Check it before it is approved."))
        if finding.kind == "person" and self.known.attendee(finding.who).candidates:
            basis = "ambiguous"
        return Evidence(self._meeting, basis, cited)

    def _draft_statement(self, result: RecordedFinding, finding: Finding, evidence: Evidence) -> RecordedFinding:
        replaced = find_note(self._notebook, finding.note) if finding.note and finding.kind == "decision" else None
        for note in self._notebook.notes:
            is_same = note.kind == finding.kind and has_paragraphs(note.body, as_markdown(finding.text))
            if is_same and (note.is_live or note.source == evidence.source):  # what was rejected is not drafted again
                return replace(result, action="duplicate", path=note.path)
        result = self._draft(result, finding, title_from(finding.text), evidence)
        if replaced and replaced.kind == "decision" and replaced.is_live:
            change = ProposedChange(kind="supersede", target=NOTES + replaced.path, other=f"{NOTES}{result.path}")
            return replace(result, proposal=self._propose(result, change, evidence).proposal)
        return result

    def _draft_person(self, result: RecordedFinding, finding: Finding, evidence: Evidence) -> RecordedFinding:
        """Draft a new person. For one who is known, propose the text as an addition."""
        words = as_markdown(finding.text)
        for note in self._notebook.named(finding.who):
            is_known = not words or has_paragraphs(note.body, words)
            if note.kind == "person" and is_known and (note.is_live or note.source == evidence.source):
                return replace(result, action="duplicate", path=note.path)
        if person := self.known.attendee(finding.who).note:
            return self._propose(result, ProposedChange(kind="add", target=NOTES + person.path, text=words), evidence)
        return self._draft(result, finding, finding.who, evidence)

    def _draft(self, result: RecordedFinding, finding: Finding, title: str, evidence: Evidence) -> RecordedFinding:
        workspace = self._run.workspace
        about = self.known.named_in([finding.text, result.quote or "", self._meeting.title])
        text = draft_text(finding, title, evidence, about, self._drafted_by)
        why = DRAFTED if self._drafted_by == "assistant" else "drafted from a meeting"
        with workspace.lock():
            path = free_path(workspace, self._notebook, finding.kind, title)
            NoteStore(workspace).create(path, text, why)
        self._notebook = Notebook([*self._notebook.notes, parse_note(path, text)])
        return replace(result, action="drafted", path=path)

    def _propose_action(self, result: RecordedFinding, finding: Finding, evidence: Evidence) -> RecordedFinding:
        item = actions.ActionItem.of(self._meeting.id, finding.text, finding.who)
        for listed in actions.action_items(self._meeting):
            if listed.id == item.id or listed.text.casefold() == item.text.casefold():
                return replace(result, action="duplicate", path=self._meeting.path)
        target = NOTES + self._meeting.path
        change = ProposedChange(kind="add", target=target, text=item.written(), section=actions.HEADING)
        result = self._propose(result, change, evidence)
        if result.action == "proposed":
            self.action_items.append(item)
        return result

    def _propose(self, result: RecordedFinding, change: ProposedChange, evidence: Evidence) -> RecordedFinding:
        outcome = propose(self._run, change, why=evidence.why, source=evidence.source)
        path = change.target.removeprefix(NOTES)
        action: Literal["proposed", "duplicate"] = "duplicate" if outcome.action == "duplicate" else "proposed"
        return replace(result, action=action, path=path, proposal=outcome.proposal.id)


def _check(finding: Finding) -> None:
    needed = {"decision": "text", "question": "text", "action": "text", "person": "who"}.get(finding.kind, "note")
    if not getattr(finding, needed):
        raise InputError(f"It has no `{needed}`.", "Give it, and try again.")
    if len(finding.text + finding.who) > LONGEST_FINDING:
        raise InputError(f"It is over {LONGEST_FINDING:,} characters.", "Keep longer text with `remember`.")
