"""Where a captured line belongs: in a note that it names, in a new note, or in the month's work log."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date

from engineer_brain.insight.changes.tickets import NOT_PROJECTS
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.inbox.keywords import key_words
from engineer_brain.notes.inbox.lines import CapturedLine, filed_lines
from engineer_brain.notes.links import read_links
from engineer_brain.notes.naming import title_from
from engineer_brain.notes.note import PLAIN, Note, has_private_tag
from engineer_brain.notes.summary import note_summary, without_markup

LOG = "log"
"""The kind of a work log, and its folder."""

_TICKET = re.compile(r"\b([A-Z][A-Z0-9]{1,9})-\d+\b")
_SUBJECT_KINDS = ("project", "person", PLAIN)
"""The kinds of note that gather the lines which name them."""


@dataclass(frozen=True)
class Destination:
    title: str
    kind: str
    path: str | None
    """The path from the notes folder. None for a new note, which is named when it is made."""
    why: str
    """How it was found: linked, named, ticket, similar, held, chosen, new or log."""

    @classmethod
    def of(cls, note: Note, why: str) -> "Destination":
        return cls(note.title, note.kind, note.path, why)

    @classmethod
    def new(cls, line: CapturedLine, kind: str) -> "Destination":
        return cls(title_from(line.text), kind, None, "new")


class DestinationFinder:
    """Suggests a destination for each of `lines`, and indexes the notes only once."""

    def __init__(self, notebook: Notebook, lines: list[CapturedLine], today: date) -> None:
        self._notebook = notebook
        self._today = today
        self._days = {line.day or today for line in lines}
        self._by_filed_line: dict[tuple[str, date | None, str], Note] = {}
        self._by_day_and_summary: dict[tuple[date, str], Note] = {}
        self._by_ticket: dict[str, list[Note]] = defaultdict(list)
        # Each title and alias with its key words, and the positions in that list for each word.
        self._names: list[tuple[Note, set[str]]] = []
        self._names_by_word: dict[str, list[int]] = defaultdict(list)
        for note in notebook.notes:
            if note.status == "active":
                self._index(note)

    def suggest(self, line: CapturedLine) -> Destination:
        if note := self._note_holding(line):
            return Destination.of(note, "held")
        if has_private_tag(line.whole_text):  # in any other note, the tag would make all of it private
            return self._work_log(line)
        if line.kind != "drop" and (linked := self._linked(line)):
            return linked
        if line.kind in ("win", "decision"):
            return Destination.new(line, line.kind)
        if line.kind != "drop" and (related := self._related(line)):
            return related
        if line.kind == "learning":
            return Destination.new(line, line.kind)
        return self._work_log(line)

    def _work_log(self, line: CapturedLine) -> Destination:
        month = f"{line.day or self._today:%Y-%m}"
        return Destination(f"Work log {month}", LOG, f"{LOG}/{month}.md", "log")

    def _index(self, note: Note) -> None:
        for line in filed_lines(note.body):
            self._by_filed_line[line.key] = note
        if note.created and note.created in self._days:
            self._by_day_and_summary[note.created, note_summary(note)] = note
        if note.kind in (LOG, "win"):
            return
        for name in (note.title, *note.aliases):
            words = key_words(name)
            for word in words:
                self._names_by_word[word].append(len(self._names))
            self._names.append((note, words))
        for ticket in _tickets(f"{note.title} {' '.join(note.tags)} {note.source} {note.body}"):
            self._by_ticket[ticket].append(note)

    def _note_holding(self, line: CapturedLine) -> Note | None:
        """Return the note that has the line already, as after a filing that was cut short."""
        day = line.day or self._today
        note = self._by_filed_line.get((line.kind, day, line.text.casefold()))
        note = note or self._by_day_and_summary.get((day, without_markup(line.text)))
        if not note:
            return None
        has_details = all(row.strip() in note.body for row in line.more)
        has_kind = line.kind in ("thought", note.kind) or f" {line.kind}" in note.body
        return note if has_details and has_kind else None

    def _linked(self, line: CapturedLine) -> Destination | None:
        for link in read_links(line.text, 1, ""):
            for note in self._notebook.named(link.target):
                if note.status == "active":
                    return Destination.of(note, "linked")
        return None

    def _related(self, line: CapturedLine) -> Destination | None:
        """Return the note that the line's words point to. A ticket's note comes after all but a person's."""
        note = self._best_by_name(line)
        if note and note.kind != "person":
            return Destination.of(note, "named" if note.kind in _SUBJECT_KINDS else "similar")
        for ticket in sorted(_tickets(line.text)):
            projects = [other for other in self._by_ticket.get(ticket, ()) if other.kind in ("project", PLAIN)]
            if len(projects) == 1:
                return Destination.of(projects[0], "ticket")
        if note:
            return Destination.of(note, "named")
        return None

    def _best_by_name(self, line: CapturedLine) -> Note | None:
        """Return the project or the like that the line names. A thought or learning may also join a similar note."""
        shared_counts: Counter[int] = Counter()
        for word in key_words(line.text):
            shared_counts.update(self._names_by_word.get(word, ()))
        may_join_similar = line.kind in ("learning", "thought")
        by_rank = {}
        for position, shared in shared_counts.items():
            note, words = self._names[position]
            is_named = shared == len(words) and note.kind in _SUBJECT_KINDS
            is_similar = may_join_similar and shared >= max(3, 0.6 * len(words))
            if is_named or is_similar:
                by_rank[note.kind == "person", not is_named, -shared, note.path] = note
        if not by_rank:
            return None
        return by_rank[min(by_rank)]


def _tickets(text: str) -> set[str]:
    return {match[0] for match in _TICKET.finditer(text) if match[1] not in NOT_PROJECTS}
