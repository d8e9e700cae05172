"""Brings the index in step with the notes folder and BRAIN.md, reading only what has changed."""

import hashlib
import time
from dataclasses import astuple

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.progress import Progress
from engineer_brain.core.storage.files import decode_for_display, read_bytes
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.folder import FileStat, NoteFile, read_note
from engineer_brain.notes.privacy import PrivateMeetings
from engineer_brain.notes.recall.documents import WRITINGS, brain_documents, documents_of
from engineer_brain.notes.recall.indexing import Indexing, index_key
from engineer_brain.notes.recall.sources.listing import current_listing
from engineer_brain.search.index import SearchIndex

_MOST_WARNINGS = 5


def follow_notes(indexing: Indexing) -> None:
    """Index the notes that changed. Give the first few warnings of all notes, whether read now or before."""
    index = indexing.index
    workspace = indexing.workspace
    began_ns = time.time_ns()
    listing = current_listing(workspace)
    if index.state("listings").get("notes") != listing.digest:
        is_settled = _index_changed_notes(index, workspace, listing.stats, began_ns, indexing.progress)
        index.set_state("listings", "notes", listing.digest if is_settled else None)
    warnings = list(listing.warnings)
    for stored in index.state("note warnings").values():
        warnings += [Notice(*fields) for fields in stored]
    if len(warnings) > _MOST_WARNINGS + 1:
        message = f"The notes have {len(warnings) - _MOST_WARNINGS:,} more problems."
        warnings[_MOST_WARNINGS:] = [Notice("notes", message, "`engineer-brain notes lint` lists them.")]
    indexing.warnings += warnings


def _index_changed_notes(
    index: SearchIndex, workspace: Workspace, stats: list[FileStat], began_ns: int, progress: Progress
) -> bool:
    """Index the new and changed notes, and drop the deleted. Return whether any later edit will show in `stats`."""
    indexed = index.state("notes")
    meetings = PrivateMeetings(workspace.notes)
    private_sources = sorted(meetings.sources)
    if index.state("listings").get("private meetings", []) != private_sources:  # any note may be drawn from one
        indexed = dict.fromkeys(indexed)
        index.set_state("listings", "private meetings", private_sources or None)
    changed = []
    for stat in stats:
        if indexed.pop(index_key(stat[0]), None) != list(stat[1:]):
            changed.append(NoteFile(*stat))
    for key in indexed:  # what is left of it has no file
        index.replace(WRITINGS, key, ())
        index.set_state("notes", key, None)
        index.set_state("note warnings", key, None)

    all_settled = True
    for done, file in enumerate(sorted(changed)):
        if done % 100 == 0:
            progress("Indexing notes", done / len(changed))
        key = index_key(file.path)
        problems: list[Notice] = []
        note = read_note(workspace, file, problems, meetings)
        index.replace(WRITINGS, key, documents_of(note) if note else ())
        if note and file.is_settled(began_ns):
            index.set_state("notes", key, file[1:])
        else:
            index.set_state("notes", key, ())  # matches no file, so it is read again
            all_settled = False
        index.set_state("note warnings", key, [astuple(problem) for problem in problems] or None)
    return all_settled


def follow_brain(indexing: Indexing) -> None:
    """Index BRAIN.md if it has changed. Warn if it cannot be read."""
    data = b""
    try:
        data = read_bytes(indexing.workspace.brain) or b""
    except RefusedError as error:
        indexing.warnings.append(Notice.of("brain", error))
    stamps = {"BRAIN.md": hashlib.sha256(data).hexdigest()} if data else {}
    indexing.follow("brain", stamps, lambda _: brain_documents(decode_for_display(data)))
