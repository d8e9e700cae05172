"""`install` and `uninstall`."""

from typing import Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.cli.output import present, progress_bar
from engineer_brain.delivery.manifest import load_platforms
from engineer_brain.operations.run import Run, begin

Platforms = Annotated[
    str,
    typer.Argument(metavar="PLATFORM", help=f"{', '.join(load_platforms())}; several joined by commas; or all."),
]


def install(
    platform: Platforms,
    folder: options.WorkspaceArgument = None,
    workspace: options.WorkspaceOption = None,
    author: options.Authors = None,
    as_of: options.AsOf = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Give your profile to an AI assistant, creating or updating BRAIN.md first."""
    from engineer_brain.operations import install as operation

    with progress_bar(quiet) as progress:
        run = begin(options.one_workspace(folder, workspace), authors=author, as_of=as_of, progress=progress)
        result = operation.install(run, platform, dry_run=dry_run)
    present(result, lambda: _report(run, "install", result), as_json=as_json, quiet=quiet, strict=strict)


def uninstall(
    platform: Platforms,
    folder: options.WorkspaceArgument = None,
    workspace: options.WorkspaceOption = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Take your profile back out of an assistant's files. BRAIN.md stays."""
    from engineer_brain.operations import install as operation

    run = begin(options.one_workspace(folder, workspace))
    result = operation.uninstall(run, platform, dry_run=dry_run)
    present(result, lambda: _report(run, "uninstall", result), as_json=as_json, quiet=quiet, strict=strict)


def _report(run: Run, verb: str, result: object) -> str:
    text = run.templates.render(f"assistant/{verb}.txt.j2", result=result)
    return "".join(char if char.isprintable() or char in "\t\n" else " " for char in text)
