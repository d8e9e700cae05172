"""Which notes and lines must not reach Notion."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from engineer_brain.core.text.front_matter import FrontMatterError, field_key, parse_document
from engineer_brain.core.text.secret_scan import find_secrets
from engineer_brain.notes.note import Note
from engineer_brain.notion.report import WithheldReason

_PRIVATE_TAG = re.compile(r"(?<![^\s,])#private(?![\w-])|^(?:private:: *true|visibility:: *private)", re.I | re.M)
_NO = ("", "false", "no", "none", "off")


@dataclass(frozen=True)
class Privacy:
    names_personal_repo: Callable[[str], bool]

    def of_text(self, text: str) -> WithheldReason | None:
        """Return why a text stays here, or None if it may be published."""
        if _PRIVATE_TAG.search(text):
            return "private"
        if find_secrets(text):
            return "secret"
        if self.names_personal_repo(text):
            return "personal"
        return None

    def of_note(self, note: Note) -> WithheldReason | None:
        """Return why a note stays here, or None if it may be published."""
        fields = fields_of(note)
        is_marked = str(fields.get("private")).casefold() not in _NO
        has_tag = any(tag.casefold().partition("/")[0] == "private" for tag in note.tags)
        if is_marked or has_tag or "private" in str(fields.get("visibility")).casefold():
            return "private"
        return self.of_text(f"{note.path}\n{note.front_matter}{note.body}")


def fields_of(note: Note) -> dict[str, object]:
    """Return the note's front matter, however its keys are spelled."""
    try:
        fields = parse_document(note.front_matter).fields
    except FrontMatterError:
        return {}
    return {field_key(key): value for key, value in fields.items()}
