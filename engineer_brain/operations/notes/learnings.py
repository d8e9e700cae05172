"""The user's own learnings, for the Learning Log that `update` keeps."""

from datetime import date

from engineer_brain.brain.growth import extend_log
from engineer_brain.core.errors import Notice
from engineer_brain.notes.highlights import read_highlights
from engineer_brain.operations.run import Run

NEWEST = 100
"""So that a folder of thousands of notes does not bury the profile."""


def with_learnings(run: Run, log: str) -> tuple[str, list[Notice]]:
    """The log's block with the learnings that it lacks. Assistants' drafts wait until they are confirmed."""
    highlights, warnings = read_highlights(run.workspace, date.min, run.as_of.date())
    learned = [each for each in highlights if each.kind == "learning" and not each.unconfirmed]
    firsts = {each.text.casefold(): each for each in reversed(learned)}
    newest = [each for each in learned if firsts[each.text.casefold()] is each][-NEWEST:]
    return extend_log(log, [run.templates.phrase("notes/log.j2", "learning", each) for each in newest]), warnings
