"""The options that several verbs share."""

from pathlib import Path
from typing import Annotated

import typer

from engineer_brain.core.errors import InputError
from engineer_brain.core.workspace import find_workspace

WorkspaceArgument = Annotated[
    Path | None, typer.Argument(metavar="[WORKSPACE]", help="The folder that holds your repositories.")
]
WorkspaceOption = Annotated[
    Path | None, typer.Option("--workspace", "-w", metavar="FOLDER", help="The folder that holds your repositories.")
]
Authors = Annotated[
    list[str] | None,
    typer.Option("--author", metavar="WHO", help="An address or whole name, in place of git's identity. Repeatable."),
]
AsOf = Annotated[
    str | None,
    typer.Option("--as-of", metavar="DATE", help="Run as at the end of this date, or at this date and time."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Offline = Annotated[bool, typer.Option("--offline", help="Ask no service, and use each one's last good answer.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and write nothing.")]
Strict = Annotated[bool, typer.Option("--strict", help="Exit 1 if there are warnings.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="No progress and no warnings.")]


def one_workspace(folder: Path | None, workspace: Path | None) -> Path | None:
    """The argument or `--workspace`. Both may be given only if they name the same folder."""
    if folder and workspace and find_workspace(folder) != find_workspace(workspace):
        raise InputError(f"Two workspaces were given: {folder} and {workspace}.", "Give one.")
    return folder or workspace
