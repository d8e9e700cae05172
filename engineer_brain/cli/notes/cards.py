"""`notes show` and `notes list`."""

from typing import Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.notes.note import Status


def show(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A note's title, alias, id or path.")],
    run: options.Plain,
    out: options.Out,
) -> None:
    """Show a note with its facts and backlinks.

    If no note has that name, it lists the nearest names.
    """
    from engineer_brain.operations.notes.cards import show_note

    result = show_note(run.workspace, name)
    out.render(run.templates, "notes/show.txt.j2", result)


def list_(
    kind: Annotated[str | None, typer.Option("--kind", metavar="KIND", help="Only notes of this kind.")] = None,
    tag: Annotated[str | None, typer.Option(metavar="WORD", help="Only notes with this tag.")] = None,
    status: Annotated[Status | None, typer.Option(help="Only these. By default, all but the retired.")] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many to list.")] = 50,
    *,
    run: options.Plain,
    out: options.Out,
) -> None:
    """List your notes, newest first."""
    from engineer_brain.operations.notes.cards import list_notes

    result = list_notes(run.workspace, kind=kind, tag=tag, status=status, limit=limit)
    out.render(run.templates, "notes/list.txt.j2", result, filtered=bool(kind or tag or status))
