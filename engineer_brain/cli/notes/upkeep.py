"""`notes lint`, `notes graph` and `notes index`."""

from typing import Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.cli.output import present
from engineer_brain.operations.run import begin


def lint(
    workspace: options.WorkspaceOption = None,
    as_of: options.AsOf = None,
    as_json: options.Json = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 if there is any finding.")] = False,
    quiet: options.Quiet = False,
) -> None:
    """Find broken links, secrets, and malformed or stale notes."""
    from engineer_brain.operations.note_lint import lint_notes

    run = begin(workspace, as_of=as_of)
    result = lint_notes(run)
    present(result, lambda: run.templates.render("notes/lint.txt.j2", it=result), as_json=as_json, quiet=quiet)
    if strict and (result.findings or result.warnings):
        raise typer.Exit(1)


def graph(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Only this note's links and backlinks.")] = None,
    workspace: options.WorkspaceOption = None,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Show hubs, orphans and backlinks."""
    from engineer_brain.operations.note_graph import note_graph

    run = begin(workspace)
    result = note_graph(run.workspace, name)

    def text() -> str:
        return run.templates.render("notes/graph.txt.j2", it=result, nodes={node.path: node for node in result.nodes})

    present(result, text, as_json=as_json, quiet=quiet, strict=strict)


def index(
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and exit 1 if a file is out of date.")] = False,
    workspace: options.WorkspaceOption = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Write index.md, llms.txt and llms-full.txt of your notes."""
    from engineer_brain.operations.note_index import index_notes

    run = begin(workspace)
    result = index_notes(run, check=check or dry_run)

    def text() -> str:
        return run.templates.render("notes/index.txt.j2", it=result)

    present(result, text, as_json=as_json, quiet=quiet, strict=strict)
    if check and result.drift:
        raise typer.Exit(1)
