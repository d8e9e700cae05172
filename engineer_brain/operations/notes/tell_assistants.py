"""Passes a change to the user's preferences, or to BRAIN.md, on to the installed assistants."""

from engineer_brain.core.errors import BrainError, Notice
from engineer_brain.core.storage.files import decode_for_display, read_text
from engineer_brain.delivery.records import Delivery
from engineer_brain.notes.note import parse_note
from engineer_brain.notes.preferences import PREFERENCE
from engineer_brain.notes.proposals.reminder import list_waiting
from engineer_brain.operations.run import Run


def follow_restored_note(run: Run, before: bytes, after: bytes) -> Delivery:
    """Catch up with a note that `restore` has rewritten. It may be a draft again, and it may be a preference."""
    list_waiting(run.workspace)
    kinds = [parse_note("", decode_for_display(data)).kind for data in (before, after)]
    return tell_assistants(run) if PREFERENCE in kinds else Delivery()


def tell_assistants(run: Run) -> Delivery:
    """Refresh the assistants' files. The change is saved by now, so a failure is a warning. Takes the lock."""
    from engineer_brain.operations.deliver import refresh_assistants

    try:
        brain = read_text(run.workspace.brain)
        return Delivery() if brain is None else refresh_assistants(run, brain)
    except BrainError as error:
        message = f"The change is saved, but your assistants' files do not have it yet. {error.message}"
        return Delivery(warnings=[Notice("proposals", message, f"{error.fix} Then run `engineer-brain compile`.")])
