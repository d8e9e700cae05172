"""`ingest`: keeps a transcript or minutes, and writes the meeting's note."""

import datetime
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from engineer_brain.core.clock import parse_moment
from engineer_brain.core.date_words import read_date_words
from engineer_brain.core.errors import InputError, Notice, RefusedError
from engineer_brain.core.text.escaping import replace_surrogates
from engineer_brain.core.text.masking import MASK, mask_secrets
from engineer_brain.core.text.wording import excerpt, listing, plural
from engineer_brain.notes.drafts import DRAFTED
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.meetings import actions
from engineer_brain.notes.meetings.dates import meeting_day, title_from_file_name
from engineer_brain.notes.meetings.findings import MOST_FINDINGS, Finding
from engineer_brain.notes.meetings.formats import read_transcript
from engineer_brain.notes.meetings.note import DOUBTS_HEADING, Meeting, as_markdown, meeting_text
from engineer_brain.notes.meetings.people import Attendee, KnownNames, Roster, attendee_names
from engineer_brain.notes.meetings.source import Source, keep_source, source_path
from engineer_brain.notes.meetings.transcript import StatedItem, Transcript
from engineer_brain.notes.naming import free_path
from engineer_brain.notes.note import Note, NoteStatus, parse_note
from engineer_brain.notes.privacy import hides_private, private_notes
from engineer_brain.notes.proposals.reminder import list_waiting
from engineer_brain.notes.store import NoteStore
from engineer_brain.operations.notes.findings import RecordedFinding, record_findings
from engineer_brain.operations.notes.meeting_plans import add_plans, roster_of
from engineer_brain.operations.own_model import Preview
from engineer_brain.operations.parameters import Argument, DryRun, Option
from engineer_brain.operations.run import Run

_LONGEST_TITLE = 120
_MOST_ATTENDEES = 300
_PRIVATE_MARK_WITHIN = 20_000  # characters


@dataclass(frozen=True)
class IngestResult:
    action: Literal["inserted", "duplicate"]
    path: str
    """The meeting's note, from the notes folder."""
    file: str
    id: str
    title: str
    date: datetime.date | None
    status: NoteStatus
    format: str
    sha256: str
    attendees: list[str]
    action_items: list[actions.ActionItem]
    dry_run: bool
    private: bool = False
    findings: list[RecordedFinding] = field(default_factory=list)
    plans: list[str] = field(default_factory=list)
    """The user's own action items, which now wait unconfirmed in the inbox."""
    warnings: list[Notice] = field(default_factory=list)
    preview: Preview | None = None
    """With `--model --dry-run`, what would be sent."""


class Questions:
    """Answers what a source leaves open. This one has nobody to ask, so the note marks each doubt."""

    def day(self, written: str) -> datetime.date | None:
        return None

    def person(self, attendee: Attendee) -> Attendee:
        return attendee


def ingest_text(
    run: Run,
    text: Annotated[
        str,
        Argument("FILE", help="A transcript or minutes, or - for stdin.", tool_help="The whole text, never a path."),
    ],
    *,
    title: Annotated[str | None, Option("--title", metavar="TITLE", help="What to call the meeting.")] = None,
    day: Annotated[
        str | None,
        Option(
            "--date",
            metavar="DAY",
            help="When it was: 2026-03-11, yesterday.",
            tool_help="Such as 2026-03-11, if the user said so. Never guess.",
        ),
    ] = None,
    dry_run: DryRun = False,
) -> IngestResult:
    """Ingest the text that an assistant gives, as a draft. The command line reads a file, and calls `ingest`."""
    if len(text.split()) == 1:
        raise InputError("That is a name or a path, and no transcript.", "Give the text itself.")
    source = Source.checked(replace_surrogates(text).encode())
    return ingest(run, source, Questions(), title=title, day=day, draft=True, dry_run=dry_run)


def ingest(
    run: Run, source: Source, ask: Questions, *, title: str | None, day: str | None, draft: bool, dry_run: bool
) -> IngestResult:
    """Write the meeting's note and what its minutes state, and keep the source. A repeat changes nothing.

    The source is kept last. So a run that was killed is no repeat, and the next one adds what is missing.
    """
    given_day = None if day is None else parse_day(run, day)
    transcript = _read(source)
    notebook = Notebook.read(run.workspace)
    known = KnownNames(notebook.notes)
    warnings = _source_warnings(source, transcript)
    note = _note_of(notebook, source)
    if not note and hides_private():
        _refuse_hidden_repeat(run, source)
    if note and (source_path(run.workspace, source.id).exists() or not note.is_live):
        return _result(run, "duplicate", note, source, transcript, dry_run=dry_run)

    roster = roster_of(run, transcript, known)
    transcript = replace(transcript, items=actions.with_outcomes_sorted(transcript.items, roster))
    if not note:
        meeting = _describe(source, transcript, known, ask, title, given_day)
        doubts = _doubts(meeting, transcript)
        warnings += doubts
        sections = _sections(source, transcript.items, doubts, roster)
        note = _write_note(run, meeting, meeting_text(meeting, sections, draft=draft), draft=draft, dry_run=dry_run)
    result = _result(run, "inserted", note, source, transcript, dry_run=dry_run)
    if dry_run:
        return replace(result, warnings=warnings)

    stated = []
    for item in transcript.items:
        if item.kind == "decision" or item.kind == "question":
            stated.append(Finding(item.kind, item.text, quote=item.text))
    recorded = record_findings(run, note, transcript, stated, drafted_by="assistant" if draft else "ingest")
    plans = add_plans(run, note, result.action_items, roster, warnings)
    with run.workspace.lock():
        keep_source(run.workspace, source)
    if draft:
        list_waiting(run.workspace)
    return replace(result, findings=recorded.findings, plans=plans, warnings=[*warnings, *recorded.warnings])


def as_text(run: Run, result: IngestResult) -> str:
    text = run.templates.render("meetings/ingest.txt.j2", it=result)
    return f"{text.rstrip()}\n\n{result.preview.as_text()}" if result.preview else text


def parse_day(run: Run, typed: str) -> datetime.date:
    """Return the day that the user gave. A weekday is the last such day."""
    return (read_date_words(typed, run.as_of) or parse_moment(typed, "--date")).date()


def _read(source: Source) -> Transcript:
    transcript = read_transcript(source.text)
    name = source.file_name or "The transcript"
    if not transcript.passages:
        raise InputError(f"{name} holds no speech and no minutes.", "Export it again.")
    if len(transcript.items) > MOST_FINDINGS:
        message = f"{name} states {len(transcript.items):,} items, and the limit is {MOST_FINDINGS}."
        raise InputError(message, "Give the minutes of one meeting at a time.")
    return transcript


def _note_of(notebook: Notebook, source: Source) -> Note | None:
    return next((note for note in notebook.named(source.id) if note.id == source.id), None)


def _refuse_hidden_repeat(run: Run, source: Source) -> None:
    """Stop an assistant from making a second, open note of a meeting that the user made private."""
    with private_notes(shown=True):
        if _note_of(Notebook.read(run.workspace), source):
            raise RefusedError("This meeting is already kept, and nothing was written.", "Ask the user about it.")


def _describe(
    source: Source,
    transcript: Transcript,
    known: KnownNames,
    ask: Questions,
    title: str | None,
    day: datetime.date | None,
) -> Meeting:
    day = day or meeting_day(transcript.date, source.file_name) or ask.day(transcript.date)
    title = (title or "").strip() or transcript.title or title_from_file_name(source.file_name) or "Meeting"
    title = excerpt(mask_secrets(title), _LONGEST_TITLE)
    attendees = []
    for name in attendee_names(transcript)[:_MOST_ATTENDEES]:
        attendee = known.attendee(name)
        attendees.append(ask.person(attendee) if attendee.candidates else attendee)
    present = [attendee.note for attendee in attendees]
    named = known.named_in([title, *(passage.text for passage in transcript.passages)])
    mentioned = [note for note in named if note not in present]
    return Meeting(source, title, day, attendees, mentioned, private=_is_marked_private(source))


def _sections(source: Source, stated: list[StatedItem], doubts: list[Notice], roster: Roster) -> dict[str, list[str]]:
    """Return the lines under each heading of the meeting's note."""
    tasks = [actions.stated_action(source.id, item, roster) for item in stated if item.kind == "action"]
    return {
        "Decisions": [f"- {as_markdown(item.text)}" for item in stated if item.kind == "decision"],
        "Open questions": [f"- {as_markdown(item.text)}" for item in stated if item.kind == "question"],
        DOUBTS_HEADING: [f"- {as_markdown(doubt.message)}" for doubt in doubts],
        actions.HEADING: [task.written() for task in dict.fromkeys(tasks)],
    }


def _is_marked_private(source: Source) -> bool:
    return parse_note("minutes.md", source.text[:_PRIVATE_MARK_WITHIN]).private


def _doubts(meeting: Meeting, transcript: Transcript) -> list[Notice]:
    """Return what was not guessed. The note lists it too."""
    doubts = []
    if not meeting.day:
        reason = f': "{excerpt(transcript.date, 40)}" is not one clear date with a year' if transcript.date else ""
        fix = "Add a line such as `date: 2026-03-11` to the top of the note. Next time, give --date."
        doubts.append(Notice("ingest", f"The meeting's date is unknown{reason}.", fix))
    for attendee in meeting.attendees:
        if attendee.candidates:
            people = listing(dict.fromkeys(note.title for note in attendee.candidates))
            message = f'"{attendee.name}" is ambiguous, and was not linked. It fits {people}.'
            doubts.append(Notice("ingest", message, "Link it in the note. An alias settles it for later meetings."))
    return doubts


def _source_warnings(source: Source, transcript: Transcript) -> list[Notice]:
    warnings = []
    if transcript.unread_cues:
        message = f"{plural(transcript.unread_cues, 'cue')} could not be read, and will not be found."
        warnings.append(Notice("ingest", message, "If the file was cut short, export it again."))
    if MASK not in source.text and any(MASK in passage.text for passage in transcript.passages):
        message = "The source holds a secret. It is masked everywhere but in the private copy of the source."
        warnings.append(Notice("ingest", message, "Revoke it: everyone in the meeting has it."))
    return warnings


def _write_note(run: Run, meeting: Meeting, text: str, *, draft: bool, dry_run: bool) -> Note:
    """Write the note, unless another run has done so while the user was being asked."""
    name = meeting.title
    if meeting.day:
        name = f"{meeting.day} {name.replace(str(meeting.day), '')}"
    with run.workspace.lock(dry_run=dry_run):
        notebook = Notebook.read(run.workspace)
        if note := _note_of(notebook, meeting.source):
            return note
        path = free_path(run.workspace, notebook, "meeting", name)
        NoteStore(run.workspace, dry_run=dry_run).create(path, text, DRAFTED if draft else "ingested a meeting")
    return parse_note(path, text)


def _result(
    run: Run,
    action: Literal["inserted", "duplicate"],
    note: Note,
    source: Source,
    transcript: Transcript,
    *,
    dry_run: bool,
) -> IngestResult:
    return IngestResult(
        action=action,
        path=note.path,
        file=str(run.workspace.notes / note.path),
        id=note.id,
        title=note.title,
        date=note.created,
        status=note.status,
        format=transcript.format,
        sha256=source.sha256,
        attendees=attendee_names(transcript)[:_MOST_ATTENDEES],
        action_items=actions.action_items(note) if note.is_live else [],
        dry_run=dry_run,
        private=note.private,
    )
