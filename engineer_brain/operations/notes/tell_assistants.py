"""Passes a change to the user's preferences, or to BRAIN.md, on to the installed assistants."""

from engineer_brain.core.errors import BrainError, Notice
from engineer_brain.core.storage.files import read_text
from engineer_brain.delivery.records import Delivery
from engineer_brain.operations.run import Run


def tell_assistants(run: Run) -> Delivery:
    """Refresh the assistants' files. The change is saved by now, so a failure is a warning. Takes the lock."""
    from engineer_brain.operations.deliver import refresh_assistants

    try:
        brain = read_text(run.workspace.brain)
        return Delivery() if brain is None else refresh_assistants(run, brain)
    except BrainError as error:
        message = f"The change is saved, but your assistants' files do not have it yet. {error.message}"
        return Delivery(warnings=[Notice("proposals", message, f"{error.fix} Then run `engineer-brain compile`.")])
