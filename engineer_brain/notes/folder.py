"""The notes folder: which files are notes, and reading them."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.storage.files import decode_for_display, read_bytes
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.links import SUFFIXES, name_key
from engineer_brain.notes.note import Note, parse_note
from engineer_brain.notes.privacy import PrivateMeetings, is_hidden
from engineer_brain.notes.vaults.settings import SETTINGS_FOLDERS, excluded_paths, is_logseq_graph

GENERATED = ("index.md", "llms.txt", "llms-full.txt")
GENERATED_MARK = b"engineer-brain:generated"
"""The mark in the first line of what `notes index` writes. A file of such a name without it is the user's note."""
MARK_WITHIN_BYTES = 500
BRIEFS = "briefs/"
BRIEF_BLOCK = "brief"
"""A file in `BRIEFS` that has a block of this name only repeats other notes, and is none itself."""
LARGEST_NOTE = 5_000_000
SETTLING_NS = 3 * 10**9
"""How old a file's times must be before we trust them. Saved twice within one tick of a coarse clock, it keeps them."""


class NoteFile(NamedTuple):
    path: str
    """The path from the notes folder, with forward slashes."""
    size: int
    modified_ns: int
    changed_ns: int

    def is_settled(self, began_ns: int) -> bool:
        """Return whether any later edit will change its times. So it will if one was set far in the future."""
        ages = (began_ns - self.modified_ns, began_ns - self.changed_ns)
        return not any(-20 * SETTLING_NS < age < SETTLING_NS for age in ages)


FileStat = tuple[str, int, int, int]
"""The fields of a `NoteFile`. Making a named tuple for each of 20,000 files would be a fifth of a search."""


@dataclass
class FolderListing:
    """The files under the notes folder, in no order. Paths are from that folder."""

    notes: list[FileStat] = field(default_factory=list)
    """The notes and the inbox."""
    excluded: list[FileStat] = field(default_factory=list)
    """The templates and the like, which an editor's settings say are no notes, and the briefs."""
    attachments: list[str] = field(default_factory=list)
    """The files of any other type."""
    logseq_graphs: list[str] = field(default_factory=list)
    """What the paths of each graph's files start with."""

    @property
    def other_paths(self) -> list[str]:
        """The files that are no notes."""
        return self.attachments + [stat[0] for stat in self.excluded]

    def is_in_logseq(self, path: str) -> bool:
        return path.startswith(tuple(self.logseq_graphs))


def note_files(workspace: Workspace, warnings: list[Notice]) -> Iterator[NoteFile]:
    """Return the files of all notes, of their templates and of the inbox, in no order."""
    listing = list_folder(workspace.notes, warnings)
    return map(NoteFile._make, listing.notes + listing.excluded)


def stat_notes(workspace: Workspace, warnings: list[Notice]) -> list[FileStat]:
    """Return the path, size and times of each note and of the inbox."""
    return list_folder(workspace.notes, warnings).notes


def list_folder(root: Path, warnings: list[Notice]) -> FolderListing:
    """Return what a folder of notes holds. Names with a leading dot are skipped; a linked folder is read once."""
    listing = FolderListing()
    excluded: list[str] = []
    pending = [(root, "")]
    seen = set()
    while pending:
        folder, prefix = pending.pop()
        real_path = os.path.realpath(folder)
        if real_path in seen:
            continue
        seen.add(real_path)
        subfolders = _list_files(folder, prefix, listing, warnings)
        if not SETTINGS_FOLDERS.isdisjoint(subfolders):
            excluded += [f"{prefix}{path}/" for path in excluded_paths(folder, warnings)]
            if is_logseq_graph(folder):
                listing.logseq_graphs.append(prefix)
        for name, is_link in subfolders.items():
            if name[0] != ".":
                # Links are read last, so that a folder is known by its own name.
                pending.insert(0 if is_link else len(pending), (folder / name, f"{prefix}{name}/"))
    if starts := tuple(excluded):
        listing.excluded += [stat for stat in listing.notes if f"{stat[0]}/".startswith(starts)]
        listing.notes = [stat for stat in listing.notes if not f"{stat[0]}/".startswith(starts)]
    return listing


def _list_files(folder: Path, prefix: str, listing: FolderListing, warnings: list[Notice]) -> dict[str, bool]:
    """Add a folder's own files to `listing`. Return its subfolders' names, each with whether it is a link."""
    subfolders = {}
    with _scan_folder(os.fspath(folder), warnings) as entries:
        for entry in entries:
            name = entry.name
            if name[0] == "." and name not in SETTINGS_FOLDERS:
                continue
            try:
                if entry.is_dir():
                    subfolders[name] = entry.is_symlink()
                elif name[-3:] != ".md" and not name.lower().endswith(SUFFIXES):  # the first test is only for speed
                    listing.attachments.append(prefix + name)
                elif prefix or name not in GENERATED or not is_generated(folder / name):
                    info = entry.stat()
                    files = listing.excluded if prefix == BRIEFS and _is_brief(folder / name) else listing.notes
                    files.append((prefix + name, info.st_size, info.st_mtime_ns, info.st_ctime_ns))
            except OSError as error:
                warnings.append(_unreadable(os.fspath(folder / name), error))
    return subfolders


def is_generated(path: Path) -> bool:
    """Return whether `notes index` wrote this file."""
    if path.name not in GENERATED or not path.is_file():
        return False
    with path.open("rb") as file:
        return GENERATED_MARK in file.readline(MARK_WITHIN_BYTES)


def kept_briefs(workspace: Workspace) -> list[str]:
    """Return the paths of the briefs that `notes index` keeps."""
    return [BRIEFS + file.name for file in (workspace.notes / BRIEFS).glob("*.md") if _is_brief(file)]


def _is_brief(path: Path) -> bool:
    try:
        return f"engineer-brain:start {BRIEF_BLOCK} " in decode_for_display(read_bytes(path) or b"")
    except RefusedError:  # it is reported when it is read as a note
        return False


def note_text(workspace: Workspace, file: NoteFile) -> str | None:
    """Return the file's text, or None if it has gone since it was listed. Raises `RefusedError`."""
    if file.size > LARGEST_NOTE:
        raise RefusedError(f"notes/{file.path} is over {LARGEST_NOTE // 10**6} MB, and was skipped.", "Split it.")
    data = read_bytes(workspace.notes / file.path)
    return None if data is None else decode_for_display(data)


def read_note(workspace: Workspace, file: NoteFile, warnings: list[Notice], meetings: PrivateMeetings) -> Note | None:
    """Return the note, or None with a warning if it cannot be read. Its own problems join `warnings` too."""
    note = _parse_file(workspace, file, warnings)
    return _as_shown(note, warnings, meetings) if note else None


def _parse_file(workspace: Workspace, file: NoteFile, warnings: list[Notice]) -> Note | None:
    try:
        text = note_text(workspace, file)
    except RefusedError as error:
        warnings.append(Notice.of("notes", error))
        return None
    return None if text is None else parse_note(file.path, text)


def _as_shown(note: Note, warnings: list[Notice], meetings: PrivateMeetings) -> Note | None:
    """Return the note and add its problems to `warnings`, or return None if the caller must not learn of it."""
    note = meetings.applied_to(note)
    if is_hidden(note):
        return None
    warnings += note.warnings
    return note


@lru_cache(maxsize=1)
def _parsed_notes(workspace: Workspace) -> dict[str, tuple[NoteFile, Note]]:
    """Return the notes that this process has parsed, by path, so that a server parses only what has changed since."""
    return {}


def _parse_if_changed(workspace: Workspace, file: NoteFile, warnings: list[Notice], began_ns: int) -> Note | None:
    parsed = _parsed_notes(workspace)
    if (known := parsed.get(file.path)) and known[0] == file:
        return known[1]
    note = _parse_file(workspace, file, warnings)
    if note and file.is_settled(began_ns):
        parsed[file.path] = file, note
    return note


@dataclass
class Notebook:
    """Every note but the inbox, by path, retired ones included."""

    notes: list[Note]
    warnings: list[Notice] = field(default_factory=list)
    listing: FolderListing = field(default_factory=FolderListing)

    def __post_init__(self) -> None:
        self._by_name: dict[str, list[Note]] = {}
        for note in self.notes:
            for name in note.names:
                self._by_name.setdefault(name, []).append(note)

    @classmethod
    def read(cls, workspace: Workspace) -> "Notebook":
        warnings: list[Notice] = []
        notes = []
        began_ns = time.time_ns()
        listing = list_folder(workspace.notes, warnings)
        meetings = PrivateMeetings(workspace.notes)
        for file in map(NoteFile._make, sorted(listing.notes)):
            if file.path == INBOX:
                continue
            parsed = _parse_if_changed(workspace, file, warnings, began_ns)
            if parsed and (note := _as_shown(parsed, warnings, meetings)):
                notes.append(note)
        return cls(notes, warnings, listing)

    def without_retired(self) -> "Notebook":
        return Notebook(not_retired(self.notes), self.warnings, self.listing)

    def named(self, name: str) -> list[Note]:
        """Return the notes that a path, file name, id, title or alias can mean, the likeliest first."""
        key = name_key(name)

        def rank(note: Note) -> tuple[bool, ...]:
            return note.path != name, note.status == "retired", name_key(note.path) != key, name_key(note.id) != key

        return sorted(self._by_name.get(key, ()), key=rank)


def not_retired(notes: list[Note]) -> list[Note]:
    return [note for note in notes if note.status != "retired"]


@contextmanager
def _scan_folder(folder: str, warnings: list[Notice]) -> Iterator[list[os.DirEntry[str]]]:
    """Yield the folder's entries, through a descriptor where possible: `stat` then need not walk each whole path."""
    with ExitStack() as stack:
        opened: int | str = folder
        entries = []
        try:
            if sys.platform != "win32" and os.scandir in os.supports_fd:
                opened = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                stack.callback(os.close, opened)
            entries = list(stack.enter_context(os.scandir(opened)))
        except FileNotFoundError:
            pass
        except OSError as error:
            warnings.append(_unreadable(folder, error))
        yield entries


def _unreadable(path: str, error: OSError) -> Notice:
    return Notice("notes", f"Cannot read {path}: {error.strerror}.", "Check its permissions, and where a link leads.")


class NoteSource(NamedTuple):
    note: Note
    text: str
    modified: int
    """When the file was last saved, in seconds since the epoch."""


def read_sources(workspace: Workspace, files: list[FileStat]) -> tuple[list[NoteSource], dict[str, Notice]]:
    """Return these files as notes, sorted by path, and each one that could not be read, with the reason."""
    sources = []
    unreadable = {}
    meetings = PrivateMeetings(workspace.notes)
    for file in map(NoteFile._make, sorted(files)):
        try:
            text = note_text(workspace, file) or ""
        except RefusedError as error:
            unreadable[file.path] = Notice.of("notes", error)
        else:
            note = meetings.applied_to(parse_note(file.path, text))
            if not is_hidden(note):
                sources.append(NoteSource(note, text, file.modified_ns // 10**9))
    return sources, unreadable
