"""What `recall` searches, in the order in which they are indexed."""

from collections.abc import Callable

from engineer_brain.notes.recall.indexing import Indexing
from engineer_brain.notes.recall.sources import commits, files, mounted, proposals, transcripts
from engineer_brain.operations.notes import recall_team

SOURCES: tuple[Callable[[Indexing], None], ...] = (
    files.follow_notes,
    files.follow_brain,
    proposals.follow_proposals,  # after the notes, whose titles it takes
    transcripts.follow_transcripts,  # likewise
    commits.follow_commits,
    recall_team.follow_team,
    mounted.follow_mounts,
)
