"""Reminds the user of what waits for their review, and of scheduled jobs that are in trouble."""

import os
import sys
from datetime import date

from engineer_brain.cli.framework.output import Output, print_warning
from engineer_brain.core.scheduled import is_scheduled, schedule_mark
from engineer_brain.core.text.wording import plural
from engineer_brain.core.workspace import Workspace


def mention_waiting(workspace: Workspace, today: date, output: Output, *, read_only: bool = False) -> None:
    """Say on stderr how much waits, if anything does. It is no warning, so `--strict` does not fail on it."""
    if output.quiet or not any(map(os.path.isdir, (workspace.notes, workspace.folder / "proposals"))):
        return
    from engineer_brain.notes.proposals.reminder import count_waiting

    if count := count_waiting(workspace, today, read_only=read_only):
        waits = "waits" if count == 1 else "wait"
        message = f"{plural(count, 'draft or proposal', 'drafts and proposals')} {waits} for you"
        print(f"note: {message}: engineer-brain review", file=sys.stderr)


def mention_job_troubles(workspace: Workspace, output: Output) -> None:
    """Warn on stderr of each job that fails or stays silent. The result is sound, so `--strict` does not fail."""
    if output.quiet or is_scheduled() or not os.path.lexists(schedule_mark(workspace)):
        return
    from engineer_brain.scheduling.health import find_troubles

    for trouble in find_troubles(workspace):
        print_warning(trouble)
