"""`compile`."""

from typing import Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.cli.install import report
from engineer_brain.cli.output import present
from engineer_brain.operations.run import begin


def compile(
    folder: options.WorkspaceArgument = None,
    workspace: options.WorkspaceOption = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and exit 1 if a file is out of date.")] = False,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Rebuild your assistants' files from BRAIN.md and the library.

    $ engineer-brain compile
    $ engineer-brain compile --check
    """
    from engineer_brain.operations.compile import compile_targets

    run = begin(options.one_workspace(folder, workspace))
    result = compile_targets(run, dry_run=dry_run or check)
    present(result, lambda: report(run, "compile", result, diffs=dry_run), as_json=as_json, quiet=quiet, strict=strict)
    if check and result.files:
        raise typer.Exit(1)
