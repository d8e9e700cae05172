"""Which notes and lines must not reach Notion."""

from collections.abc import Callable

from engineer_brain.core.text.front_matter import FrontMatterError, field_key, parse_document
from engineer_brain.core.text.secret_scan import find_secrets
from engineer_brain.notes.inbox.lines import CapturedLine
from engineer_brain.notes.note import Note, has_private_tag
from engineer_brain.notes.privacy import links_to, names_as_source
from engineer_brain.notion.report import WithheldReason


class Privacy:
    def __init__(self, notes: list[Note], names_personal_repo: Callable[[str], bool]) -> None:
        self._names_personal_repo = names_personal_repo
        self._private_meetings = [note for note in notes if note.kind == "meeting" and note.private]

    def of_text(self, text: str) -> WithheldReason | None:
        """Return why a text stays here, or None if it may be published."""
        if has_private_tag(text):
            return "private"
        if find_secrets(text):
            return "secret"
        if self._names_personal_repo(text):
            return "personal"
        return None

    def of_note(self, note: Note) -> WithheldReason | None:
        if note.private or note.has_private_lines or self.is_private_meeting(note.source):
            return "private"
        return self.of_text(f"{note.path}\n{note.front_matter}{note.body}")

    def of_plan(self, line: CapturedLine) -> WithheldReason | None:
        if any(links_to(line.whole_text, meeting) for meeting in self._private_meetings):
            return "private"
        return self.of_text(line.whole_text)

    def is_private_meeting(self, source: str | None) -> bool:
        """Return whether a note's or a proposal's source is a private meeting, which it may quote."""
        return any(source in names_as_source(meeting) for meeting in self._private_meetings)


def fields_of(note: Note) -> dict[str, object]:
    """Return the note's front matter, however its keys are spelled."""
    try:
        fields = parse_document(note.front_matter).fields
    except FrontMatterError:
        return {}
    return {field_key(key): value for key, value in fields.items()}
