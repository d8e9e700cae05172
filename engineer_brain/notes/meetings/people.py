"""Which known people and projects a meeting names. A name that may mean someone is never taken for them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from engineer_brain.notes.links import name_key
from engineer_brain.notes.meetings.labels import bare_name
from engineer_brain.notes.meetings.transcript import Transcript
from engineer_brain.notes.names import NAMED_KINDS, name_table, named_notes
from engineer_brain.notes.note import Note

_NO_NAME = re.compile(r"(?:unknown|unidentified)(?: speaker)?|speaker[ _]?\w{0,2}|me|them|you|guest", re.IGNORECASE)
_READ_WHOLE = 4000  # characters. `named_notes` skips the middle of a longer text.


@dataclass(frozen=True)
class Attendee:
    name: str
    note: Note | None = None
    candidates: list[Note] = field(default_factory=list)
    """The known people whom the name may mean, if it is ambiguous."""


class KnownNames:
    """The live notes on people, projects and organisations."""

    def __init__(self, notes: Iterable[Note]) -> None:
        self._notes = {note.path: note for note in notes if note.kind in NAMED_KINDS and note.is_live}
        self._table = name_table(self._notes.values())
        self.people = [note for note in self._notes.values() if note.kind == "person"]

    def attendee(self, name: str) -> Attendee:
        """Return the person whose title or alias this is or, failing that, those whose name it is a part of."""
        exact = [note for note in self.people if name_key(name) in note.names]
        if len(exact) == 1:
            return Attendee(name, exact[0])
        partial = [note for note in self.people if is_part_of(name, note.title) or is_part_of(note.title, name)]
        return Attendee(name, None, exact or partial)

    def named_in(self, texts: Iterable[str]) -> list[Note]:
        """Return the notes that these texts clearly name, in the order of their first mention."""
        starts = {}
        for path, note in self._notes.items():
            starts[path] = [name.removeprefix("The ").casefold()[:4] for name in (note.title, *note.aliases)]
        found = []
        for text in texts:
            folded = text.casefold()
            if not any(start in folded for unfound in starts.values() for start in unfound):
                continue
            for offset in range(0, len(text), _READ_WHOLE - 100):
                for path in named_notes(text[offset : offset + _READ_WHOLE], self._table):
                    if starts.pop(path, None):
                        found.append(self._notes[path])
        return found


def is_part_of(short: str, whole: str) -> bool:
    """Return whether `short` may stand for `whole`, as "Robin", "Lee" and "Robin L" may for "Robin Lee"."""
    words = name_key(short).rstrip(".").split("-")
    all_words = name_key(whole).split("-")
    if len(words) == 2 and len(words[1]) == 1:
        return words[0] == all_words[0] and all_words[-1].startswith(words[1])
    return set(words) <= set(all_words)


def attendee_names(transcript: Transcript) -> list[str]:
    """Return those who are listed or speak, each once. "Speaker 1" and "Them" are no names."""
    names: dict[str, str] = {}
    for written in dict.fromkeys([*transcript.attendees, *(passage.speaker for passage in transcript.passages)]):
        name = bare_name(written)
        if name and not _NO_NAME.fullmatch(name):
            names.setdefault(name_key(name), name)
    return list(names.values())


@dataclass(frozen=True)
class Roster:
    """The names that an action item's owner may stand for."""

    user: Sequence[str]
    """The user's own names and addresses."""
    attendees: Sequence[str]
    known: Sequence[str]

    def has(self, name: str) -> bool:
        return any(is_part_of(name, whole) for whole in (*self.user, *self.attendees, *self.known))

    def is_user(self, name: str) -> bool | None:
        """Return whether a name is the user's, or None if it fits someone else as well.

        A first name is looked for among the attendees and, only if it fits none of them, among the known people.
        """
        own = {name_key(each) for each in self.user}
        if name_key(name) in {"me", *own}:
            return True
        if not any(is_part_of(name, whole) for whole in self.user):
            return False
        present = {name_key(whole) for whole in self.attendees if is_part_of(name, whole)} - {name_key(name)}
        if present and not present & own:
            return False
        fitting = present or {name_key(whole) for whole in self.known if is_part_of(name, whole)}
        return True if fitting <= own else None
