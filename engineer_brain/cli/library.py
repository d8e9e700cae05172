"""`library new` and `library list`."""

from typing import Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.cli.output import present
from engineer_brain.operations.run import begin

library = typer.Typer(no_args_is_help=True, help="Write your own rules, skills and commands for every assistant.")

_KINDS = options.offering(["rule", "skill", "command", "agent", "mcp"])


@library.command("new")
def new(
    kind: Annotated[str, typer.Argument(metavar="KIND", autocompletion=_KINDS, help="What to start.")],
    name: Annotated[str, typer.Argument(metavar="NAME", help="Lowercase letters, digits and hyphens.")],
    workspace: options.WorkspaceOption = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Start an item from a sample. It never overwrites one.

    $ engineer-brain library new rule small-commits
    """
    from engineer_brain.operations.library import new_item

    run = begin(workspace)
    result = new_item(run, kind, name, dry_run=dry_run)
    present(
        result,
        lambda: run.templates.render("library/new.txt.j2", it=result),
        as_json=as_json,
        quiet=quiet,
        strict=strict,
    )


@library.command("list")
def list_(
    workspace: options.WorkspaceOption = None,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Check the library, and show what it holds."""
    from engineer_brain.operations.library import list_items

    run = begin(workspace)
    result = list_items(run)

    def text() -> str:
        return run.templates.render("library/list.txt.j2", it=result)

    present(result, text, as_json=as_json, quiet=quiet, strict=strict)
