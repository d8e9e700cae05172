"""`sync`."""

from typing import Annotated

import typer

from engineer_brain.cli.options import AsOf, Authors, Json, Quiet, Strict, WorkspaceOption
from engineer_brain.cli.output import present
from engineer_brain.core.clock import parse_moment
from engineer_brain.core.errors import InputError
from engineer_brain.core.text import Style
from engineer_brain.operations import sync as operation
from engineer_brain.operations.run import begin
from engineer_brain.reports.standup import render


def sync(
    style: Annotated[Style, typer.Option("--format", "-f", help="Where it will be pasted.")] = "markdown",
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Start here, not at the previous workday.")] = None,
    workspace: WorkspaceOption = None,
    author: Authors = None,
    as_of: AsOf = None,
    as_json: Json = False,
    strict: Strict = False,
    quiet: Quiet = False,
) -> None:
    """Write today's standup: done, planned and blockers."""
    run = begin(workspace, authors=author, as_of=as_of)
    first = parse_moment(since, "--since").date() if since else None
    if first and first > run.as_of.date():
        raise InputError(
            f"--since {first} is later than the standup's day, {run.as_of.date()}.", "Give an earlier date."
        )
    standup = operation.sync(run, first)
    present(standup, lambda: render(standup, run.templates, style), as_json=as_json, quiet=quiet, strict=strict)
