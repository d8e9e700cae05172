"""`remember` and `forget`."""

from typing import Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.cli.piped import given_text
from engineer_brain.notes.folder import LARGEST_NOTE
from engineer_brain.notes.note import Kind


def remember(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="Markdown, or - to read it from stdin.")] = "",
    kind: Annotated[Kind, typer.Option(help="What a new note is.")] = "learning",
    title: Annotated[
        str | None, typer.Option("--title", metavar="TITLE", help="Add to the note of this name, or start it.")
    ] = None,
    id: Annotated[str | None, typer.Option("--id", metavar="ID", help="As --title, with a key of your own.")] = None,
    source: Annotated[
        str | None, typer.Option("--source", metavar="WHERE", help="A link, ticket, commit or person.")
    ] = None,
    alias: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Another name for it. Repeatable.")] = None,
    tag: Annotated[list[str] | None, typer.Option(metavar="WORD", help="A tag for it. Repeatable.")] = None,
    fact: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A value that may change over time. Repeatable.")
    ] = None,
    draft: Annotated[
        bool, typer.Option("--draft", help="For assistants: a draft or a proposal, which waits in `review`.")
    ] = False,
    dry_run: options.DryRun = False,
    *,
    run: options.Dated,
    out: options.Out,
) -> None:
    """Keep a note on a lesson, decision, win, project or person.

    $ engineer-brain remember "Webhooks retry for a day." --kind decision
    $ engineer-brain remember --title Orders --fact "database=Postgres 14"
    """
    from engineer_brain.notes.entry import make_entry
    from engineer_brain.operations.notes import remember as operation

    said = given_text(text, LARGEST_NOTE)
    entry = make_entry(
        said, kind=kind, title=title, id=id, source=source, aliases=alias or (), tags=tag or (), facts=fact or ()
    )
    if draft:
        from engineer_brain.operations.notes.drafts import remember_as_assistant

        result = remember_as_assistant(run, entry, dry_run=dry_run)
    else:
        result = operation.remember(run, entry, dry_run=dry_run)
    out.render(run.templates, "notes/remember.txt.j2", result)


def forget(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A note's title, alias, id or path.")],
    reason: Annotated[str | None, typer.Option(metavar="WHY", help="The reason, kept in the note.")] = None,
    dry_run: options.DryRun = False,
    *,
    run: options.Dated,
    out: options.Out,
) -> None:
    """Retire a note. Its file and its history stay.

    $ engineer-brain forget Orders --reason "Handed over"
    """
    from engineer_brain.operations.notes import remember as operation

    result = operation.forget(run, name, reason=reason, dry_run=dry_run)
    out.render(run.templates, "notes/forget.txt.j2", result)
