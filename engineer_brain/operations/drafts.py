"""`remember` and `forget` for an assistant, which may add a draft but never changes a note."""

from engineer_brain.core.errors import RefusedError
from engineer_brain.notes.entry import Entry
from engineer_brain.operations.remember import Forgotten, Remembered, remember
from engineer_brain.operations.run import Run


def remember_as_assistant(run: Run, entry: Entry, *, dry_run: bool = False) -> Remembered:
    result = remember(run, entry, dry_run=dry_run, draft=True)
    if result.action == "updated":
        raise RefusedError(f"Only the user can change notes/{result.path}.", "Ask them to.")
    return result


def forget_as_assistant(run: Run, name: str, *, reason: str | None = None, dry_run: bool = False) -> Forgotten:
    raise RefusedError("Only the user can retire a note.", "Ask them to.")
