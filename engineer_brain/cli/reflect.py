"""`reflect` and `why`."""

from typing import Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.cli.output import present, progress_bar
from engineer_brain.operations.run import begin

_COMMITS_SHOWN = 10


def reflect(
    workspace: options.WorkspaceOption = None,
    authors: options.Authors = None,
    as_of: options.AsOf = None,
    offline: options.Offline = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Look back on 90 days: habits, blind spots and next steps.

    $ engineer-brain reflect
    """
    from engineer_brain.operations.reflect import reflect

    with progress_bar(quiet) as progress:
        run = begin(workspace, authors=authors, as_of=as_of, progress=progress, offline=offline)
        result = reflect(run)
    present(
        result, lambda: run.templates.render("reflect.md.j2", it=result), as_json=as_json, quiet=quiet, strict=strict
    )


def why(
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help="A skill, an area, a repository or a path.")],
    every: Annotated[bool, typer.Option("--all", help=f"List every commit, not the latest {_COMMITS_SHOWN}.")] = False,
    workspace: options.WorkspaceOption = None,
    authors: options.Authors = None,
    as_of: options.AsOf = None,
    offline: options.Offline = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Show the evidence for a skill or area, and who else knows it.

    $ engineer-brain why python
    $ engineer-brain why orders-api/orders/payments
    """
    from engineer_brain.operations.why import why

    with progress_bar(quiet) as progress:
        run = begin(workspace, authors=authors, as_of=as_of, progress=progress, offline=offline)
        result = why(run, topic)

    def text() -> str:
        return run.templates.render("why.txt.j2", it=result, shown=None if every else _COMMITS_SHOWN)

    present(result, text, as_json=as_json, quiet=quiet, strict=strict)
