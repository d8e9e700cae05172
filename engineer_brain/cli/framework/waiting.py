"""Reminds the user of what waits for their review."""

import sys

from engineer_brain.core.text.wording import plural
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.proposals.reminder import count_waiting


def mention_waiting(workspace: Workspace, *, read_only: bool = False) -> None:
    """Say on stderr how much waits, if anything does. It is no warning, so `--strict` does not fail on it."""
    if count := count_waiting(workspace, read_only=read_only):
        waits = "waits" if count == 1 else "wait"
        message = f"{plural(count, 'draft or proposal', 'drafts and proposals')} {waits} for you"
        print(f"note: {message}: engineer-brain review", file=sys.stderr)
