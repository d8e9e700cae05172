"""`reflect` and `why`."""

from typing import Annotated

import typer

from engineer_brain.cli import options

_COMMITS_SHOWN = 10


def reflect(run: options.Scanning, out: options.Out) -> None:
    """Look back on 90 days: habits, blind spots and next steps.

    $ engineer-brain reflect
    """
    from engineer_brain.operations.reflect import reflect

    with out.progress(run) as run:
        result = reflect(run)
    out.render(run.templates, "reflect.md.j2", result)


def why(
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help="A skill, an area, a repository or a path.")],
    every: Annotated[bool, typer.Option("--all", help=f"List every commit, not the latest {_COMMITS_SHOWN}.")] = False,
    *,
    run: options.Scanning,
    out: options.Out,
) -> None:
    """Show the evidence for a skill or area, and who else knows it.

    $ engineer-brain why python
    $ engineer-brain why orders-api/orders/payments
    """
    from engineer_brain.operations.why import why

    with out.progress(run) as run:
        result = why(run, topic)
    out.render(run.templates, "why.txt.j2", result, shown=None if every else _COMMITS_SHOWN)
