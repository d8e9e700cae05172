"""`notes lineage`."""

from typing import Annotated

import typer

from engineer_brain.cli import options


def lineage(
    term: Annotated[str, typer.Argument(metavar="TERM", help="A word, a phrase or a note's name.")],
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many of the newest versions to show.")] = 30,
    *,
    run: options.Plain,
    out: options.Out,
) -> None:
    """Show how your notes' wording about a term changed over time."""
    from engineer_brain.operations.notes import lineage as operation

    result = operation.lineage(run.workspace, term, limit=limit)
    out.render(run.templates, "notes/lineage.txt.j2", result)
