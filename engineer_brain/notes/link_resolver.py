"""Where each link leads. Lint, the graph, a note's card and the dashboard all ask here."""

import unicodedata
from collections.abc import Iterator

from engineer_brain.notes.folder import GENERATED, Notebook, not_retired
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.links import NoteLink, link_definitions, name_key, read_links
from engineer_brain.notes.note import Note

_NOT_NOTES = (INBOX, "BRAIN.md", *GENERATED)
"""Files that a link may lead to, although they are no notes."""
_FOLDER_NOTES = ("index", "README")
"""Foam and GitHub show one of these for a link to its folder."""


class LinkResolver:
    """Follows links as Obsidian does: a file's exact name comes first, and then the nearest folder."""

    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook
        self._nearest_by_name: dict[str, dict[str, list[Note]]] = {}
        self._definitions: dict[str, str] = {}
        self._by_path: dict[str, list[Note]] = {}
        self._by_path_end: dict[str, list[Note]] = {}
        for note in notebook.notes:
            self._by_path.setdefault(name_key(note.path), []).append(note)
            for end in _path_ends(note.path)[1:-1]:  # the whole path and the file's name are among a note's names
                self._by_path_end.setdefault(name_key(end), []).append(note)
        self._other_files: dict[str, list[str]] = {}
        for path in (*_NOT_NOTES, *notebook.listing.other_paths):
            for end in _path_ends(path):
                self._other_files.setdefault(name_key(end), []).append(path)

    def resolve(self, name: str, source: str = "") -> list[Note]:
        """Return the note that `name` means in the note at `source`, or several that fit equally and are as near."""
        if name not in self._nearest_by_name:
            self._nearest_by_name[name] = _nearest_by_folder(self._best_named(name))
        nearest = self._nearest_by_name[name]
        for folder in _folders_above(source):
            if folder in nearest:
                return nearest[folder]
        return []

    def follow(self, link: NoteLink, source: Note) -> list[Note]:
        """Return the notes that a link in `source` can mean."""
        if link.path and (found := self._at_path(link.path)):
            return found
        if not link.name:
            return []
        return self.resolve(link.name, source.path)

    def read_written(self, written: str, source: Note) -> NoteLink | None:
        """Return one link, given as it is written in `source`. None if it leads out of the notes folder."""
        if source.path not in self._definitions:
            self._definitions[source.path] = link_definitions(source.body)
        return next(iter(read_links(f"{written}\n\n{self._definitions[source.path]}", 1, source.path)), None)

    def attachment(self, link: NoteLink, source: Note) -> str | None:
        """Return the path of the file that a link in `source` means, among those that are no notes."""
        if link.path in self._other_files.get(name_key(link.path), ()):
            return link.path
        paths = sorted(self._other_files.get(name_key(link.name), ()), key=lambda path: path.count("/"))
        for folder in _folders_above(source.path):
            for path in paths:
                if folder in _folders_above(path):
                    return path
        return None

    def links(self, note: Note) -> Iterator[tuple[NoteLink, list[Note]]]:
        """Yield each link to a note, with the notes that it can mean, and each broken link, with none."""
        for link in note.links:
            targets = self.follow(link, note)
            if targets or self._is_broken(link, note):
                yield link, targets

    def backlinks(self, note: Note) -> list[Note]:
        """Return the notes, other than retired ones, with a link that leads to this one."""
        linking = []
        for other in not_retired(self._notebook.notes):
            if any(linked is note for linked in self.linked_notes(other)):
                linking.append(other)
        return linking

    def linked_notes(self, note: Note) -> list[Note]:
        """Return the other notes that this one links to, each once."""
        linked = {}
        for _, targets in self.links(note):
            if targets and targets[0] is not note:
                linked[targets[0].path] = targets[0]
        return list(linked.values())

    def _is_broken(self, link: NoteLink, source: Note) -> bool:
        """Return whether a link that leads to no note should have led somewhere."""
        if link.may_lead_outside or self._other_files.keys() & {name_key(link.path), name_key(link.name)}:
            return False
        # In Logseq a page exists once it is linked to. It gets a file only when it gets text.
        return bool(link.path) or not self._notebook.listing.is_in_logseq(source.path)

    def _at_path(self, path: str) -> list[Note]:
        for file in (path, *(f"{path}/{name}" for name in _FOLDER_NOTES)):
            if found := self._by_path.get(name_key(file)):
                return [min(found, key=lambda note: _fit(note, file))]
        return []

    def _best_named(self, name: str) -> list[Note]:
        """Return the notes that `name` fits best, wherever they are."""
        found = self._notebook.named(name) + self._by_path_end.get(name_key(name), [])
        if not found:
            return self._folder_notes(name)
        if len(found) == 1:
            return found
        fits = {note.path: (_fit(note, name), note) for note in found}
        best = min(fit for fit, _ in fits.values())
        return [note for fit, note in fits.values() if fit == best]

    def _folder_notes(self, folder: str) -> list[Note]:
        for name in _FOLDER_NOTES:
            key = name_key(f"{folder}/{name}")
            if found := self._by_path.get(key) or self._by_path_end.get(key):
                return found
        return []


def _fit(note: Note, name: str) -> tuple[bool, ...]:
    """Return how well `name` fits a note. The lowest fits best."""
    path = unicodedata.normalize("NFC", f"/{note.path}").casefold()
    written = unicodedata.normalize("NFC", f"/{name}").casefold()
    file_names = (written, f"{written}.md")
    key = name_key(name)
    return (
        note.path != name,
        note.status == "retired",
        path not in file_names,
        not path.endswith(file_names),
        not name_key(path).endswith(f"/{key}") and name_key(note.id) != key,
    )


def _nearest_by_folder(notes: list[Note]) -> dict[str, list[Note]]:
    """Return, for each folder that holds any of `notes`, those that lie least deep in it."""
    nearest: dict[str, list[Note]] = {}
    for note in sorted(notes, key=_depth):
        for folder in _folders_above(note.path):
            found = nearest.setdefault(folder, [])
            if not found or _depth(found[0]) == _depth(note):
                found.append(note)
    return nearest


def _depth(note: Note) -> int:
    return note.path.count("/")


def _folders_above(path: str) -> Iterator[str]:
    """Yield `a/b`, `a` and an empty text for `a/b/c.md`."""
    while "/" in path:
        path = path.rpartition("/")[0]
        yield path
    yield ""


def _path_ends(path: str) -> list[str]:
    """Return `a/b/c.md`, `b/c.md` and `c.md` for `a/b/c.md`. Any of them will do in a link."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
