"""`sync`."""

from typing import Annotated

import typer

from engineer_brain.cli.options import AsOf, Authors, Json, Offline, Quiet, Strict, WorkspaceOption
from engineer_brain.cli.quick import print_standup
from engineer_brain.core.text import Style


def sync(
    style: Annotated[Style, typer.Option("--format", "-f", help="Where it will be pasted.")] = "markdown",
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Start here, not at the previous workday.")] = None,
    workspace: WorkspaceOption = None,
    author: Authors = None,
    as_of: AsOf = None,
    offline: Offline = False,
    as_json: Json = False,
    strict: Strict = False,
    quiet: Quiet = False,
) -> None:
    """Write today's standup: done, planned and blockers.

    $ engineer-brain sync
    $ engineer-brain sync --format slack
    $ engineer-brain sync --since 2026-06-08
    """
    print_standup(style, since, workspace, author, as_of, as_json, strict, quiet, offline)
