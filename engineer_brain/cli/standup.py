"""`sync`."""

from typing import Annotated

import typer

from engineer_brain.cli.options import AsOf, Authors, Offline, Out, WorkspaceOption
from engineer_brain.cli.quick import Format, print_standup


def sync(
    style: Annotated[Format, typer.Option("--format", "-f", help="Where it will be pasted.")] = "markdown",
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Start here, not at the previous workday.")] = None,
    workspace: WorkspaceOption = None,
    author: Authors = None,
    as_of: AsOf = None,
    offline: Offline = False,
    *,
    out: Out,
) -> None:
    """Write today's standup: done, planned and blockers.

    $ engineer-brain sync
    $ engineer-brain sync --format slack
    $ engineer-brain sync --since 2026-06-08
    """
    print_standup(style, since, workspace, author, as_of, out.as_json, out.strict, out.quiet, offline)
