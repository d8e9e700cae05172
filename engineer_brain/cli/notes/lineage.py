"""`notes lineage`."""

from typing import Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.cli.output import present
from engineer_brain.operations.run import begin


def lineage(
    term: Annotated[str, typer.Argument(metavar="TERM", help="A word, a phrase or a note's name.")],
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many of the newest versions to show.")] = 30,
    workspace: options.WorkspaceOption = None,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Show how your notes' wording about a term changed over time."""
    from engineer_brain.operations import lineage as operation

    run = begin(workspace)
    result = operation.lineage(run.workspace, term, limit=limit)
    present(
        result,
        lambda: run.templates.render("notes/lineage.txt.j2", it=result),
        as_json=as_json,
        quiet=quiet,
        strict=strict,
    )
