"""What is wrong with the links of a note."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property

from engineer_brain.core.text.personal_numbers import find_personal_numbers
from engineer_brain.core.text.secret_scan import find_secrets
from engineer_brain.core.text.wording import listing, shorten
from engineer_brain.notes.anchors import has_anchor, read_anchors
from engineer_brain.notes.folder import Notebook, NoteSource, not_retired
from engineer_brain.notes.link_resolver import LinkResolver
from engineer_brain.notes.links import NoteLink, name_key
from engineer_brain.notes.lint.finding import LintFinding, field_line, make_finding
from engineer_brain.notes.note import Note

_MOST_GUESSES = 20  # each compares one name with all the others


class LinkChecker:
    """Finds links that are broken, are ambiguous or lead to a retired note."""

    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook
        self._resolver = LinkResolver(notebook)
        self._guesses: dict[str, str] = {}
        self._anchors: dict[str, set[str]] = {}

    def check(self, source: NoteSource) -> Iterator[LintFinding]:
        note = source.note
        if note.successor and not self._resolver.resolve(note.successor, note.path):
            yield self._broken(note.path, NoteLink(field_line(source, "superseded_by") or 1, name=note.successor))
        for link, targets in self._resolver.links(note):
            name = shorten(link.target, 80)
            if not targets:
                yield self._broken(note.path, link)
            elif len(targets) > 1:
                message = f"'{name}' can mean {listing([targets[0].path, targets[1].path])}."
                yield make_finding(note.path, link.line, "ambiguous_link", message, "Link to its path.")
            elif targets[0].status == "retired":
                message = f"'{name}' leads to {targets[0].path}, which is retired."
                fix = "Link to what replaced it, or remove the link."
                yield make_finding(note.path, link.line, "retired_link", message, fix)
            elif link.anchor and not self._has_anchor(targets[0], link.anchor):
                place = "block" if link.anchor.startswith("^") else "heading"
                message = f"{targets[0].path} has no {place} '{shorten(link.anchor, 80)}'."
                yield make_finding(note.path, link.line, "broken_anchor", message, "Correct what follows the #.")

    def _has_anchor(self, note: Note, anchor: str) -> bool:
        if note.path not in self._anchors:
            self._anchors[note.path] = read_anchors(note.body)
        return has_anchor(self._anchors[note.path], anchor)

    def _broken(self, path: str, link: NoteLink) -> LintFinding:
        key = name_key(link.target)
        if key not in self._guesses and len(self._guesses) < _MOST_GUESSES:
            self._guesses[key] = self._guess(key)
        # People link a property's value, such as a book's author, without meaning to write its note.
        rule = "unwritten_note" if link.in_property else "broken_link"
        message = f"There is no note or file '{shorten(link.target, 80)}'."
        fix = f"{self._guesses.get(key, '')}Correct the link, or add what it names."
        return make_finding(path, link.line, rule, message, fix)

    def _guess(self, key: str) -> str:
        """Return "Did you mean ...? " for the note whose name is closest to `key`, or "" if none is close."""
        stem = key.rpartition("/")[2][:80]
        candidates = [name for name in self._id_by_name if name[:1] == stem[:1] and abs(len(name) - len(stem)) <= 3]
        close = get_close_matches(stem, candidates[:2000], 1, 0.75)
        if not close:
            return ""
        note_id = self._id_by_name[close[0]]
        if find_secrets(note_id) or any(find_personal_numbers(note_id)):
            return ""
        return f"Did you mean '{note_id}'? "

    @cached_property
    def _id_by_name(self) -> dict[str, str]:
        ids = {}
        for note in not_retired(self._notebook.notes):
            for name in sorted(note.names):
                ids[name] = note.id
        return ids
