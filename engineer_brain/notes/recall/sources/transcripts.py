"""What was said in the ingested meetings. A result cites the meeting's note, never the unmasked source."""

from collections.abc import Iterator
from contextlib import suppress

from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.meetings.source import kept_sources, read_source
from engineer_brain.notes.recall.documents import NAME
from engineer_brain.notes.recall.indexing import Indexing
from engineer_brain.notes.recall.results import path_of
from engineer_brain.search.document import Document
from engineer_brain.search.period import day_of

_SPEECH_WEIGHT = 0.7  # what was written down afterwards comes first


def follow_transcripts(indexing: Indexing) -> None:
    """Index each source whose meeting's note is in the index. So forgetting a meeting takes out its transcript."""
    meetings = {}
    stamps = {}
    for file in kept_sources(indexing.workspace):
        for note_id in indexing.index.labelled([f"{NAME}/{file.stem}"], 1):
            meeting = meetings[file.stem] = indexing.index.document(note_id)
            with suppress(OSError):
                info = file.stat()
                shown = path_of(meeting), meeting.title, meeting.created, meeting.expires, meeting.details["status"]
                stamps[file.stem] = f"{info.st_size} {info.st_mtime_ns} {shown}"
    indexing.follow("transcripts", stamps, lambda id: _documents(indexing.workspace, id, meetings[id]), erase=True)


def _documents(workspace: Workspace, meeting_id: str, meeting: Document) -> Iterator[Document]:
    """Yield a document for each passage, whose title is its speaker and time."""
    from engineer_brain.notes.meetings.formats import read_transcript

    source = read_source(workspace, meeting_id)
    if not source:
        return
    day = day_of(meeting.created).isoformat() if meeting.created else None
    details = {"path": path_of(meeting), "status": meeting.details["status"], "date": day, "source": meeting.title}
    for passage in read_transcript(source.text).passages:
        if not passage.credit and passage.text.endswith(":"):  # a label says nothing
            continue
        yield Document(
            title=passage.credit or "Minutes",
            text=passage.text,
            kind="meeting",
            hints=meeting.title,
            moment=meeting.created,
            expires=meeting.expires,
            weight=meeting.weight * _SPEECH_WEIGHT,
            details=details,
        )
