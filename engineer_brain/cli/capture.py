"""`capture`."""

from typing import Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.notes.inbox.kinds import CaptureKind


def capture(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help='Such as "blocked: no sandbox account".')],
    kind: Annotated[CaptureKind | None, typer.Option(help="What it is, if the wording does not tell.")] = None,
    date: Annotated[
        str | None, typer.Option("--date", metavar="DAY", help="Such as 2026-03-11, yesterday or friday.")
    ] = None,
    drop: Annotated[bool, typer.Option("--drop", help="Leave the line that TEXT names out of the standup.")] = False,
    dry_run: options.DryRun = False,
    *,
    run: options.Authored,
    out: options.Out,
) -> None:
    """Jot down work, a plan, a blocker, a win or a lesson.

    It reaches your standup or review. Start it with a ticket or number to reword that line of the standup.

    $ engineer-brain capture "Paired with Robin on the refund bug"
    $ engineer-brain capture "blocked: no sandbox account"
    """
    from engineer_brain.operations.notes import capture as operation

    result = operation.capture(run, " ".join(text), kind, date, drop=drop, dry_run=dry_run)
    out.present(result, lambda: operation.render(run, result))
