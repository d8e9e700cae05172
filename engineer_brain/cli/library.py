"""`library new` and `library list`."""

from typing import Annotated

import typer

from engineer_brain.cli import options

library = typer.Typer(no_args_is_help=True, help="Write your own rules, skills and commands for every assistant.")

_KINDS = options.offering(["rule", "skill", "command", "agent", "mcp"])


@library.command("new")
def new(
    kind: Annotated[str, typer.Argument(metavar="KIND", autocompletion=_KINDS, help="What to start.")],
    name: Annotated[str, typer.Argument(metavar="NAME", help="Lowercase letters, digits and hyphens.")],
    dry_run: options.DryRun = False,
    *,
    run: options.Plain,
    out: options.Out,
) -> None:
    """Start an item from a sample. It never overwrites one.

    $ engineer-brain library new rule small-commits
    """
    from engineer_brain.operations.library import new_item

    result = new_item(run, kind, name, dry_run=dry_run)
    out.render(run.templates, "library/new.txt.j2", result)


@library.command("list")
def list_(run: options.Plain, out: options.Out) -> None:
    """Check the library, and show what it holds."""
    from engineer_brain.operations.library import list_items

    result = list_items(run)
    out.render(run.templates, "library/list.txt.j2", result)
