"""`schedule run` on the command line, where a failed job sets the exit code."""

import sys
from pathlib import Path
from typing import Annotated

from engineer_brain.cli.framework.call import Call
from engineer_brain.core.errors import RefusedError
from engineer_brain.core.templates import Templates
from engineer_brain.core.workspace import find_workspace
from engineer_brain.operations.parameters import Argument, Option
from engineer_brain.scheduling.kinds import KINDS


def run(
    call: Call,
    name: Annotated[str, Argument("JOB", suggest=KINDS, help="What to run.")],
    folder: Annotated[
        Path | None, Option("--if-due", metavar="FOLDER", help="For the scheduler: run the job stored there, if due.")
    ] = None,
) -> None:
    """Run a job. It starts from no `Run`, since a workspace that is broken or gone belongs in the job's log."""
    from engineer_brain.operations.schedule.running import run_if_due, run_now

    result = run_if_due(folder) if folder else run_now(find_workspace(call.workspace), name)
    call.output.render(Templates(), "schedule-run.txt.j2", result)
    if result.outcome.status == "failed":
        sys.exit(RefusedError.exit_code)
