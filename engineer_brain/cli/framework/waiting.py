"""Reminds the user of what waits for their review."""

import os
import sys

from engineer_brain.cli.framework.output import Output
from engineer_brain.core.text.wording import plural
from engineer_brain.core.workspace import Workspace


def mention_waiting(workspace: Workspace, output: Output, *, read_only: bool = False) -> None:
    """Say on stderr how much waits, if anything does. It is no warning, so `--strict` does not fail on it."""
    if output.quiet or not any(map(os.path.isdir, (workspace.notes, workspace.folder / "proposals"))):
        return
    from engineer_brain.notes.proposals.reminder import count_waiting

    if count := count_waiting(workspace, read_only=read_only):
        waits = "waits" if count == 1 else "wait"
        message = f"{plural(count, 'draft or proposal', 'drafts and proposals')} {waits} for you"
        print(f"note: {message}: engineer-brain review", file=sys.stderr)
