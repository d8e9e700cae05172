"""`notes show` and `notes list`."""

from typing import Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.cli.output import present
from engineer_brain.notes.note import Status
from engineer_brain.operations.run import begin


def show(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A note's title, alias, id or path.")],
    workspace: options.WorkspaceOption = None,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Show a note with its facts and backlinks.

    If no note has that name, it lists the nearest names.
    """
    from engineer_brain.operations.cards import show_note

    run = begin(workspace)
    result = show_note(run.workspace, name)

    def text() -> str:
        return run.templates.render("notes/show.txt.j2", it=result)

    present(result, text, as_json=as_json, quiet=quiet, strict=strict)


def list_(
    kind: Annotated[str | None, typer.Option("--kind", metavar="KIND", help="Only notes of this kind.")] = None,
    tag: Annotated[str | None, typer.Option(metavar="WORD", help="Only notes with this tag.")] = None,
    status: Annotated[Status | None, typer.Option(help="Only these. By default, all but the retired.")] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many to list.")] = 50,
    workspace: options.WorkspaceOption = None,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """List your notes, newest first."""
    from engineer_brain.operations.cards import list_notes

    run = begin(workspace)
    result = list_notes(run.workspace, kind=kind, tag=tag, status=status, limit=limit)

    def text() -> str:
        return run.templates.render("notes/list.txt.j2", it=result, filtered=bool(kind or tag or status))

    present(result, text, as_json=as_json, quiet=quiet, strict=strict)
