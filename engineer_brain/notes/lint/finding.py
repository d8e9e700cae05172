"""One thing that `notes lint` reports, and where it stands."""

from dataclasses import dataclass
from typing import Literal

from engineer_brain.core.text.escaping import one_line
from engineer_brain.notes.folder import NoteSource

Level = Literal["problem", "advice"]

_PROBLEM_RULES = ("secret", "unreadable", "front_matter", "duplicate_id", "broken_link")


@dataclass(frozen=True)
class LintFinding:
    path: str
    """The path from the notes folder."""
    line: int
    rule: str
    level: Level
    message: str
    fix: str


def make_finding(path: str, line: int, rule: str, message: str, fix: str) -> LintFinding:
    level: Level = "problem" if rule in _PROBLEM_RULES else "advice"
    return LintFinding(one_line(path), line, rule, level, one_line(message), one_line(fix))


def field_line(source: NoteSource, key: str) -> int | None:
    """Return the line on which the front matter has this field, or None."""
    front_matter = source.text.split("\n", source.note.body_line - 1)[:-1]
    for number, row in enumerate(front_matter, 1):
        if row.casefold().startswith(f"{key}:"):
            return number
    return None
