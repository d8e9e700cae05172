"""`notes transcript`: what was said in a meeting, with its secrets masked."""

from dataclasses import dataclass, field
from typing import Annotated

from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.meetings.formats import read_transcript
from engineer_brain.notes.meetings.source import read_source
from engineer_brain.notes.meetings.transcript import Transcript
from engineer_brain.notes.naming import find_note
from engineer_brain.notes.note import Note
from engineer_brain.operations.parameters import Argument, Option

MeetingName = Annotated[str, Argument("MEETING", help="The meeting note's path, title or id.")]

_PAGE_CHARACTERS = 12_000


@dataclass(frozen=True)
class TranscriptPage:
    meeting: str
    page: int
    pages: int
    lines: list[str]
    warnings: list[Notice] = field(default_factory=list)


def show_transcript(
    workspace: Workspace,
    meeting: MeetingName,
    page: Annotated[int, Option("--page", metavar="N", min=1, help="Which page, of about 2,000 words.")] = 1,
) -> TranscriptPage:
    """Return one page of a meeting's transcript."""
    note, transcript = find_meeting(workspace, meeting)
    pages = pages_of(transcript)
    if page > len(pages):
        raise InputError(f"There is no page {page}.", f"The last is {len(pages)}.")
    return TranscriptPage(note.path, page, len(pages), pages[page - 1])


def find_meeting(workspace: Workspace, name: str) -> tuple[Note, Transcript]:
    """Return a meeting that has not been forgotten, with its transcript."""
    note = find_note(Notebook.read(workspace).without_retired(), name)
    source = read_source(workspace, note.id)
    if not source:
        fix = "Transcripts stay where they were ingested. To have it here too, give the same file to `ingest`."
        raise InputError(f"This machine has no transcript of notes/{note.path}.", fix)
    return note, read_transcript(source.text)


def pages_of(transcript: Transcript) -> list[list[str]]:
    """Return the passages as lines of "Robin Lee at 00:12:03: ...", in pages that a small model can take."""
    pages: list[list[str]] = [[]]
    size = 0
    for passage in transcript.passages:
        credit = f"{passage.credit}: " if passage.credit else ""
        for start in range(0, len(passage.text), _PAGE_CHARACTERS):
            line = credit + passage.text[start : start + _PAGE_CHARACTERS]
            if pages[-1] and size + len(line) > _PAGE_CHARACTERS:
                pages.append([])
                size = 0
            pages[-1].append(line)
            size += len(line)
    return pages
