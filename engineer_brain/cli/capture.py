"""`capture`."""

from typing import Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.cli.output import present
from engineer_brain.notes.inbox.wording import CaptureKind
from engineer_brain.operations.run import begin


def capture(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help='Such as "blocked: no sandbox account".')],
    kind: Annotated[CaptureKind | None, typer.Option(help="What it is, if the wording does not tell.")] = None,
    date: Annotated[
        str | None, typer.Option("--date", metavar="DAY", help="Such as 2026-03-11, yesterday or friday.")
    ] = None,
    drop: Annotated[bool, typer.Option("--drop", help="Leave the line that TEXT names out of the standup.")] = False,
    workspace: options.WorkspaceOption = None,
    author: options.Authors = None,
    as_of: options.AsOf = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Jot down work, a plan, a blocker, a win or a lesson.

    It reaches your standup or review. Name a ticket to reword its line in the standup.

    $ engineer-brain capture "Paired with Robin on the refund bug"
    $ engineer-brain capture "blocked: no sandbox account"
    """
    from engineer_brain.operations import capture as operation

    run = begin(workspace, authors=author, as_of=as_of)
    result = operation.capture(run, " ".join(text), kind, date, drop=drop, dry_run=dry_run)
    present(result, lambda: operation.render(run, result), as_json=as_json, quiet=quiet, strict=strict)
