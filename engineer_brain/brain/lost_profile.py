"""Tells a BRAIN.md that was emptied or deleted from one that was never written."""

from contextlib import suppress
from typing import NamedTuple

from engineer_brain.brain.history.store import HistoryStore
from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.storage.files import decode_for_display, read_text
from engineer_brain.core.workspace import Workspace


class LostProfile(NamedTuple):
    version: str
    """The id of the newest version that has text."""
    message: str

    def error(self) -> RefusedError:
        fix = f"Bring it back with `engineer-brain restore {self.version}`, or start anew with `engineer-brain init`."
        return RefusedError(self.message, fix)

    def warning(self) -> Notice:
        return Notice.of("brain", self.error())


def find_lost_profile(workspace: Workspace) -> LostProfile | None:
    """Return the last good version of a BRAIN.md that is blank or missing. None if it has text, or never had any."""
    text = read_text(workspace.brain)
    if text and text.strip():
        return None
    state = "is missing" if text is None else "is empty"
    history = HistoryStore(workspace)
    with suppress(RefusedError):  # a damaged history has nothing to offer, and `doctor` reports it
        for version in history.versions(workspace.brain):
            if decode_for_display(history.read(version)).strip():
                message = f"{workspace.brain} {state}, but its history has a version from {version.time.date()}."
                return LostProfile(version.id, message)
    return None
