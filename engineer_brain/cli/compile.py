"""`compile`."""

from typing import Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.cli.deliveries import report


def compile(
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and exit 1 if a file is out of date.")] = False,
    dry_run: options.DryRun = False,
    *,
    run: options.InPlain,
    out: options.Out,
) -> None:
    """Rebuild your assistants' files from BRAIN.md and the library.

    $ engineer-brain compile
    $ engineer-brain compile --check
    """
    from engineer_brain.operations.compile import compile_targets

    result = compile_targets(run, dry_run=dry_run or check)
    out.present(result, lambda: report(run, "compile", result, diffs=dry_run))
    if check and result.files:
        raise typer.Exit(1)
