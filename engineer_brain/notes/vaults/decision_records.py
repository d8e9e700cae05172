"""Reads the status and date of an architecture decision record, as adr-tools, MADR and log4brains write them."""

import re
from dataclasses import replace

from engineer_brain.brain.dates import read_day
from engineer_brain.core.text.escaping import one_line
from engineer_brain.notes.links import without_wiki_links
from engineer_brain.notes.note import PLAIN, Note, NoteStatus

_HEAD = 3000  # characters
_STATUS = re.compile(
    r"""^(?: \#{1,4}[ ]Status\s*\n(?P<section>(?:(?!\#).*\n?){1,12})
        | [-*|> ]*\**Status\**[ ]*[:|](?P<line>.+) )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_DATE = re.compile(r"^[-*|> ]*\**Date\**[ ]*[:|][* ]*(.+?)[ |]*$", re.IGNORECASE | re.MULTILINE)
# adr-tools spelled it "superceded" for years, and leaves "Accepted" standing above it.
_SUPERSEDED = re.compile(r"\bsuper[sc]eded\b[*_]*(?: by:? (?P<by>.+))?", re.IGNORECASE)
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()]*\)")
_STATUSES: dict[str, NoteStatus] = {
    "deprecated": "superseded",
    "rejected": "superseded",
    "accepted": "active",
    "proposed": "draft",
}


def as_decision_record(note: Note) -> tuple[Note, str]:
    """Return the note as a decision if it has the status of one, and that status as results give it."""
    head = note.front_matter + note.body[:_HEAD]
    stated = _STATUS.search(head)
    text = re.sub("~~.*?~~", "", stated["section"] or stated["line"]) if stated else ""
    superseded = _SUPERSEDED.search(text)
    word = next((word for word in _STATUSES if re.search(rf"(?im)^\W*{word}\b", text)), None)
    if note.kind not in (PLAIN, "decision") or note.status == "retired" or not (superseded or word):
        return note, note.status
    dated = _DATE.search(head)
    record = replace(note, kind="decision", created=note.created or (read_day(dated[1]) if dated else None))
    if superseded:
        successor = one_line(_LINK.sub(r"\1", without_wiki_links(superseded["by"] or ""))).strip("\"'*| ")
        return replace(record, status="superseded", superseded_by=note.superseded_by or successor or None), "superseded"
    status = _STATUSES[word or "accepted"]
    return replace(record, status=status), word if word and status == "superseded" else status
