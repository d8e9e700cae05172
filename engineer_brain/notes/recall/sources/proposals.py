"""The changes that wait for review, so that their new words find the note that they would change."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import PurePosixPath

from engineer_brain.notes.note import PLAIN
from engineer_brain.notes.proposals.record import NOTES
from engineer_brain.notes.recall.documents import PROFILE, WRITINGS
from engineer_brain.notes.recall.indexing import Indexing, index_key
from engineer_brain.search.document import Document
from engineer_brain.search.index import SearchIndex
from engineer_brain.search.period import day_moment


def follow_proposals(indexing: Indexing) -> None:
    """Index a document for each waiting change. They are few, and take after their notes, so each is made anew."""

    def read(file: str) -> Iterator[Document]:
        if note_id := changed_note(indexing.index, file):
            like = indexing.index.document(note_id)
        elif file.startswith(NOTES):
            like = Document(PurePosixPath(file).stem, "", PLAIN)
        else:
            like = Document(file, "", PROFILE)
        for change in indexing.waiting[file]:
            yield replace(
                like,
                title=like.title if note_id else change.summary,
                text=f"{change.fact}: {change.after}" if change.fact else change.after,
                moment=day_moment(date.fromisoformat(change.date)),
                labels=[],
                details={"file": file, "status": "draft", "date": change.date, "proposal": change.id},
            )

    indexing.follow("proposals", dict.fromkeys(indexing.waiting, ""), read)


def changed_note(index: SearchIndex, file: str) -> int | None:
    """Return the id of the one document of a proposal's file. A new note has none, and BRAIN.md has many."""
    ids = index.ids_of(WRITINGS, index_key(file.removeprefix(NOTES)))
    return ids[0] if len(ids) == 1 else None
