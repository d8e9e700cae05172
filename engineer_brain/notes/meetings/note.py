"""The text of a meeting's note, and of what links to it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from engineer_brain.core.text.escaping import markdown
from engineer_brain.core.text.front_matter import format_document
from engineer_brain.core.text.masking import MASK, mask_secrets
from engineer_brain.notes.meetings.people import Attendee
from engineer_brain.notes.meetings.source import Source
from engineer_brain.notes.note import Note

DOUBTS_HEADING = "To check"
_DOUBTS = re.compile(rf"^## {DOUBTS_HEADING}\n(?:(?!#).*\n)*", re.MULTILINE)


@dataclass(frozen=True)
class Meeting:
    source: Source
    title: str
    day: date | None
    attendees: list[Attendee]
    mentioned: list[Note]
    """The known projects, organisations and other people that it names."""
    private: bool
    """Whether its minutes are marked as a private note would be."""


def as_markdown(text: str) -> str:
    """Return someone's words as one line of Markdown that can start no link, heading or comment."""
    return markdown(text).replace(markdown(MASK), MASK)


def link_to(note: Note) -> str:
    """Return a link by the note's path, since meetings and people share titles."""
    label = re.sub(r"[\[\]|<`]", "", note.title)
    return f"[[{note.path.removesuffix('.md')}|{label}]]"


def without_doubts(body: str) -> str:
    """Return a body without its "To check" section, which names everyone whom an ambiguous name may mean."""
    return _DOUBTS.sub("", body)


def meeting_text(meeting: Meeting, sections: Mapping[str, Sequence[str]], *, draft: bool) -> str:
    """Return the whole file of a meeting's note. `sections` has the lines of Markdown under each heading."""
    fields = {
        "title": meeting.title,
        "id": meeting.source.id,
        "kind": "meeting",
        "status": "draft" if draft else None,
        "drafted_by": "assistant" if draft else None,
        "date": meeting.day,
        "attendees": [attendee.name for attendee in meeting.attendees],
        "private": meeting.private,
        "sha256": meeting.source.sha256,
    }
    blocks = [f"Attendees: {', '.join(map(_attendee_text, meeting.attendees)) or 'not stated'}."]
    if meeting.mentioned:
        blocks.append(f"Mentioned: {', '.join(map(link_to, meeting.mentioned))}.")
    for heading, lines in sections.items():
        if lines:
            blocks += [f"## {heading}", "\n".join(lines)]
    return note_text(fields, blocks)


def note_text(fields: Mapping[str, object], blocks: Sequence[str]) -> str:
    """Return a note's file, masked, of the fields and blocks of Markdown that are not empty."""
    body = "\n\n".join(filter(None, blocks))
    return mask_secrets(format_document({key: value for key, value in fields.items() if value}, f"\n{body}\n"))


def _attendee_text(attendee: Attendee) -> str:
    if attendee.note:
        return link_to(attendee.note)
    return as_markdown(attendee.name) + (" (ambiguous)" if attendee.candidates else "")
